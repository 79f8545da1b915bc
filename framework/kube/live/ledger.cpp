#include "kube/live/ledger.hpp"

#include <hoist/abi/cluster.h>

#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

void lay_over(model::PodSpec& pod, const Claim& claim, Generation& generation) {
  model::ValuePool& pool = *generation.pool();
  if (claim.evicted) pod.flags |= HOIST_POD_TERMINATING | HOIST_POD_PREEMPTED;
  if (pod.node) return;
  if (claim.nominated) pod.nominated = claim.nominated->empty() ? Value() : pool.string(*claim.nominated);
  if (claim.node.empty()) return;
  pod.node = pool.string(claim.node);
  const model::FieldSet* metadata = generation.scheduler().interest().pod.below("metadata");
  const model::FieldSet* declared = metadata != nullptr ? metadata->below("annotations") : nullptr;
  for (const auto& [key, value] : claim.annotations) {
    if (declared == nullptr || declared->below(key) == nullptr) continue;
    pod.body = pool.with(pod.body, {"metadata", "annotations", key}, pool.string(value));
  }
}

}  // namespace

void Ledger::advance_clock() {
  now_ = std::max<Time>(now_, std::chrono::system_clock::now().time_since_epoch() / 1ns);
  if (generation_) scheduler().advance_to(now_);
}

void Ledger::switch_to(std::unique_ptr<Generation> next, bool strict) {
  SpecCopier copy(*next->pool());
  const auto replay = [&](const model::Kind& kind) {
    for (const auto& [key, object] : cache_.objects(kind)) tell(*next, kind, key, copy(object.spec));
  };
  next->scheduler().advance_to(now_);
  replay(node_kind);
  for (const auto& [kind, fields] : next->scheduler().interest().objects) replay(kind);
  replay(pod_kind);

  if (generation_) {
    for (const std::string& name : next->rejected()) {
      if (strict && !generation_->rejected().contains(name)) throw model::InputError("a plugin rejects " + name);
    }
    retired_stats_ = plugin_stats();
  }
  cache_.move_to(next->pool(), copy);
  generation_ = std::move(next);
  for (const auto& [key, claim] : claims_) {
    const PodId id = generation_->pod(key);
    if (id != no_pod && claim.node.empty() && claim.not_before > now_) scheduler().back_off(id, claim.not_before);
  }
}

std::map<std::string, engine::PluginStats> Ledger::plugin_stats() {
  std::map<std::string, engine::PluginStats> totals;
  for (engine::PluginStats& stats : scheduler().stats().plugins) {
    const engine::PluginStats& before = retired_stats_[stats.name];
    stats.pre_filter_calls += before.pre_filter_calls;
    stats.filter_calls += before.filter_calls;
    stats.score_calls += before.score_calls;
    stats.seconds += before.seconds;
    totals[stats.name] = stats;
  }
  return totals;
}

const Cached* Ledger::find(const PodReference& pod) const {
  const Cached* cached = cache_.find(pod_kind, pod.key());
  return cached != nullptr && cached->uid == pod.uid ? cached : nullptr;
}

PodReference Ledger::reference(const engine::PodName& pod) const {
  return {std::string(pod.space.text()), std::string(pod.name.text()), cache_.objects(pod_kind).at(pod.text()).uid};
}

bool Ledger::is_pending(const PodReference& pod) const {
  const Cached* cached = find(pod);
  return cached != nullptr && !cached->pod().node && claim(pod.key()).node.empty();
}

const Claim& Ledger::claim(const std::string& key) const {
  static const Claim none;
  const auto at = claims_.find(key);
  return at != claims_.end() ? at->second : none;
}

void Ledger::note_placed(const PodReference& pod, std::string node, Annotations annotations) {
  Claim& claim = claims_[pod.key()];
  claim.node = std::move(node);
  claim.annotations = std::move(annotations);
  claim.nominated = "";
}

void Ledger::note_nominated(const PodReference& pod, std::string node) {
  claims_[pod.key()].nominated = std::move(node);
}

void Ledger::note_evicted(const PodReference& victim) { claims_[victim.key()].evicted = true; }

void Ledger::note_refused(const PodReference& pod, Duration cost) {
  ++claims_[pod.key()].refusals;
  hold_back(pod.key(), retries_.refused(now_, cost));
}

void Ledger::undo(const PodReference& pod) {
  const Cached* cached = find(pod);
  if (cached == nullptr || cached->pod().node) return;
  Claim& claim = claims_[pod.key()];
  claim.node.clear();
  claim.annotations.clear();
  claim.nominated = "";
  tell(*generation_, pod_kind, pod.key(), cached->spec);
  hold_back(pod.key(), now_ + backoff(++claim.errors, 1s, 10s) / 1ns);
  scheduler().wake(generation_->pod(pod.key()));
}

void Ledger::spare(const PodReference& victim) {
  const Cached* cached = find(victim);
  if (cached == nullptr) return;
  claims_[victim.key()].evicted = false;
  tell(*generation_, pod_kind, victim.key(), cached->spec);
}

void Ledger::hold_back(const std::string& key, Time until) {
  Time& not_before = claims_[key].not_before;
  not_before = std::max(not_before, until);
  scheduler().back_off(generation_->pod(key), not_before);
}

void Ledger::changed(const model::Kind& kind, const std::string& key, const Cached& object) {
  if (kind == pod_kind && object.pod().node && !claim(key).evicted) claims_.erase(key);
  if (generation_) tell(*generation_, kind, key, object.spec);
}

void Ledger::removed(const model::Kind& kind, const std::string& key, const Cached& object) {
  if (kind == pod_kind) claims_.erase(key);
  if (generation_) generation_->remove(kind, key, object.spec);
}

void Ledger::tell(Generation& generation, const model::Kind& kind, const std::string& key, Spec spec) const {
  if (auto* pod = std::get_if<model::PodSpec>(&spec)) {
    lay_over(*pod, claim(key), generation);
    if (pod->node) pod->nominated = {};
  }
  generation.put(kind, key, spec);
}

}  // namespace hoist::kube
