#include "kube/live/assume_cache.hpp"

#include <hoist/abi/cluster.h>

#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

void apply_assumptions(model::PodSpec& pod, const AssumedPod& state, LiveEngine& target) {
  model::ValuePool& pool = *target.pool();
  if (state.evicted) pod.flags |= HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED;
  if (pod.node) return;
  if (state.nomination) pod.nominated = state.nomination->node.empty() ? Value() : pool.string(state.nomination->node);
  if (state.node.empty()) return;
  pod.node = pool.string(state.node);
  const model::FieldSet* metadata = target.scheduler().interest().pod.below("metadata");
  const model::FieldSet* declared = metadata != nullptr ? metadata->below("annotations") : nullptr;
  for (const auto& [key, value] : state.annotations) {
    if (declared == nullptr || declared->below(key) == nullptr) continue;
    pod.body = pool.with(pod.body, {"metadata", "annotations", key}, pool.string(value));
  }
}

/// A resource that the pod's node does not offer cannot keep any other pod off that node.
void keep_offered_requests(model::PodSpec& pod, const Cached* node, model::ValuePool& pool) {
  const Value offered = node != nullptr ? std::get<model::NodeSpec>(node->spec).body["allocatable"] : Value();
  std::vector<Member> kept;
  for (const Member request : pod.body["requests"].members()) {
    const std::string_view name = request.key.text();
    if (offered[name] || name == "cpu" || name == "memory" || name == "pods") kept.push_back(request);
  }
  pod.body = pool.with(pod.body, {"requests"}, pool.object(kept));
}

}  // namespace

void AssumeCache::advance_clock() {
  now_ = std::max<Time>(now_, std::chrono::system_clock::now().time_since_epoch() / 1ns);
  if (engine_) scheduler().advance_to(now_);
}

void AssumeCache::lead() {
  leading_ = true;
  scheduler().lead();
}

void AssumeCache::switch_to(std::unique_ptr<LiveEngine> next, bool strict) {
  for (auto& [key, entry] : held_.entries) {
    const Cached* pod = observed_.find(pod_kind, key);
    if (entry.uid.empty()) entry.uid = pod != nullptr ? pod->uid : "gone";
  }
  HeldPods released;
  if (strict && engine_) std::swap(released, held_);
  if (leading_) next->scheduler().lead();
  SpecCopier copy(*next->pool());
  const auto replay = [&](const model::Kind& kind) {
    for (const auto& [key, object] : observed_.objects(kind)) {
      const auto accepted = last_accepted_.find({kind, key});
      if (accepted != last_accepted_.end()) next->put(kind, key, copy(accepted->second));
      feed(*next, kind, key, object, copy(object.spec));
    }
  };
  next->scheduler().advance_to(now_);
  replay(node_kind);
  for (const auto& [kind, fields] : next->scheduler().interest().objects) replay(kind);
  replay(pod_kind);

  if (engine_) {
    for (const std::string& name : next->rejected()) {
      if (!strict || engine_->rejected().contains(name)) continue;
      std::swap(released, held_);
      throw model::InputError("a plugin rejects " + name);
    }
    next->scheduler().restore(scheduler().carryover());
    retired_stats_ = plugin_stats();
  }
  next->scheduler().finish_replay();
  for (auto& [name, spec] : last_accepted_) spec = copy(spec);
  observed_.move_to(next->pool(), copy);
  const bool first = !engine_;
  engine_ = std::move(next);
  for (const auto& [key, pod] : observed_.objects(pod_kind)) {
    if (!engine_->has_to_place(pod.pod())) continue;
    if (first) enqueued_(is_gated(pod.pod()));
    restore_backoff(key, pod);
  }
}

/// Tells a new engine that a pod has been tried, by this process or by the last leader, so that new pods go first.
void AssumeCache::restore_backoff(const std::string& key, const Cached& pod) {
  const AssumedPod& state = assumed(key);
  const PodId id = engine_->pod(key);
  if (id == no_pod || !state.node.empty() || is_gated(pod.pod()) || (state.not_before == 0 && pod.refusal == 0)) return;
  scheduler().back_off(id, state.not_before != 0 ? state.not_before : now_);
}

std::map<std::string, engine::PluginStats> AssumeCache::plugin_stats() {
  std::map<std::string, engine::PluginStats> totals;
  for (engine::PluginStats& stats : scheduler().stats().plugins)
    totals[stats.name] = stats += retired_stats_[stats.name];
  return totals;
}

const Cached* AssumeCache::find(const PodReference& pod) const {
  const Cached* cached = observed_.find(pod_kind, pod.key());
  return cached != nullptr && cached->uid == pod.uid ? cached : nullptr;
}

PodReference AssumeCache::reference(const engine::PodName& pod) const {
  return {std::string(pod.space.text()), std::string(pod.name.text()), observed_.objects(pod_kind).at(pod.text()).uid};
}

bool AssumeCache::is_pending(const PodReference& pod) const {
  const Cached* cached = find(pod);
  return cached != nullptr && !cached->pod().node && assumed(pod.key()).node.empty();
}

const AssumedPod& AssumeCache::assumed(const std::string& key) const {
  static const AssumedPod none;
  const auto at = assumed_.find(key);
  return at != assumed_.end() ? at->second : none;
}

Nomination AssumeCache::nomination(const PodReference& pod) const {
  if (const auto& decided = assumed(pod.key()).nomination) return *decided;
  const Cached& cached = *find(pod);
  return {std::string(cached.pod().nominated.text()), cached.pod().nominated && !cached.node_is_held};
}

std::string AssumeCache::why_withheld(const std::string& key, const Cached& pod) const {
  if (pod.pod().node) return {};
  return pod.error.empty() ? held_.why(observed_, key, pod) : "hoist cannot read this pod: " + pod.error;
}

std::vector<PodReference> AssumeCache::take_unreadable() {
  std::vector<PodReference> pods;
  for (const std::string& key : std::exchange(unreadable_, {})) {
    const Cached& cached = observed_.objects(pod_kind).at(key);
    if (why_withheld(key, cached).empty() || !engine_->has_to_place(cached.pod())) continue;
    pods.push_back(reference({no_pod, cached.pod().space, cached.pod().name}));
  }
  return pods;
}

void AssumeCache::note_unreadable_again() {
  for (const auto& [key, pod] : observed_.objects(pod_kind)) {
    if (!why_withheld(key, pod).empty()) unreadable_.insert(key);
  }
}

void AssumeCache::note_placed(const PodReference& pod, std::string node, Annotations annotations) {
  AssumedPod& state = assumed_[pod.key()];
  state.node = std::move(node);
  state.annotations = std::move(annotations);
  state.unsettled = true;
  state.nomination = Nomination();
}

void AssumeCache::note_nominated(const PodReference& pod, Nomination nomination) {
  AssumedPod& state = assumed_[pod.key()];
  state.node_was_held = state.node_was_held || (!nomination.node.empty() && !nomination.preempting);
  state.nomination = std::move(nomination);
}

void AssumeCache::note_evicted(const PodReference& victim) { assumed_[victim.key()].evicted = true; }

void AssumeCache::note_refused(const PodReference& pod, Duration cost) {
  ++assumed_[pod.key()].refusals;
  back_off(pod.key(), backoff_.refused(now_, nomination(pod).node.empty() ? Duration() : cost));
}

void AssumeCache::settle(const std::string& key, std::string_view failure) {
  const auto state = assumed_.find(key);
  if (state == assumed_.end() || !std::exchange(state->second.unsettled, false)) return;
  scheduler().finish_binding(engine_->pod(key), failure);
}

void AssumeCache::undo(const PodReference& pod) {
  const Cached* cached = find(pod);
  if (cached == nullptr || cached->pod().node) return;
  AssumedPod& state = assumed_[pod.key()];
  state.node.clear();
  state.annotations.clear();
  state.nomination = Nomination();
  feed(*engine_, pod_kind, pod.key(), *cached, cached->spec);
  if (!why_withheld(pod.key(), *cached).empty()) return;
  back_off(pod.key(), now_ + backoff(++state.errors, 1s, 10s) / 1ns);
  scheduler().wake(engine_->pod(pod.key()));
}

void AssumeCache::undo_eviction(const PodReference& victim) {
  const Cached* cached = find(victim);
  if (cached == nullptr) return;
  assumed_[victim.key()].evicted = false;
  feed(*engine_, pod_kind, victim.key(), *cached, cached->spec);
}

void AssumeCache::back_off(const std::string& key, Time until) {
  Time& not_before = assumed_[key].not_before;
  not_before = std::max(not_before, until);
  scheduler().back_off(engine_->pod(key), not_before);
}

void AssumeCache::changed(const model::Kind& kind, const std::string& key, const Cached& object, const Spec& before) {
  if (kind == pod_kind && object.pod().node) {
    settle(key, object.pod().node == assumed(key).node ? "" : "the pod was bound to another node");
    if (!assumed(key).evicted) assumed_.erase(key);
  }
  if (!engine_) return;
  const bool was_accepted = !engine_->rejects(kind, key);
  feed(*engine_, kind, key, object, object.spec);

  if (kind == pod_kind) {
    const auto* pod_before = std::get_if<model::PodSpec>(&before);
    const bool gated = is_gated(object.pod());
    const bool enters = pod_before == nullptr || (is_gated(*pod_before) && !gated);
    if (enters && engine_->has_to_place(object.pod())) enqueued_(gated);
  } else if (!engine_->rejects(kind, key)) {
    last_accepted_.erase({kind, key});
  } else if (was_accepted && std::holds_alternative<model::ObjectSpec>(before)) {
    last_accepted_[{kind, key}] = before;
  }
}

void AssumeCache::removed(const model::Kind& kind, const std::string& key, const Cached& object) {
  if (kind == node_kind) {
    for (const auto& [pod, state] : assumed_) {
      if (state.node == key) settle(pod, "the node was deleted");
    }
  }
  if (kind == pod_kind) {
    settle(key, "the pod was deleted");
    pending_pod_left_ = pending_pod_left_ || !object.pod().node;
    assumed_.erase(key);
    unreadable_.erase(key);
  } else {
    last_accepted_.erase({kind, key});
  }
  if (engine_) engine_->remove(kind, key, object.spec);
}

/// `spec` is the object's, in the pool of `target`.
void AssumeCache::feed(LiveEngine& target, const model::Kind& kind, const std::string& key, const Cached& object,
                       Spec spec) {
  if (auto* pod = std::get_if<model::PodSpec>(&spec)) {
    if (!why_withheld(key, object).empty()) {
      unreadable_.insert(key);
      // A pod that is being bound keeps the requests that it was placed with.
      if (assumed(key).node.empty()) target.remove(kind, key, spec);
      return;
    }
    if (!object.error.empty() && pod->body["requests"].size() > manifest::max_resources_of_pod) {
      keep_offered_requests(*pod, observed_.find(node_kind, pod->node.text()), *target.pool());
    }
    apply_assumptions(*pod, assumed(key), target);
    if (pod->node) pod->nominated = {};
  }
  target.put(kind, key, spec);
}

}  // namespace hoist::kube
