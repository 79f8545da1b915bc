#pragma once

#include <unordered_map>

#include "kube/api/bodies.hpp"
#include "kube/live/generation.hpp"
#include "kube/live/retry_rounds.hpp"

namespace hoist::kube {

/// What we have decided about a pod, and the API server may not show yet.
struct Claim {
  std::string node;  ///< where it is assumed to be
  Annotations annotations;
  std::optional<std::string> nominated;  ///< stands in for the API's, once the engine has had its say
  bool evicted = false;
  int refusals = 0;
  int errors = 0;
  Time not_before = 0;
};

/// The cluster as we believe it to be: the cache, with our claims laid over it. Keeps the engine told of that.
/// A claim lasts until the watch confirms it, so no list, watch or new generation can free room that we have given.
class Ledger final : ClusterCache::Observer {
 public:
  explicit Ledger(Client& client) : cache_(client, *this) {}

  ClusterCache& cache() { return cache_; }
  /// Null until the first `switch_to`.
  Generation* generation() { return generation_.get(); }
  engine::Scheduler& scheduler() { return generation_->scheduler(); }
  Time now() const { return now_; }
  /// Brings the engine's clock up to the wall's.
  void advance_clock();

  /// Replays everything into `next`, whose interest the cache must cover, and drops the generation before it.
  /// With `strict`, throws InputError and changes nothing if `next` rejects something that was accepted so far.
  void switch_to(std::unique_ptr<Generation> next, bool strict);
  /// What each plugin has done, in all generations.
  std::map<std::string, engine::PluginStats> plugin_stats();

  /// Null once that very pod is gone.
  const Cached* find(const PodReference& pod) const;
  PodReference reference(const engine::PodName& pod) const;
  /// Neither bound nor assumed.
  bool is_pending(const PodReference& pod) const;
  const Claim& claim(const std::string& key) const;

  /// These note what the engine has already done.
  void note_placed(const PodReference& pod, std::string node, Annotations annotations);
  void note_nominated(const PodReference& pod, std::string node);
  void note_evicted(const PodReference& victim);
  void note_refused(const PodReference& pod, Duration cost);

  /// Frees a pod's assumed or reserved room, and has it tried again after a while.
  void undo(const PodReference& pod);
  /// An eviction did not happen after all.
  void spare(const PodReference& victim);

 private:
  void changed(const model::Kind& kind, const std::string& key, const Cached& object) override;
  void removed(const model::Kind& kind, const std::string& key, const Cached& object) override;
  void tell(Generation& generation, const model::Kind& kind, const std::string& key, Spec spec) const;
  void hold_back(const std::string& key, Time until);

  std::unique_ptr<Generation> generation_;
  ClusterCache cache_;
  std::unordered_map<std::string, Claim> claims_;
  std::map<std::string, engine::PluginStats> retired_stats_;
  RetryRounds retries_;
  Time now_ = 0;
};

inline bool is_gated(const model::PodSpec& pod) { return !pod.body["spec"]["schedulingGates"].empty(); }
inline std::string scheduler_name(const model::PodSpec& pod) {
  return std::string(pod.body["spec"]["schedulerName"].text());
}

}  // namespace hoist::kube
