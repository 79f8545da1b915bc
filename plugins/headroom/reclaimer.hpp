#pragma once

#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>
#include <set>

#include "lendable_room.hpp"
#include "queue_victims.hpp"

namespace hoist::headroom {

/// Preemption on behalf of queues. A queue below its guarantee takes resources back from other queues, and a pod whose
/// queue is at its max evicts pods of lower priority from that queue. The SDK's search finds the victims.
class Reclaimer {
 public:
  Reclaimer(Setup& setup, const ResourceNames& names);

  void on_object(const ObjectEvent& object);
  void on_pod(const PodEvent& event, const Shape& shape);
  /// Call this for any other lasting change to the cluster.
  void forget_failures() { failures_.clear(); }
  void forget_tree() { lendable_.forget(); }

  /// For a pod that a quota refuses: whether `post_filter` could find victims that lift the refusal.
  static bool may_lift(PodState pod, const Shape& shape, const Shortfall& shortfall);
  /// Call it only for an applicant that is assigned to a queue.
  void post_filter(const Applicant& applicant, Trial trial, Proposal& proposal);
  /// True while a search runs. The search keeps count of the quotas itself, so Commit must then ignore them.
  bool waives_headroom() const { return waives_headroom_; }

 private:
  /// An applicant's last failed search.
  struct Pause {
    uint64_t arrival = 0;
    Time since = 0;
  };

  bool awaits_victims(const Applicant& applicant, Proposal& proposal) const;
  bool reclaim(const Applicant& applicant, const Entitlement& entitlement, Trial trial, Proposal& proposal);
  Time earliest_search(const Applicant& applicant) const;
  bool search(const Applicant& applicant, Trial trial, const Entitlement* entitlement, bool by_priority,
              Proposal& proposal);
  NodeSet nodes_within_reach(const Applicant& applicant, Trial trial, const Entitlement* entitlement);
  std::vector<std::pair<PodId, NodeId>> displace_nominations(QueueVictims& policy, Trial trial) const;

  Cluster cluster_;
  VictimFacts facts_;
  LendableRoom lendable_;
  std::vector<Pause> pauses_;        ///< by pod
  std::set<PodId> without_victims_;  ///< pods that are under their guarantee, but found no victims
  /// The searches for single pods that failed on the cluster as it is now: a shape, a priority, a Trial::memo_key, and
  /// whether the search reclaimed and evicted by priority.
  std::set<std::tuple<const Shape*, int32_t, uint64_t, bool, bool>> failures_;
  bool waives_headroom_ = false;
};

}  // namespace hoist::headroom
