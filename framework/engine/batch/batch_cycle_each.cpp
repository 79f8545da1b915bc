// The part of BatchCycle for a batch whose pods are committed one by one.
#include <algorithm>

#include "engine/batch/batch_cycle.hpp"
#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

void BatchCycle::place_each(std::span<const PodId> pods) {
  std::map<PodId, PendingReason> refusals;
  Proposal proposal;
  bool any_refused = true;
  for (uint32_t plans = 0; any_refused && (plans == 0 || plans < planners_.most_plans); ++plans) {
    {
      const Trial::Guard guard(trial_);
      plans == 0 ? plan_.begin(pods, 0) : plan_.begin_again();
      planners_.refusal.clear();
      offer_nominated_nodes(planners_, {});
      planners_.arrange(plan_.admitted_requests(), 0);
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

  plan_.follow_trial();
  const bool any_placed = std::ranges::any_of(pods, [this](PodId pod) { return !submitter_.is_pending(pod); });
  bool plan_is_outdated = false;
  bool pre_filter_assumed_too_much = false;
  for (Request& request : plan_.requests()) {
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
      plan_is_outdated |= schedule_alone(request, was_admitted && !plan_is_outdated);
    }
    pre_filter_assumed_too_much |= was_admitted && submitter_.is_pending(request.pod);
  }
}

/// Gives a pod that the plan left out what any single pod gets: preemption, a nomination, and reasons node by node.
/// `plan_left_it_out` says that the algorithm has seen the pod on the cluster as it is now. Returns whether the pod was
/// placed.
bool BatchCycle::schedule_alone(Request& request, bool plan_left_it_out) {
  Attempt& attempt = *request.attempt;
  Phases& phases = plan_.phases();
  const PodId pod = attempt.pod;
  NodeId best = phases.score(attempt, phases.filter(attempt));
  attempt.was_vetoed = best != no_node && plan_.runner().veto(attempt, best);
  if (attempt.was_vetoed) best = phases.score(attempt, phases.filter(attempt));

  Proposal proposal;
  proposal.start(attempt);
  best != no_node ? proposal.place(pod, best) : phases.post_filter(attempt, proposal);
  const bool only_places = proposal.steps.size() == 1 && proposal.has(HOIST_STEP_PLACE);
  if ((only_places && plan_left_it_out) || !algorithm_agrees(request, proposal)) {
    const std::string message =
        !planners_.refusal.empty()
            ? membership_.title() + ": " + as_sentence(planners_.refusal)
            : "no node can take it without breaking the plan for the other pods of " + membership_.title() + ".";
    submitter_.clear_nominations({&pod, 1});
    put_back(pod, {message, Rejection::could_not_place, Attempt::any_change & ~HOIST_ON_POD_ADDED});
    return false;
  }
  const bool accepted = !proposal.empty() && submitter_.submit(proposal);
  if (!submitter_.is_pending(pod)) return true;

  if (!accepted || proposal.has(HOIST_STEP_HOLD_QUOTA)) submitter_.clear_nominations({&pod, 1});
  if (!attempt.failed && attempt.decision != HOIST_HOLD) {
    const bool refused = attempt.was_vetoed || attempt.refused_by != nullptr;
    attempt.rejection = refused ? Rejection::could_not_schedule : Rejection::could_not_place;
  }
  submitter_.put_back(attempt);
  return false;
}

/// If the proposal places the request, asks the planners whether they would choose that node, once the victims are
/// gone.
bool BatchCycle::algorithm_agrees(Request& request, const Proposal& proposal) {
  const auto placement = std::ranges::find_if(proposal.steps, [&](const hoist_step& step) {
    return step.action == HOIST_STEP_PLACE && PodId(step.pod) == request.pod && cluster_.has(NodeId(step.node));
  });
  if (placement == proposal.steps.end()) return true;

  const Trial::Guard guard(trial_);
  for (const hoist_step& step : proposal.steps) {
    if (!is_release(step) || !cluster_.has(PodId(step.pod))) continue;  // the committer refuses what is out of date
    const model::Pod& other = cluster_.pod(PodId(step.pod));
    if (step.action == HOIST_STEP_EVICT && other.node() != no_node) trial_.remove(PodId(step.pod));
    if (step.action == HOIST_STEP_UNRESERVE && other.nominated_node() != no_node)
      trial_.clear_nomination(PodId(step.pod));
  }
  NodeSet node;
  node.add(NodeId(placement->node));
  const Plan::Confinement confinement(plan_, node);
  const Plan::Mark before = plan_.mark();
  planners_.arrange({&request}, 1);
  const bool agrees = request.node == NodeId(placement->node);
  plan_.roll_back(before);
  return agrees;
}

}  // namespace hoist::engine
