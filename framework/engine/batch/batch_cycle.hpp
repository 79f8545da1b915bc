#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/batch/placeholders.hpp"
#include "engine/batch/plan.hpp"
#include "engine/commit/submitter.hpp"

namespace hoist::engine {

/// The scheduling cycle for a batch: a gang, or the constrained pods of an application. It takes the batch's pods from
/// the backlog, has the profile's Placement plugin plan them, submits the plan, and puts back the pods that are left.
///
/// The worker keeps its turn throughout. Planning takes long, and a plan would seldom survive other workers' commits.
class BatchCycle {
 public:
  /// `pod` is the member that the backlog handed out. `plan` is only lent, so that its memory is reused.
  BatchCycle(Plan& plan, Memberships& memberships, Submitter& submitter, PodId pod, const Membership& membership);

  /// Returns the number of attempts that it made.
  uint64_t run();

 private:
  /// Why pods of the batch stay pending.
  struct PendingReason {
    std::string message;
    Rejection rejection = Rejection::none;
    uint32_t wakes_on = Attempt::any_change;
    bool failed = false;
  };

  bool round();
  bool submit(const Proposal& proposal);
  void put_back(PodId pod, const PendingReason& reason, bool report = true);
  void put_back_all(const PendingReason& reason);
  void place_on_nominated_nodes(std::vector<NodeId> inherited);
  std::string name() const { return std::string(membership_.name.text()); }

  // batch_cycle_each.cpp: a batch whose pods are committed one by one.
  void place_each(std::span<const PodId> pods);
  bool schedule_alone(Attempt& attempt, const PendingReason* unplanned);

  // batch_cycle_together.cpp: a batch that starts all or nothing.
  bool start_together(std::span<const PodId> pods, const hoist_batch_terms& terms);
  bool plan_together(std::span<const PodId> requests, const hoist_batch_terms& terms, bool is_first_plan,
                     Proposal& proposal, PendingReason& reason);
  void take_over_nominations(Proposal& proposal, std::vector<NodeId>& inherited);
  PendingReason diagnose_shortfall();
  bool awaits_victims();
  bool outranks_nominated_batch() const;
  bool find_nodes_to_nominate(Plan::Mark start);

  Plan& plan_;
  Memberships& memberships_;
  Submitter& submitter_;
  Membership membership_;
  View& view_;
  const model::Cluster& cluster_;
  Trial& trial_;
  Instance& algorithm_;
  Batches& batches_;
  Batch& batch_;
  Placeholders placeholders_;

  std::vector<PodId> pods_;   ///< yet to be placed or put back, by priority and arrival
  std::vector<PodId> awake_;  ///< the pods that were due for an attempt
  Seniority seniority_;
  uint32_t most_plans_;  ///< how often the algorithm may plan before a refusal at commit is final
  uint64_t attempts_ = 1;
};

}  // namespace hoist::engine
