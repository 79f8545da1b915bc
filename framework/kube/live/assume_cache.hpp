#pragma once

#include <unordered_map>

#include "kube/api/bodies.hpp"
#include "kube/live/held_pods.hpp"
#include "kube/live/live_engine.hpp"
#include "kube/live/shared_backoff.hpp"

namespace hoist::kube {

/// What hoist has decided about a pod, which the API server may not show yet.
struct AssumedPod {
  std::string node;  ///< the node that the pod is being bound to; empty if the pod is pending
  Annotations annotations;
  std::optional<Nomination> nomination;                      ///< overrides the pod's status
  std::shared_ptr<const std::vector<PodReference>> victims;  ///< of the last preemption for the pod or for its gang
  bool node_was_held = false;                                ///< some nomination so far merely held a node
  bool evicted = false;
  bool unsettled = false;             ///< plugins have seen the placement, and have yet to hear how its binding ended
  int refusals = 0;                   ///< attempts that found no node
  int errors = 0;                     ///< bindings, evictions and plugin calls that failed
  Time not_before = 0;                ///< the end of the pod's backoff
  std::optional<Instant> last_event;  ///< when FailedScheduling was last recorded
};

/// The objects that the API server has shown, with hoist's own decisions laid over them. The engine is fed this view.
///
/// A decision is assumed until the watch confirms it or the write is known to have failed. Suppose that pod A was
/// placed on a node and its Binding is in flight. A new list still shows A as pending, and so does a replay into a new
/// engine. Without the assumption, either would free A's resources, and the engine would give them to pod B.
class AssumeCache final : ClusterCache::Observer {
 public:
  /// `enqueued` is called for each pod that this scheduler has to place: when it appears, and when its gates are
  /// lifted.
  AssumeCache(Client& client, HeldPods& held, std::function<void(bool gated)> enqueued)
      : observed_(client, *this), held_(held), enqueued_(std::move(enqueued)) {}

  ClusterCache& observed() { return observed_; }
  /// Null until the first `switch_to`.
  LiveEngine* engine() { return engine_.get(); }
  engine::Scheduler& scheduler() { return engine_->scheduler(); }
  Time now() const { return now_; }
  /// Advances the engine's clock to the system's time.
  void advance_clock();

  /// Tells this engine and all later ones that the replica has begun to schedule.
  void lead();

  /// Replays the cluster into `next`, which then replaces the engine. The fields that `next` reads must be listed.
  /// With `strict`, throws InputError and changes nothing if `next` rejects something that was accepted so far. Such a
  /// switch is a reload, and gives the pods that are held back another chance.
  void switch_to(std::unique_ptr<LiveEngine> next, bool strict);
  /// What each plugin has done, summed over this engine and those before it.
  std::map<std::string, engine::PluginStats> plugin_stats();

  /// Null once the pod with this UID is gone.
  const Cached* find(const PodReference& pod) const;
  PodReference reference(const engine::PodName& pod) const;
  /// Neither bound nor assumed.
  bool is_pending(const PodReference& pod) const;
  const AssumedPod& assumed(const std::string& key) const;
  /// A pending pod's nomination: the assumed one, or else the one in its status.
  Nomination nomination(const PodReference& pod) const;
  /// Why the engine is not to see a pending pod: it cannot be read in full, or it is held back. Empty for other pods.
  std::string why_withheld(const std::string& key, const Cached& pod) const;
  /// This scheduler's pending pods that are withheld, and that the last call did not return.
  std::vector<PodReference> take_unreadable();
  /// Has `take_unreadable` return all such pods once more.
  void note_unreadable_again();
  /// True if a pending pod has been deleted since the last call.
  bool take_pending_pod_left() { return std::exchange(pending_pod_left_, false); }

  /// These record a decision that the engine has already applied to its own state.
  void note_placed(const PodReference& pod, std::string node, Annotations annotations);
  void note_nominated(const PodReference& pod, Nomination nomination);
  void note_victims(const PodReference& pod, std::shared_ptr<const std::vector<PodReference>> victims) {
    assumed_[pod.key()].victims = std::move(victims);
  }
  void note_evicted(const PodReference& victim);
  void note_refused(const PodReference& pod, Duration cost);
  void note_event(const PodReference& pod) { assumed_[pod.key()].last_event = Clock::now(); }

  /// Runs PostBind, or Unreserve if there is a `failure`, unless either has run for this placement.
  void settle(const std::string& key, std::string_view failure);
  /// Forgets a pod's assumed or nominated node, and has the pod tried again after a backoff.
  void undo(const PodReference& pod);
  /// Counts a victim as running again, because its eviction failed.
  void undo_eviction(const PodReference& victim);

 private:
  void changed(const model::Kind& kind, const std::string& key, const Cached& object, const Spec& before) override;
  void removed(const model::Kind& kind, const std::string& key, const Cached& object) override;
  void feed(LiveEngine& target, const model::Kind& kind, const std::string& key, const Cached& object, Spec spec);
  void restore_backoff(const std::string& key, const Cached& pod);
  void back_off(const std::string& key, Time until);

  std::unique_ptr<LiveEngine> engine_;
  ClusterCache observed_;
  HeldPods& held_;
  bool leading_ = false;
  std::function<void(bool gated)> enqueued_;
  std::unordered_map<std::string, AssumedPod> assumed_;
  std::set<std::string> unreadable_;
  /// For each object that a plugin rejects, the version before. A new engine gets that version first, so that a rebuild
  /// does not lose the last good queue tree.
  std::map<std::pair<model::Kind, std::string>, Spec> last_accepted_;
  std::map<std::string, engine::PluginStats> retired_stats_;
  SharedBackoff backoff_;
  bool pending_pod_left_ = false;
  Time now_ = 0;
};

}  // namespace hoist::kube
