#pragma once

#include <span>
#include <vector>

#include "engine/batch/gang_planner.hpp"
#include "engine/batch/placeholders.hpp"
#include "engine/batch/preview.hpp"
#include "engine/commit/submitter.hpp"

namespace hoist::engine {

/// The scheduling cycle for a batch: a gang, or the constrained pods of an application. It takes the batch's pods from
/// the backlog, has the profile's Placement plugin plan them, submits the plan, and puts back the pods that are left.
///
/// The worker keeps its turn throughout. Planning takes long, and a plan would seldom survive other workers' commits.
class BatchCycle {
 public:
  /// `pod` is any member. `plan` is only lent, so that its memory is reused.
  BatchCycle(Plan& plan, Memberships& memberships, Submitter& submitter, PodId pod, const Membership& membership);

  /// Returns the number of attempts that it made.
  uint64_t run();
  /// Plans as `run` would, but takes no pod from the backlog and commits nothing.
  BatchPreview preview();
  /// Creates and nominates the placeholders that a batch lacks, if `owner`, a running pod, asks for any.
  void restore_placeholders(PodId owner);

 private:
  hoist_batch_terms ask_terms(std::vector<PodId>& pods);
  bool round();
  bool submit(const Proposal& proposal);
  void put_back(PodId pod, const PendingReason& reason, bool report = true);
  void put_back_all(const PendingReason& reason);

  // A batch that starts all or nothing.
  GangPlanner make_gang_planner(std::vector<PodId> pods, const hoist_batch_terms& terms, bool for_message);
  bool start_together(std::span<const PodId> pods, const hoist_batch_terms& terms);
  void leave_gang_pending(std::span<const PodId> pods, const GangPlanner::Decision& decision);

  // batch_cycle_each.cpp: a batch whose pods are committed one by one.
  void place_each(std::span<const PodId> pods);
  bool schedule_alone(Request& request, bool plan_left_it_out);
  bool algorithm_agrees(Request& request, const Proposal& proposal);

  Plan& plan_;
  Memberships& memberships_;
  Submitter& submitter_;
  Membership membership_;
  View& view_;
  const model::Cluster& cluster_;
  Trial& trial_;
  Planners planners_;
  Batch& batch_;
  Placeholders placeholders_;

  std::vector<PodId> pods_;   ///< yet to be placed or put back, by priority and arrival
  std::vector<PodId> awake_;  ///< the pods that were due for an attempt
  uint64_t attempts_ = 1;
};

}  // namespace hoist::engine
