#include "engine/runtime/view.hpp"

#include <utility>

#include "engine/runtime/log.hpp"
#include "model/input_error.hpp"
#include "model/prefetch.hpp"

namespace hoist::engine {
namespace {

/// The fields that the plugin has declared of the object, or null if the plugin gets no event for it.
const model::FieldSet* declared_fields(const Instance& instance, const model::Kind& kind, Value name) {
  const model::Interest& interest = instance.declarations().interest;
  const auto declared = interest.objects.find(kind);
  if (declared == interest.objects.end() || instance.tables().events.object == nullptr) return nullptr;
  return interest.watches(kind, name.text()) ? &declared->second : nullptr;
}

model::Kind kind_of(const model::ObjectSpec& object) {
  return {std::string(object.api_version.text()), std::string(object.kind.text())};
}

bool invalidates_itself(const Instance& instance) {
  return (instance.tables().events.flags & HOIST_EVENTS_INVALIDATES_ITSELF) != 0;
}

}  // namespace

PodName name_of(const model::Cluster& cluster, PodId pod) {
  const hoist_pod& state = cluster.pod(pod).abi;
  return {pod, Value(state.name_space), Value(state.name)};
}

void View::log(uint32_t level, std::string_view message) const {
  if (is_main_) write_log(level, message);
}

Instance& View::instance_for(const loader::PluginConfig& config) {
  for (const auto& known : instances_) {
    if (known->name() != config.name || known->config().library != config.library) continue;
    if (known->config().args == config.args) return *known;
    if ((config.plugin->flags & HOIST_PLUGIN_SHARED) != 0) {
      throw model::InputError("plugin " + config.name +
                              " keeps one set of books for all profiles, so they must give it the same arguments");
    }
  }
  Instance& made = *instances_.emplace_back(
      std::make_unique<Instance>(InstanceOwner{*this, environment_, cluster_, host_api_}, instances_.size(), config));
  if (made.tables().events.pod != nullptr) pod_subscribers_.push_back(&made);
  if (made.tables().events.reservation != nullptr) nomination_subscribers_.push_back(&made);
  if (made.tables().jobs.describe != nullptr || made.tables().batch.runs_forever != nullptr)
    job_plugins_.push_back(&made);
  return made;
}

Shape& View::find_shape(Instance& instance, model::TemplateId template_id, size_t at) {
  if (shapes_.size() <= at) shapes_.resize((static_cast<size_t>(template_id) + 1) * instances_.size());
  return *(shapes_[at] = &instance.shape_of(cluster_.body(template_id)));
}

/// Where pods all differ, most of the time to compile one goes to waiting for its fields, which were last touched when
/// the pod was read. Pods are mostly tried in the order in which they came, so the next templates are fetched together.
void View::prefetch_templates(size_t first) {
  constexpr size_t count = 32;
  constexpr size_t most_values = 32 * count;
  const size_t width = instances_.size();
  prefetched_templates_ = std::min(first + count, shapes_.size() / width);
  prefetched_values_.clear();
  for (const Shape* next : std::span(shapes_).subspan(first * width, (prefetched_templates_ - first) * width)) {
    if (next != nullptr && next->compiled == nullptr) prefetched_values_.push_back(next->fields);
  }
  for (size_t each = first; each < prefetched_templates_; ++each)
    prefetched_values_.push_back(cluster_.body(model::TemplateId(each)));
  model::prefetch_trees(prefetched_values_, most_values);
}

void View::compile(Instance& instance, Shape& shape, PodId pod) {
  const auto template_id = static_cast<size_t>(cluster_.pod(pod).template_id);
  if (template_id >= prefetched_templates_ && cluster_.pod(pod).pending()) prefetch_templates(template_id);
  const SubjectScope subject(cluster_.pod(pod).abi);
  instance.compile(shape);
}

template <class Function, class... Arguments>
void View::send_lasting(Instance& instance, Function function, Arguments... arguments) {
  in_lasting_event_ = true;
  try {
    instance.call(function, arguments...);
  } catch (const PluginFailure&) {
    in_lasting_event_ = false;
    throw;
  }
  in_lasting_event_ = false;
}

std::string View::send_node_event(NodeId node, Value body) {
  std::string first_failure;
  for (const auto& instance : instances_) {
    const auto event = instance->tables().events.node;
    if (event == nullptr) continue;
    const model::FieldSet& declared = instance->declarations().interest.node;
    const Value fields = body ? environment_.with_pool([&](auto& pool) { return declared.project(pool, body); }) : body;
    try {
      send_lasting(*instance, event, index(node), fields.raw());
    } catch (const PluginFailure& failure) {
      if (first_failure.empty()) first_failure = failure.what();
    }
  }
  return first_failure;
}

void View::set_node(const model::NodeSpec& node) {
  const SubjectScope subject({"Node", {}, node.name});
  std::vector<PodId> nominated_pods;
  const NodeId known = cluster_.find_node(node.name);
  const uint32_t how = known != no_node ? HOIST_EVENT_UPDATED : 0;
  if (known != no_node) {
    nominated_pods.assign(cluster_.nominated_pods(known).begin(), cluster_.nominated_pods(known).end());
    remove_node(known, how);
  }
  const NodeId id = cluster_.add_node(node);
  const std::string failure = send_node_event(id, node.body);
  if (const auto pods = pods_on_unknown_nodes_.extract(node.name)) {
    for (const PodId pod : pods.mapped()) attach(pod, id, how);
  }
  for (const PodId pod : nominated_pods) nominate(pod, id);
  if (!failure.empty()) throw model::InputError("Node " + std::string(node.name.text()) + ": " + failure);
}

void View::remove_node(NodeId node, uint32_t why) {
  const SubjectScope subject({"Node", {}, cluster_.name(node)});
  while (!cluster_.nominated_pods(node).empty()) clear_nomination(cluster_.nominated_pods(node).back());
  if (const auto pods = cluster_.pods_on(node); !pods.empty()) {
    pods_on_unknown_nodes_[cluster_.name(node)].assign(pods.begin(), pods.end());
  }
  while (!cluster_.pods_on(node).empty()) detach(cluster_.pods_on(node).back(), why);
  cluster_.remove_node(node);
  if (const std::string failure = send_node_event(node, {}); !failure.empty()) log(HOIST_LOG_ERROR, failure);
}

void View::set_object(const model::ObjectSpec& object) {
  const SubjectScope subject({object.kind.text(), object.space, object.name});
  const model::Kind kind = kind_of(object);
  std::string first_failure;
  for (const auto& instance : instances_) {
    const model::FieldSet* declared = declared_fields(*instance, kind, object.name);
    if (declared == nullptr) continue;
    const auto project = [&](auto& pool) { return declared->project(pool, object.body); };
    const Value fields = object.body ? environment_.with_pool(project) : Value();
    const hoist_object event{sizeof event,       object.api_version.raw(), object.kind.raw(),
                             object.space.raw(), object.name.raw(),        fields.raw()};
    if (!invalidates_itself(*instance)) instance->invalidate(nullptr, no_node);
    try {
      send_lasting(*instance, instance->tables().events.object, &event);
    } catch (const PluginFailure& failure) {
      if (first_failure.empty()) first_failure = failure.what();
    }
  }
  if (first_failure.empty()) return;
  const std::string space = object.space ? std::string(object.space.text()) + "/" : "";
  throw model::InputError(kind.name + " " + space + std::string(object.name.text()) + ": " + first_failure);
}

bool View::change_may_help_any_pod(const model::ObjectSpec& object) const {
  const model::Kind kind = kind_of(object);
  bool is_read = false;
  for (const auto& instance : instances_) {
    if (declared_fields(*instance, kind, object.name) == nullptr) continue;
    if (!invalidates_itself(*instance)) return true;
    is_read = true;
  }
  return !is_read;
}

PodId View::add_pod(const model::PodSpec& spec) {
  const PodId pod = cluster_.add_pod(spec);
  put_on_node(pod, spec);
  return pod;
}

void View::update_pod(PodId pod, const model::PodSpec& spec, uint32_t why) {
  const uint32_t how = why == 0 && spec.node == cluster_.pod(pod).node_name ? HOIST_EVENT_UPDATED : 0;
  take_off_node(pod, why | how);
  cluster_.update_pod(pod, spec);
  put_on_node(pod, spec, how);
}

void View::remove_pod(PodId pod, uint32_t why) {
  take_off_node(pod, why);
  cluster_.remove_pod(pod);
}

/// Attaches a bound pod to its node, or nominates a pending pod to its nominated node.
void View::put_on_node(PodId pod, const model::PodSpec& spec, uint32_t how) {
  if (!spec.node) {
    // Interning each plugin's fields is part of reading a pod. Compiling the fields waits for the pod's attempt.
    for (const auto& instance : instances_) shape(*instance, cluster_.pod(pod).template_id);
    if (const NodeId node = spec.nominated ? cluster_.find_node(spec.nominated) : no_node; node != no_node) {
      nominate(pod, node);
    }
  } else if (const NodeId node = cluster_.find_node(spec.node); node != no_node) {
    attach(pod, node, how);
  } else {
    pods_on_unknown_nodes_[spec.node].push_back(pod);
  }
}

void View::take_off_node(PodId pod, uint32_t why) {
  const model::Pod& known = cluster_.pod(pod);
  release_quota(pod);
  if (known.nominated_node() != no_node) clear_nomination(pod);
  if (known.node() != no_node) {
    detach(pod, why);
  } else if (const auto list = pods_on_unknown_nodes_.find(known.node_name); list != pods_on_unknown_nodes_.end()) {
    std::erase(list->second, pod);
    if (list->second.empty()) pods_on_unknown_nodes_.erase(list);
  }
}

void View::attach(PodId pod, NodeId node, uint32_t how, size_t position) {
  cluster_.attach(pod, node, position);
  send_pod_event(pod_subscribers_, &hoist_events::pod, pod, node, how | HOIST_EVENT_ADDED);
}

size_t View::detach(PodId pod, uint32_t how) {
  const NodeId node = cluster_.pod(pod).node();
  const size_t position = cluster_.detach(pod);
  send_pod_event(pod_subscribers_, &hoist_events::pod, pod, node, how);
  return position;
}

void View::nominate(PodId pod, NodeId node, uint32_t how, size_t position) {
  cluster_.nominate(pod, node, position);
  send_pod_event(nomination_subscribers_, &hoist_events::reservation, pod, node, how | HOIST_EVENT_ADDED);
}

size_t View::clear_nomination(PodId pod, uint32_t how) {
  const NodeId node = cluster_.pod(pod).nominated_node();
  const size_t position = cluster_.clear_nomination(pod);
  send_pod_event(nomination_subscribers_, &hoist_events::reservation, pod, node, how);
  return position;
}

/// The change has happened, so a plugin that fails can neither undo it nor keep the event from the other plugins.
void View::send_pod_event(std::span<Instance* const> subscribers, PodEvent event, PodId pod, NodeId node,
                          uint32_t change) {
  const bool lasting = (change & HOIST_EVENT_TENTATIVE) == 0;
  if (lasting) cluster_.touch(node);
  const hoist_pod& state = cluster_.pod(pod).abi;
  for (Instance* instance : subscribers) {
    try {
      const Shape& shape = compiled_shape(*instance, pod);
      if ((shape.skips & HOIST_SKIP_EVENTS) != 0) continue;
      if (lasting && event == &hoist_events::pod) {
        send_lasting(*instance, instance->tables().events.pod, &state, shape.compiled, index(node), change);
      } else {
        instance->call(instance->tables().events.*event, &state, shape.compiled, index(node), change);
      }
    } catch (const PluginFailure& failure) {
      if (lasting)
        log(HOIST_LOG_WARNING, "Pod " + name_of(cluster_, pod).text() + " is not counted: " + failure.what());
    }
  }
}

void View::hold_quota(PodId pod) {
  release_quota(pod);
  cluster_.set_holds_quota(pod, true);
  send_quota_event(pod, HOIST_EVENT_ADDED);
}

void View::release_quota(PodId pod) {
  if (!cluster_.pod(pod).holds_quota) return;
  cluster_.set_holds_quota(pod, false);
  send_quota_event(pod, 0);
}

void View::send_quota_event(PodId pod, uint32_t change) {
  for (const auto& instance : instances_) {
    const auto event = instance->tables().events.quota_hold;
    try {
      if (event != nullptr)
        instance->call(event, &cluster_.pod(pod).abi, compiled_shape(*instance, pod).compiled, change);
    } catch (const PluginFailure& failure) {
      log(HOIST_LOG_WARNING,
          "The quota held for pod " + name_of(cluster_, pod).text() + " is not counted: " + failure.what());
    }
  }
}

void View::run_timers() {
  // A timer that a plugin sets from inside its timer event waits for the next call, so that this loop ends.
  const auto due_end = timers_.upper_bound({environment_.now, UINT32_MAX});
  const std::vector<std::pair<Time, uint32_t>> due(timers_.begin(), due_end);
  timers_.erase(timers_.begin(), due_end);
  for (const auto& [when, number] : due) {
    Instance& instance = *instances_[number];
    try {
      if (const auto timer = instance.tables().events.timer) send_lasting(instance, timer, environment_.now);
    } catch (const PluginFailure& failure) {
      log(HOIST_LOG_ERROR, failure.what());
    }
  }
}

bool View::run_callbacks() {
  bool any = false;
  for (const auto& instance : instances_) {
    const auto callback = instance->tables().events.callback;
    if (callback == nullptr || !instance->take_callback_request()) continue;
    any = true;
    try {
      send_lasting(*instance, callback);
    } catch (const PluginFailure& failure) {
      log(HOIST_LOG_ERROR, failure.what());
    }
  }
  return any;
}

}  // namespace hoist::engine
