#include "kube/live/assume_cache.hpp"

#include <hoist/abi/cluster.h>

#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

void apply_assumptions(model::PodSpec& pod, const AssumedPod& state, LiveEngine& target) {
  model::ValuePool& pool = *target.pool();
  if (state.evicted) pod.flags |= HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED;
  if (pod.node) return;
  if (state.nominated) pod.nominated = state.nominated->empty() ? Value() : pool.string(*state.nominated);
  if (state.node.empty()) return;
  pod.node = pool.string(state.node);
  const model::FieldSet* metadata = target.scheduler().interest().pod.below("metadata");
  const model::FieldSet* declared = metadata != nullptr ? metadata->below("annotations") : nullptr;
  for (const auto& [key, value] : state.annotations) {
    if (declared == nullptr || declared->below(key) == nullptr) continue;
    pod.body = pool.with(pod.body, {"metadata", "annotations", key}, pool.string(value));
  }
}

}  // namespace

void AssumeCache::advance_clock() {
  now_ = std::max<Time>(now_, std::chrono::system_clock::now().time_since_epoch() / 1ns);
  if (engine_) scheduler().advance_to(now_);
}

void AssumeCache::switch_to(std::unique_ptr<LiveEngine> next, bool strict) {
  SpecCopier copy(*next->pool());
  const auto replay = [&](const model::Kind& kind) {
    for (const auto& [key, object] : observed_.objects(kind)) feed(*next, kind, key, copy(object.spec));
  };
  next->scheduler().advance_to(now_);
  replay(node_kind);
  for (const auto& [kind, fields] : next->scheduler().interest().objects) replay(kind);
  replay(pod_kind);

  if (engine_) {
    for (const std::string& name : next->rejected()) {
      if (strict && !engine_->rejected().contains(name)) throw model::InputError("a plugin rejects " + name);
    }
    retired_stats_ = plugin_stats();
  }
  observed_.move_to(next->pool(), copy);
  engine_ = std::move(next);
  for (const auto& [key, state] : assumed_) {
    const PodId id = engine_->pod(key);
    if (id != no_pod && state.node.empty() && state.not_before > now_) scheduler().back_off(id, state.not_before);
  }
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

void AssumeCache::note_placed(const PodReference& pod, std::string node, Annotations annotations) {
  AssumedPod& state = assumed_[pod.key()];
  state.node = std::move(node);
  state.annotations = std::move(annotations);
  state.nominated = "";
}

void AssumeCache::note_nominated(const PodReference& pod, std::string node) {
  assumed_[pod.key()].nominated = std::move(node);
}

void AssumeCache::note_evicted(const PodReference& victim) { assumed_[victim.key()].evicted = true; }

void AssumeCache::note_refused(const PodReference& pod, Duration cost) {
  ++assumed_[pod.key()].refusals;
  back_off(pod.key(), retries_.refused(now_, cost));
}

void AssumeCache::undo(const PodReference& pod) {
  const Cached* cached = find(pod);
  if (cached == nullptr || cached->pod().node) return;
  AssumedPod& state = assumed_[pod.key()];
  state.node.clear();
  state.annotations.clear();
  state.nominated = "";
  feed(*engine_, pod_kind, pod.key(), cached->spec);
  back_off(pod.key(), now_ + backoff(++state.errors, 1s, 10s) / 1ns);
  scheduler().wake(engine_->pod(pod.key()));
}

void AssumeCache::undo_eviction(const PodReference& victim) {
  const Cached* cached = find(victim);
  if (cached == nullptr) return;
  assumed_[victim.key()].evicted = false;
  feed(*engine_, pod_kind, victim.key(), cached->spec);
}

void AssumeCache::back_off(const std::string& key, Time until) {
  Time& not_before = assumed_[key].not_before;
  not_before = std::max(not_before, until);
  scheduler().back_off(engine_->pod(key), not_before);
}

void AssumeCache::changed(const model::Kind& kind, const std::string& key, const Cached& object) {
  if (kind == pod_kind && object.pod().node && !assumed(key).evicted) assumed_.erase(key);
  if (engine_) feed(*engine_, kind, key, object.spec);
}

void AssumeCache::removed(const model::Kind& kind, const std::string& key, const Cached& object) {
  if (kind == pod_kind) assumed_.erase(key);
  if (engine_) engine_->remove(kind, key, object.spec);
}

void AssumeCache::feed(LiveEngine& target, const model::Kind& kind, const std::string& key, Spec spec) const {
  if (auto* pod = std::get_if<model::PodSpec>(&spec)) {
    apply_assumptions(*pod, assumed(key), target);
    if (pod->node) pod->nominated = {};
  }
  target.put(kind, key, spec);
}

}  // namespace hoist::kube
