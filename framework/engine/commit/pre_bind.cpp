#include "engine/commit/pre_bind.hpp"

#include <algorithm>

#include "engine/runtime/actions.hpp"
#include "engine/runtime/details.hpp"
#include "engine/runtime/log.hpp"

namespace hoist::engine {
namespace {

/// The host's side of a hoist_binding.
struct Binding {
  static Placement& placement_of(void* context) { return static_cast<Binding*>(context)->placement; }

  static void annotate(void* context, hoist_text key, hoist_text value) noexcept {
    auto& annotations = placement_of(context).annotations;
    // The value may be an earlier annotation's.
    std::pair<std::string, std::string> added(to_view(key), to_view(value));
    std::erase_if(annotations, [&](const auto& earlier) { return earlier.first == added.first; });
    annotations.push_back(std::move(added));
  }
  static hoist_text annotation(void* context, hoist_text key) noexcept {
    for (const auto& [known, value] : placement_of(context).annotations) {
      if (known == to_view(key)) return to_text(value);
    }
    return {};
  }
  static void write(void* context, const hoist_write* write) noexcept {
    Placement& placement = placement_of(context);
    if (write->verb <= HOIST_WRITE_DELETE) return placement.pre_bind.push_back(action_of(*write));
    placement.failure =
        "plugin " + static_cast<Binding*>(context)->caller->name() + " asked for a write with an unknown verb";
  }
  template <ApiAction::Verb verb>
  static void add(void* context, const hoist_reference* object, hoist_text argument) noexcept {
    placement_of(context).pre_bind.emplace_back(action_of({.object = *object, .body = argument})).verb = verb;
  }
  static void take_over(void* context) noexcept {
    std::string& bound_by = placement_of(context).bound_by;
    if (bound_by.empty()) bound_by = static_cast<Binding*>(context)->caller->name();
  }

  Placement& placement;
  const Instance* caller = nullptr;
};

/// Offline nothing can release a pod that waits. The pod takes its node, as on a live cluster, with a warning.
void warn_if_waiting(View& view, const Participant& plugin, PodId pod, NodeId node) {
  hoist_permit permit{sizeof permit};
  try {
    plugin.instance->call(plugin.instance->tables().commit.permit, &view.cluster().pod(pod).abi, plugin.shape->compiled,
                          index(node), &permit);
  } catch (const PluginFailure& failure) {
    return write_log(HOIST_LOG_WARNING, failure.what());
  }
  if (permit.decision != HOIST_PERMIT_WAIT) return;
  const std::string cause = "plugin " + plugin.instance->name() + ": " + std::string(to_view(permit.reason));
  if (!view.environment().causes_of_waiting.insert(cause).second) return;
  write_log(HOIST_LOG_WARNING, "pod " + name_of(view.cluster(), pod).text() +
                                   " counts as placed, but its binding would wait for " + cause);
}

/// Offline, the pod gets the labels that an API server would copy from the node. Null if there are none.
Value with_node_labels(View& view, const model::Pod& pod, NodeId node) {
  const Value before = view.cluster().body(pod.template_id);
  Value body;
  for (const Value key : before["labels_from_node"].items()) {
    const Value label = view.cluster().spec(node).body["metadata"]["labels"][key];
    if (!label) continue;
    body = view.environment().with_pool([&](model::ValuePool& pool) {
      return pool.with(body ? body : before, {"metadata", "labels", key.text()}, label);
    });
  }
  return body;
}

bool is_read(const View& view, std::string_view key) {
  return std::any_of(view.instances().begin(), view.instances().end(), [key](const auto& instance) {
    const model::FieldSet* fields = &instance->declarations().interest.pod;
    for (const std::string_view step : {std::string_view("metadata"), std::string_view("annotations"), key}) {
      if (fields != nullptr) fields = fields->below(step);
    }
    return fields != nullptr;
  });
}

}  // namespace

Value apply_plugins(View& view, const Attempt& attempt, NodeId node, Placement& placement) {
  Binding context{placement};
  const hoist_binding binding{sizeof binding,
                              &context,
                              Binding::annotate,
                              Binding::add<ApiAction::Verb::patch>,
                              Binding::add<ApiAction::Verb::await>,
                              Binding::write,
                              Binding::annotation,
                              Binding::take_over};
  const model::Pod& pod = view.cluster().pod(attempt.pod);
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::commit)) continue;
    if (view.environment().options.mode != Mode::live) {
      add_details(view, *plugin.instance, attempt.pod, node, placement.details);
      if (plugin.instance->tables().commit.permit != nullptr) warn_if_waiting(view, plugin, attempt.pod, node);
    }
    if (plugin.instance->tables().commit.apply != nullptr) {
      context.caller = plugin.instance;
      std::string failure = plugin.instance->apply(pod.abi, *plugin.shape, node, binding);
      if (!failure.empty()) placement.failure = std::move(failure);
    }
  }

  Value body = with_node_labels(view, pod, node);
  for (const auto& annotation : placement.annotations) {
    if (!is_read(view, annotation.first)) continue;
    body = view.environment().with_pool([&](model::ValuePool& pool) {
      return pool.with(body ? body : view.cluster().body(pod.template_id),
                       {"metadata", "annotations", annotation.first}, pool.string(annotation.second));
    });
  }
  return body;
}

}  // namespace hoist::engine
