#include "engine/scheduler.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <tuple>

#include "engine/commit/binding_calls.hpp"
#include "engine/runtime/details.hpp"
#include "engine/runtime/jobs.hpp"
#include "engine/runtime/open_nodes.hpp"
#include "engine/workers/handover.hpp"
#include "engine/workers/statistics.hpp"
#include "engine/workers/worker_pool.hpp"
#include "model/input_error.hpp"

namespace hoist::engine {
namespace {

/// For changes that concern only placeholders, of which no listener is told.
struct NoListener final : Listener {
  void placed(Placement&& /*placement*/) override {}
};

using ObjectKey = std::tuple<Value, Value, Value, Value>;

ObjectKey key_of(const model::ObjectSpec& object) {
  return {object.kind, object.api_version, object.space, object.name};
}

}  // namespace

struct Scheduler::Parts {
  Parts(model::ValuePool& pool, std::span<const loader::Profile> profiles, Options options)
      : environment(pool, std::move(options)),
        workers(environment, profiles),
        main(workers.main()),
        cluster(main.view().cluster()),
        backlog(main.view(), main.profiles().order(), main.memberships()) {
    for (const auto& instance : main.view().instances()) interest.merge(instance->declarations().interest);
  }

  /// Applies a change from outside to every view, even if a plugin fails on it, and wakes the pods that it could help.
  template <class Edit>
  void change(uint32_t effects, const Edit& edit) {
    std::exception_ptr objection;
    for (const auto& worker : workers.all()) {
      try {
        edit(worker->view());
      } catch (const model::InputError&) {
        objection = std::current_exception();
      }
    }
    forget_messages();
    backlog.wake_on(effects);
    backlog.start_pass();
    if (objection) std::rethrow_exception(objection);
  }

  void change_object(const model::ObjectSpec& object) {
    const uint32_t effects = main.view().change_may_help_any_pod(object) ? HOIST_ON_OBJECT_CHANGE : 0;
    change(effects, [&](View& view) { view.set_object(object); });
  }

  /// Returns false if no plugin had asked for a callback.
  bool run_callbacks() {
    bool any = false;
    for (const auto& worker : workers.all()) any = worker->view().run_callbacks() || any;
    if (any) change(0, [](View&) {});
    return any;
  }

  void forget_messages() {
    for (const auto& worker : workers.all()) worker->explainer().forget();
    if (!previews.empty()) previews.clear();
  }

  void enqueue_if_ours(PodId id) {
    const model::Pod& pod = cluster.pod(id);
    if (pod.pending() && !pod.is_terminating() && main.profiles().of(id) != nullptr) {
      backlog.add(id);
    } else if (!pod.pending() && environment.time_passes()) {
      const auto batch = main.memberships().of(id);
      if (batch && batch->is_urgent()) unfinished_batches.emplace(pod.abi.created, id);
    }
  }

  /// Runs before any attempt, so that no other pod takes the nodes that were held before a restart or a reload.
  void restore_placeholders(Listener& listener) {
    if (unfinished_batches.empty()) return;
    workers.on_main_worker(backlog, listener, [&](Worker& worker, Turn& turn) {
      for (const auto& [created, pod] : std::exchange(unfinished_batches, {})) {
        if (cluster.has(pod) && cluster.pod(pod).node() != no_node) worker.restore_placeholders(turn, pod);
      }
    });
    forget_messages();
  }

  const BatchPreview& preview(PodId pod, const Membership& batch) {
    const auto [entry, is_new] = previews.try_emplace(&backlog.batches().of(batch));
    if (!is_new) return entry->second;
    backlog.complete_batches();
    NoListener listener;
    workers.on_main_worker(backlog, listener,
                           [&](Worker& worker, Turn& turn) { entry->second = worker.preview_batch(turn, pod, batch); });
    return entry->second;
  }

  /// Which unschedulable pods the removal of this pod could help, as HOIST_ON_ flags.
  uint32_t effect_of_leaving(PodId id) const {
    const model::Pod& pod = cluster.pod(id);
    return pod.node() != no_node || pod.nominated_node() != no_node ? HOIST_ON_POD_REMOVED : 0;
  }

  void delete_expired_placeholders() {
    const std::vector<PodId> expired = backlog.batches().take_expired(cluster, environment.now);
    if (expired.empty()) return;
    NoListener listener;
    workers.on_main_worker(backlog, listener, [&](Worker& worker, Turn& turn) {
      for (const PodId placeholder : expired) worker.submitter(turn.shared()).delete_placeholder(placeholder);
    });
    forget_messages();
    backlog.start_pass();
  }

  Environment environment;
  WorkerPool workers;
  Worker& main;
  const model::Cluster& cluster;
  Backlog backlog;
  model::Interest interest;
  std::map<ObjectKey, model::ObjectSpec> objects;
  /// Running pods whose batch may lack placeholders, the oldest first.
  std::set<std::pair<Time, PodId>> unfinished_batches;
  std::map<const Batch*, BatchPreview> previews;  ///< of the cluster as it is now
};

Scheduler::Scheduler(model::ValuePool& pool, std::span<const loader::Profile> profiles, Options options)
    : parts_(std::make_unique<Parts>(pool, profiles, std::move(options))) {}

Scheduler::~Scheduler() = default;

const model::Interest& Scheduler::interest() const { return parts_->interest; }

std::vector<std::pair<std::string, const model::Interest*>> Scheduler::interests() const {
  std::vector<std::pair<std::string, const model::Interest*>> each;
  for (const auto& plugin : parts_->main.view().instances())
    each.emplace_back(plugin->name(), &plugin->declarations().interest);
  return each;
}

void Scheduler::load(const model::Snapshot& snapshot) {
  for (const model::ObjectSpec& object : snapshot.objects) set_object(object);
  for (const model::NodeSpec& node : snapshot.nodes) set_node(node);
  for (const model::PodSpec& pod : snapshot.pods) add_pod(pod);
  finish_replay();
  parts_->run_callbacks();
}

void Scheduler::finish_replay() { parts_->environment.replaying = false; }

void Scheduler::set_node(const model::NodeSpec& node) {
  const NodeId known = cluster().find_node(node.name);
  if (known != no_node && cluster().spec(known) == node) return;
  parts_->change(HOIST_ON_NODE_CHANGE, [&](View& view) { view.set_node(node); });
}

void Scheduler::remove_node(Value name) {
  const NodeId node = cluster().find_node(name);
  if (node == no_node) return;
  parts_->change(HOIST_ON_NODE_CHANGE | HOIST_ON_POD_REMOVED, [&](View& view) { view.remove_node(node); });
}

void Scheduler::set_object(const model::ObjectSpec& object) {
  if (std::exchange(parts_->objects[key_of(object)], object) == object) return;
  parts_->change_object(object);
}

void Scheduler::remove_object(const model::ObjectSpec& object) {
  model::ObjectSpec gone = object;
  gone.body = {};
  if (parts_->objects.erase(key_of(gone)) == 0) return;
  parts_->change_object(gone);
}

PodId Scheduler::add_pod(const model::PodSpec& pod) {
  PodId id = no_pod;
  parts_->change(pod.node ? HOIST_ON_POD_ADDED : 0, [&](View& view) { id = view.add_pod(pod); });
  parts_->enqueue_if_ours(id);
  return id;
}

void Scheduler::update_pod(PodId id, const model::PodSpec& pod) {
  model::PodSpec before = cluster().spec(id);
  if (before == pod) return;
  before.started = pod.started;
  const uint32_t effects = before == pod ? 0 : parts_->effect_of_leaving(id) | (pod.node ? HOIST_ON_POD_ADDED : 0);
  const Time not_before = parts_->backlog.not_before(id);
  parts_->backlog.remove(id);
  parts_->change(effects, [&](View& view) { view.update_pod(id, pod); });
  parts_->enqueue_if_ours(id);
  parts_->backlog.back_off(id, not_before);
}

void Scheduler::remove_pod(PodId id) {
  parts_->backlog.remove(id);
  parts_->change(parts_->effect_of_leaving(id), [&](View& view) { view.remove_pod(id); });
  parts_->delete_expired_placeholders();
}

void Scheduler::advance_to(Time now) {
  parts_->environment.now = std::max(parts_->environment.now, now);
  parts_->delete_expired_placeholders();
  parts_->run_callbacks();
  if (next_deadline() > now) return;
  parts_->change(0, [](View& view) { view.run_timers(); });
  parts_->backlog.ring_alarms();
}

Time Scheduler::next_deadline() const {
  Time next = std::min(parts_->backlog.next_alarm(), parts_->backlog.batches().next_expiry());
  for (const auto& worker : parts_->workers.all()) next = std::min(next, worker->view().next_timer());
  return next;
}

void Scheduler::back_off(PodId pod, Time when) { parts_->backlog.back_off(pod, when); }

void Scheduler::wake(PodId pod) {
  parts_->backlog.wake(pod);
  parts_->backlog.start_pass();
}

void Scheduler::sweep() { parts_->backlog.sweep(); }

std::optional<StepDetails> Scheduler::step(Listener& listener, Pick pick) {
  const auto& instances = parts_->main.view().instances();
  for (const auto& instance : instances) instance->seconds_by_point = {};
  parts_->backlog.set_pick(pick);
  const bool attempted = step(listener);
  parts_->backlog.set_pick(Pick::any);
  if (!attempted) return std::nullopt;
  StepDetails details{parts_->backlog.took_swept_pod()};
  for (const auto& instance : instances) {
    std::ranges::transform(details.plugin_seconds, instance->seconds_by_point, details.plugin_seconds.begin(),
                           std::plus());
  }
  return details;
}

bool Scheduler::step(Listener& listener) {
  finish_replay();
  parts_->restore_placeholders(listener);
  bool attempted = false;
  parts_->workers.on_main_worker(parts_->backlog, listener,
                                 [&](Worker& worker, Turn& turn) { attempted = worker.schedule_one(turn); });
  if (attempted) parts_->forget_messages();
  return attempted;
}

void Scheduler::run(Listener& listener) {
  finish_replay();
  parts_->run_callbacks();
  if (parts_->workers.all().size() == 1) {
    while (step(listener)) {
    }
    return;
  }
  parts_->restore_placeholders(listener);
  parts_->workers.run_in_parallel(parts_->backlog, listener);
  parts_->forget_messages();
}

std::vector<PodId> Scheduler::pending() const {
  std::vector<PodId> pods;
  for (size_t id = 0; id < cluster().pod_id_end(); ++id) {
    if (parts_->backlog.has(PodId(id))) pods.push_back(PodId(id));
  }
  std::sort(pods.begin(), pods.end(),
            [this](PodId a, PodId b) { return cluster().pod(a).abi.arrival < cluster().pod(b).abi.arrival; });
  return pods;
}

Unschedulable Scheduler::why_pending(PodId pod) {
  const SubjectScope subject(cluster().pod(pod).abi);
  const Attempt* attempt = parts_->backlog.last_attempt(pod);
  if (attempt == nullptr) return {.pod = name(pod), .message = "waiting for its next attempt", .attempted = false};
  // An attempt points to the plugin instances of the worker that made it, so that worker must explain it.
  const auto made_attempt = [attempt](const auto& worker) {
    return attempt->participants.empty() || &worker->view() == &attempt->participants.front().instance->view();
  };
  return (*std::ranges::find_if(parts_->workers.all(), made_attempt))->explainer().why_pending(*attempt);
}

Explanation Scheduler::explain(PodId pod) {
  const SubjectScope subject(cluster().pod(pod).abi);
  Explanation explanation = parts_->main.explainer().explain(pod);
  if (const auto batch = parts_->main.memberships().of(pod); batch && parts_->backlog.has(pod)) {
    const BatchPreview& preview = parts_->preview(pod, *batch);
    const NodeId node = preview.node_of(pod);
    preview.amend(explanation, node != no_node ? name(node) : Value());
  }
  if (explanation.winner == no_node) return explanation;
  for (const EnabledPlugin& plugin : parts_->main.profiles().of(pod)->plugins) {
    View& view = parts_->main.view();
    add_details(view, *plugin.instance, pod, explanation.winner, explanation.details);
    if ((plugin.points & HOIST_SKIP_CHOICE) == 0) continue;
    if ((view.compiled_shape(*plugin.instance, pod).skips & HOIST_SKIP_CHOICE) != 0) continue;
    view.log(HOIST_LOG_WARNING, "plugin " + plugin.instance->name() + " may choose another node for pod " +
                                    name(pod).text() + ", but is not asked for an explanation");
  }
  return explanation;
}

PodName Scheduler::name(PodId pod) const { return name_of(cluster(), pod); }
Value Scheduler::name(NodeId node) const { return cluster().name(node); }
const model::Cluster& Scheduler::cluster() const { return parts_->cluster; }

model::Snapshot Scheduler::snapshot() const {
  model::Snapshot snapshot;
  cluster().nodes().for_each([&](NodeId node) { snapshot.nodes.push_back(cluster().spec(node)); });
  std::vector<std::pair<uint64_t, PodId>> pods;
  for (size_t id = 0; id < cluster().pod_id_end(); ++id) {
    if (!cluster().has(PodId(id)) || cluster().pod(PodId(id)).is_placeholder()) continue;
    pods.emplace_back(cluster().pod(PodId(id)).abi.arrival, PodId(id));
  }
  std::sort(pods.begin(), pods.end());
  for (const auto& [arrival, id] : pods) snapshot.pods.push_back(cluster().spec(id));
  for (const auto& [key, object] : parts_->objects) snapshot.objects.push_back(object);
  return snapshot;
}

Carryover Scheduler::carryover() { return save_carryover(parts_->main.view()); }

void Scheduler::restore(const Carryover& carryover) {
  parts_->change(0, [&](View& view) { restore_carryover(view, carryover); });
}

std::vector<ResourceUse> Scheduler::resource_use() const { return sum_resources(cluster()); }
std::vector<Measure> Scheduler::measures() { return collect_measures(parts_->main.view()); }
std::string Scheduler::account(PodId pod) { return account_of(parts_->main.view(), pod); }
Value Scheduler::job_name(PodId pod) { return Value(job_of(parts_->main.view(), pod).name); }
std::vector<uint32_t> Scheduler::open_nodes(std::span<const PodId> pods, std::vector<NodeSet>& sets) {
  return find_open_nodes(parts_->main.view(), parts_->main.profiles(), pods, sets);
}
Stats Scheduler::stats() const { return sum_stats(parts_->workers.all()); }

void Scheduler::lead() {
  parts_->environment.leading = true;
  for (const auto& instance : parts_->main.view().instances()) instance->request_callback();
}

Outbox Scheduler::take_outbox() { return std::exchange(parts_->environment.outbox, {}); }

std::vector<PermitAnswer> Scheduler::ask_permits(PodId pod, BindingStage stage, std::string_view only) {
  const Profile* profile =
      cluster().has(pod) && cluster().pod(pod).node() != no_node ? parts_->main.profiles().of(pod) : nullptr;
  if (profile == nullptr) return {{HOIST_PERMIT_DENY, {}, "the pod, its node or its profile is gone"}};
  return engine::ask_permits(parts_->main.view(), *profile, pod, stage, only);
}

void Scheduler::finish_binding(PodId pod, std::string_view failure) {
  if (!cluster().has(pod) || cluster().pod(pod).node() == no_node) return;
  if (const Profile* profile = parts_->main.profiles().of(pod))
    engine::finish_binding(parts_->main.view(), *profile, pod, failure);
}

}  // namespace hoist::engine
