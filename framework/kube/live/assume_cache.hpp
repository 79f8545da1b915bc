#pragma once

#include <unordered_map>

#include "kube/api/bodies.hpp"
#include "kube/live/live_engine.hpp"
#include "kube/live/retry_rounds.hpp"

namespace hoist::kube {

/// What hoist has decided about a pod, which the API server may not show yet.
struct AssumedPod {
  std::string node;  ///< the node that the pod is being bound to; empty if the pod is pending
  Annotations annotations;
  std::optional<std::string> nominated;  ///< overrides status.nominatedNodeName; an empty string clears it
  bool evicted = false;
  int refusals = 0;     ///< attempts that found no node
  int errors = 0;       ///< bindings, evictions and plugin calls that failed
  Time not_before = 0;  ///< the end of the pod's backoff
};

/// The objects that the API server has shown, with hoist's own decisions laid over them. The engine is fed this view.
///
/// A decision is assumed until the watch confirms it or the write is known to have failed. Suppose that pod A was
/// placed on a node and its Binding is in flight. A new list still shows A as pending, and so does a replay into a new
/// engine. Without the assumption, either would free A's resources, and the engine would give them to pod B.
class AssumeCache final : ClusterCache::Observer {
 public:
  explicit AssumeCache(Client& client) : observed_(client, *this) {}

  ClusterCache& observed() { return observed_; }
  /// Null until the first `switch_to`.
  LiveEngine* engine() { return engine_.get(); }
  engine::Scheduler& scheduler() { return engine_->scheduler(); }
  Time now() const { return now_; }
  /// Advances the engine's clock to the system's time.
  void advance_clock();

  /// Replays the cluster into `next`, which then replaces the engine. The fields that `next` reads must be listed.
  /// With `strict`, throws InputError and changes nothing if `next` rejects something that was accepted so far.
  void switch_to(std::unique_ptr<LiveEngine> next, bool strict);
  /// What each plugin has done, summed over this engine and those before it.
  std::map<std::string, engine::PluginStats> plugin_stats();

  /// Null once the pod with this UID is gone.
  const Cached* find(const PodReference& pod) const;
  PodReference reference(const engine::PodName& pod) const;
  /// Neither bound nor assumed.
  bool is_pending(const PodReference& pod) const;
  const AssumedPod& assumed(const std::string& key) const;

  /// These record a decision that the engine has already applied to its own state.
  void note_placed(const PodReference& pod, std::string node, Annotations annotations);
  void note_nominated(const PodReference& pod, std::string node);
  void note_evicted(const PodReference& victim);
  void note_refused(const PodReference& pod, Duration cost);

  /// Forgets a pod's assumed or nominated node, and has the pod tried again after a backoff.
  void undo(const PodReference& pod);
  /// Counts a victim as running again, because its eviction failed.
  void undo_eviction(const PodReference& victim);

 private:
  void changed(const model::Kind& kind, const std::string& key, const Cached& object) override;
  void removed(const model::Kind& kind, const std::string& key, const Cached& object) override;
  void feed(LiveEngine& target, const model::Kind& kind, const std::string& key, Spec spec) const;
  void back_off(const std::string& key, Time until);

  std::unique_ptr<LiveEngine> engine_;
  ClusterCache observed_;
  std::unordered_map<std::string, AssumedPod> assumed_;
  std::map<std::string, engine::PluginStats> retired_stats_;
  RetryRounds retries_;
  Time now_ = 0;
};

inline bool is_gated(const model::PodSpec& pod) { return !pod.body["spec"]["schedulingGates"].empty(); }
inline std::string scheduler_name(const model::PodSpec& pod) {
  return std::string(pod.body["spec"]["schedulerName"].text());
}

}  // namespace hoist::kube
