// The part of BatchCycle for a batch whose pods are committed one by one.
#include <algorithm>

#include "engine/batch/batch_cycle.hpp"
#include "engine/batch/planner_api.hpp"

namespace hoist::engine {

void BatchCycle::place_each(std::span<const PodId> pods) {
  std::map<PodId, PendingReason> refusals;
  Proposal proposal;
  bool any_refused = true;
  for (uint32_t plans = 0; any_refused && (plans == 0 || plans < most_plans_); ++plans) {
    {
      const Trial::Guard guard(trial_);
      plans == 0 ? plan_.begin(pods, 0) : plan_.begin_again();
      place_on_nominated_nodes({});
      most_plans_ = run_algorithm(algorithm_, plan_);
    }
    any_refused = false;
    // The last plan decides which rejection a pod gets.
    for (auto& [pod, reason] : refusals) reason.rejection = Rejection::could_not_place;
    for (const uint32_t number : plan_.order()) {
      const Request& request = plan_.requests()[number];
      proposal.start(*request.attempt);
      proposal.place(request.pod, request.node);
      if (submit(proposal)) continue;
      any_refused = true;
      refusals[request.pod] = {
          "each node that was planned for it was refused at commit: " + submitter_.refusal().reason + ".",
          Rejection::could_not_schedule};
    }
  }

  const PendingReason unplanned{"no node can take it without breaking the plan for the other pods of " + name() + ".",
                                Rejection::could_not_place, Attempt::any_change & ~HOIST_ON_POD_ADDED};
  const bool any_placed = std::ranges::any_of(pods, [this](PodId pod) { return !submitter_.is_pending(pod); });
  bool plan_is_outdated = false;
  bool pre_filter_assumed_too_much = false;
  for (const Request& request : plan_.requests()) {
    if (!submitter_.is_taken(request.pod)) continue;
    const bool was_admitted = request.admitted();
    if (const auto refusal = refusals.find(request.pod); refusal != refusals.end()) {
      submitter_.clear_nominations({&request.pod, 1});
      put_back(request.pod, refusal->second);
    } else {
      // PreFilter took the earlier pods for placed. If one of them was not, or has evicted other pods, then a pod that
      // its quota refused may fit now, and gets a new attempt.
      if (!was_admitted && (pre_filter_assumed_too_much || plan_is_outdated)) {
        ++attempts_;
        plan_.phases().pre_filter(request.pod, *request.attempt);
      } else if (any_placed || plan_is_outdated) {
        request.attempt->forget_idle();
      }
      plan_is_outdated |= schedule_alone(*request.attempt, was_admitted && !plan_is_outdated ? &unplanned : nullptr);
    }
    pre_filter_assumed_too_much |= was_admitted && submitter_.is_pending(request.pod);
  }
}

/// Gives a pod that the plan left out what any single pod gets: preemption, a nomination, and reasons node by node.
/// If the pod has a feasible node all the same, the pod is put back with the reason `unplanned`, unless that is null.
/// Returns whether the pod was placed.
bool BatchCycle::schedule_alone(Attempt& attempt, const PendingReason* unplanned) {
  Phases& phases = plan_.phases();
  const PodId pod = attempt.pod;
  NodeId best = phases.score(attempt, phases.filter(attempt));
  attempt.was_vetoed = best != no_node && plan_.runner().veto(attempt, best);
  if (attempt.was_vetoed) best = phases.score(attempt, phases.filter(attempt));

  Proposal proposal;
  proposal.start(attempt);
  best != no_node ? proposal.place(pod, best) : phases.post_filter(attempt, proposal);
  if (proposal.steps.size() == 1 && proposal.has(HOIST_STEP_PLACE) && unplanned != nullptr) {
    submitter_.clear_nominations({&pod, 1});
    put_back(pod, *unplanned);
    return false;
  }
  const bool accepted = !proposal.empty() && submitter_.submit(proposal);
  if (!submitter_.is_pending(pod)) return true;

  if (!accepted) submitter_.clear_nominations({&pod, 1});
  if (!attempt.failed && attempt.decision != HOIST_HOLD) {
    const bool refused = attempt.was_vetoed || attempt.refused_by != nullptr;
    attempt.rejection = refused ? Rejection::could_not_schedule : Rejection::could_not_place;
  }
  submitter_.put_back(attempt);
  return false;
}

}  // namespace hoist::engine
