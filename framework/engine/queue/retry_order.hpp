#pragma once

#include <hoist/abi/cluster.h>

#include <hoist/ids.hpp>
#include <set>
#include <vector>

namespace hoist::engine {

/// Keeps pods that fit nowhere from starving the others on a live cluster. It decides which ready pods the Order plugin
/// may hand out, by two rules:
///
///  1. Within a priority, a pod that has not been tried goes before a retry.
///  2. Retries go in rounds, and a pod gets one attempt in a round.
///
/// Suppose that 6,000 pods fit nowhere, that trying them all takes 20 s, and that a deletion wakes them every second.
/// The Order plugin alone would hand out the oldest 300 again and again. Rule 1 lets a new pod past them, and rule 2
/// lets the youngest of the 6,000 have its turn. So that an urgent pod need not sit out a long round, every other retry
/// may go to a pod that has had its turn, if that pod outranks all that are left in the round.
class RetryOrder {
 public:
  struct Key {
    explicit Key(const hoist_pod& pod)
        : priority(pod.priority), created(pod.created), arrival(pod.arrival), id(PodId(pod.id)) {}
    auto operator<=>(const Key&) const = default;

    int32_t priority;
    Time created;
    uint64_t arrival;
    PodId id;
  };

  /// The caller notes this when a pod has an attempt, and passes it to `add_retry`. It is never 0.
  uint64_t round() const { return round_; }

  /// The caller gives an untried pod to the Order plugin at once, and a retry when `release` returns it.
  void add_untried(const Key& pod) { untried_.insert(pod); }
  void add_retry(const Key& pod, uint64_t last_round) { (last_round < round_ ? due_ : next_round_).insert(pod); }
  /// The pod is no longer ready: it is being tried, or it is gone.
  void remove(const Key& pod);

  bool has_untried() const { return !untried_.empty(); }
  PodId newest_untried() const { return untried_.rbegin()->id; }

  /// The retries that the Order plugin may have now.
  std::vector<PodId> release();
  /// Asks about a pod that the Order plugin has handed out. If it is a retry that must wait after all, this returns
  /// false, and a later `release` returns the pod again.
  bool may_try(const Key& pod, bool retries_allowed);

 private:
  using Pods = std::set<Key>;

  bool outranks_untried(const Key& pod) const { return untried_.empty() || pod.priority > untried_.rbegin()->priority; }
  void end_round_if_done();
  void let_urgent_pod_in();

  Pods untried_;
  Pods due_;         ///< retries of this round that the Order plugin does not have
  Pods released_;    ///< retries of this round that the Order plugin has
  Pods next_round_;  ///< retries that have had their attempt in this round
  uint64_t round_ = 1;
  PodId let_in_ = no_pod;  ///< the last pod to get a further attempt, until another retry has had its turn
};

}  // namespace hoist::engine
