#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/batch/placeholders.hpp"
#include "engine/batch/plan.hpp"
#include "engine/workers/worker.hpp"

namespace hoist::engine {

/// The placement processor: one attempt of one batch. It takes the batch's pods from the backlog, has the profile's
/// algorithm plan them, commits the plan, and puts back what is left with the reason.
///
/// It runs in its worker's turn, on the true state. Plans are long, and would seldom outlive other workers' commits.
class BatchCycle {
 public:
  /// `pod` is the one that was taken.
  BatchCycle(Worker& worker, const Ledger& ledger, PodId pod, const Membership& membership);

  void run();

 private:
  /// Why pods stay pending.
  struct Setback {
    std::string message;
    Rejection rejection = Rejection::none;
    uint32_t wakes_on = Attempt::any_change;
    bool failed = false;
  };

  /// Returns whether the pods that are left deserve a further round.
  bool round();
  void put_back(PodId pod, const Setback& setback, bool tell = true);
  void put_back_all(const Setback& setback);
  void release_room(std::span<const PodId> pods);
  /// Places the requests that fit where room was held for them, or else on one of `inherited`.
  void reclaim_room(std::vector<NodeId> inherited);

  // processor_each.cpp: a batch whose pods do not depend on each other's success.
  void place_each(std::vector<PodId> pods);
  /// `unplanned` is the setback of a pod that the algorithm left out though it has a node, or null if it may take one.
  /// Returns whether it placed the pod.
  bool attempt_alone(PodId pod, const Setback* unplanned);

  // processor_together.cpp
  bool start_together(std::span<const PodId> pods, const hoist_batch_terms& terms);
  /// Fills `proposal` and returns true, or says why not. It may then leave a proposal that holds room.
  bool plan_together(std::span<const PodId> requests, const hoist_batch_terms& terms, Proposal& proposal,
                     Setback& setback);
  void lift_reservations(Proposal& proposal, std::vector<NodeId>& inherited);
  Setback diagnose_shortfall();
  bool awaits_victims();
  bool may_wait() const { return batches_.waiter == nullptr || batches_.waiter == &batch_ || outranks_waiter(); }
  bool outranks_waiter() const;
  bool find_room_to_await(Plan::Point start);

  Worker& worker_;
  const Ledger& ledger_;
  Membership membership_;
  const model::Cluster& cluster_;
  Trial& trial_;
  Plan& plan_;
  Instance& algorithm_;
  Batches& batches_;
  Batch& batch_;
  Placeholders placeholders_;

  std::vector<PodId> pods_;   ///< yet to be placed or put back, by priority and arrival
  std::vector<PodId> awake_;  ///< those that were due for an attempt
  Seniority seniority_;
  uint32_t attempts_ = 0;  ///< that the algorithm allows
  Attempt scratch_;
};

}  // namespace hoist::engine
