#include "engine/batch/gang_planner.hpp"

#include <algorithm>
#include <unordered_set>

#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

void offer_nominated_nodes(Planners& planners, std::vector<NodeId> inherited) {
  const std::span requests = planners.plan().requests();
  for (Request& request : requests) {
    if (request.admitted() && request.nominated_node != no_node) planners.offer(request, request.nominated_node);
  }
  for (Request& request : requests) {
    if (inherited.empty()) return;
    if (request.placed() || !request.admitted()) continue;
    const auto taken =
        std::find_if(inherited.rbegin(), inherited.rend(), [&](NodeId node) { return planners.offer(request, node); });
    if (taken != inherited.rend()) inherited.erase(taken.base() - 1);
  }
}

GangPlanner::GangPlanner(Planners& planners, std::vector<PodId> requests, uint32_t least,
                         std::span<const PodId> surplus, bool for_message)
    : planners_(planners),
      plan_(planners.plan()),
      cluster_(plan_.runner().view().cluster()),
      requests_(std::move(requests)),
      least_(least),
      surplus_(surplus),
      for_message_(for_message) {}

GangPlanner::Decision GangPlanner::decide() {
  Trial& trial = plan_.runner().trial();
  const Trial::Guard guard(trial);
  Decision decision;
  std::vector<NodeId> inherited;
  for (const PodId placeholder : surplus_) {
    const NodeId node = cluster_.pod(placeholder).nominated_node();
    if (node == no_node) continue;
    decision.proposal.clear_nomination(placeholder, node);
    trial.clear_nomination(placeholder);
    inherited.push_back(node);
  }
  std::exchange(has_begun_, true) ? plan_.begin_again() : plan_.begin(requests_, least_);
  const Plan::Mark empty = plan_.mark();

  plan_as_it_is(std::move(inherited));
  decision.starts = plan_.shortfall() == 0;
  if (!decision.starts && awaits_victims()) {
    decision.reason = {planners_.batch().title() + " starts when its victims have left.", Rejection::none};
    decision.proposal.clear();
    for (const Request& request : plan_.requests()) {
      if (request.nominated_node != no_node) decision.proposal.nominate(request.pod, request.nominated_node);
    }
  } else if (!decision.starts) {
    decision.reason = diagnose_shortfall();
    plan_.roll_back(empty);
    post_filter(decision);
  }
  if (decision.starts) plan_.add_steps(decision.proposal);
  return decision;
}

/// Plans on the cluster as it is, without victims.
void GangPlanner::plan_as_it_is(std::vector<NodeId> inherited) {
  planners_.refusal.clear();
  if (plan_.admitted_requests().size() < plan_.shortfall()) return;
  const Plan::Mark empty = plan_.mark();
  offer_nominated_nodes(planners_, std::move(inherited));
  const bool kept_nominations = !plan_.order().empty();
  planners_.arrange(plan_.admitted_requests(), plan_.shortfall());
  // The members that kept their nodes may be in the way of members that differ, or tie the batch to a full rack.
  if (plan_.shortfall() > 0 && kept_nominations && (plan_.replica_groups() > 1 || !planners_.refusal.empty())) {
    plan_.roll_back(empty);
    planners_.refusal.clear();
    planners_.arrange(plan_.admitted_requests(), plan_.shortfall());
  }
}

/// A batch that has evicted pods keeps its nominations, and evicts no more pods, until its victims are gone.
bool GangPlanner::awaits_victims() const {
  const auto is_victim = [this](PodId pod) { return (cluster_.pod(pod).abi.flags & HOIST_POD_PREEMPTED) != 0; };
  return std::ranges::any_of(plan_.requests(), [&](const Request& request) {
    return request.nominated_node != no_node &&
           std::ranges::any_of(cluster_.pods_on(request.nominated_node), is_victim);
  });
}

/// Every placeholder, and the first `least` pods that evictions could help. Empty if there are too few of those.
Requests GangPlanner::needed_requests() const {
  Requests needed;
  uint32_t pods = 0;
  for (Request& request : plan_.requests()) {
    const bool usable = request.attempt->reaches_nodes();
    if (request.is_placeholder && !usable) return {};
    if (request.is_placeholder || (usable && pods++ < least_)) needed.push_back(&request);
  }
  return pods >= least_ ? needed : Requests();
}

void GangPlanner::post_filter(Decision& decision) {
  using Outcome = BatchPostFilter::Outcome;
  const Environment& environment = plan_.runner().view().environment();
  const Requests needed = needed_requests();
  if (needed.empty() || !environment.options.post_filter || cluster_.node_count() == 0) {
    return decision.proposal.clear();
  }

  BatchPostFilter plugins(planners_, needed, for_message_);
  Outcome outcome = plugins.preempt();
  if (outcome == Outcome::nothing && environment.time_passes() && std::ranges::all_of(needed, &Request::admitted)) {
    outcome = plugins.hold();
  }
  decision.reason.message += plugins.notes();
  decision.reason.wakes_on |= plan_.wakes_on();
  decision.starts = outcome == Outcome::start;
  if (outcome == Outcome::start) {
    decision.proposal.steps.insert(decision.proposal.steps.end(), plugins.steps().begin(), plugins.steps().end());
  } else if (outcome == Outcome::wait) {
    wait(plugins.steps(), decision.proposal);
  } else {
    decision.proposal.clear();
  }
}

/// Completes a proposal by which the batch waits. A pod that the steps do not nominate loses its nomination.
void GangPlanner::wait(const std::vector<hoist_step>& steps, Proposal& proposal) const {
  std::unordered_set<PodId> nominated;
  for (const hoist_step& step : steps) {
    if (step.action == HOIST_STEP_RESERVE) nominated.insert(PodId(step.pod));
  }
  if (nominated.empty()) proposal.clear();  // the surplus placeholders keep their nodes for now
  proposal.steps.insert(proposal.steps.end(), steps.begin(), steps.end());
  for (const Request& request : plan_.requests()) {
    if (nominated.contains(request.pod)) {
      proposal.attempts.push_back(request.attempt);
    } else if (request.nominated_node != no_node && !request.is_placeholder) {
      proposal.clear_nomination(request.pod, request.nominated_node);
    }
  }
}

PendingReason GangPlanner::diagnose_shortfall() {
  const std::span requests = plan_.requests();
  const size_t needed = plan_.order().size() + plan_.shortfall();
  const auto admitted = static_cast<size_t>(std::ranges::count_if(requests, &Request::admitted));
  const bool planned = admitted >= needed;
  const Request& next = *std::ranges::find_if(
      requests, [&](const Request& request) { return plan_.needs(request) && (planned || !request.admitted()); });

  PendingReason reason{.wakes_on = plan_.wakes_on(), .failed = next.attempt->failed};
  bool has_node = false;
  if (next.admitted()) {
    const Nodes candidates = plan_.candidates(next);
    const bool any_passes = !candidates.empty();
    has_node = plan_.best(next, candidates) != no_node;
    reason.rejection = any_passes && !has_node ? Rejection::could_not_schedule : Rejection::could_not_place;
    reason.wakes_on |= plan_.wakes_on();
  } else if (!reason.failed && next.attempt->decision != HOIST_HOLD) {
    reason.rejection = Rejection::could_not_schedule;
  }

  reason.message = planners_.batch().title() + " cannot start: ";
  if (!planners_.refusal.empty()) {
    reason.message += as_sentence(planners_.refusal);
    if (!has_node) reason.message += " " + failure_message(plan_.runner(), *next.attempt);
    return reason;
  }
  reason.message += std::to_string(planned ? plan_.order().size() : admitted) + " of the " + std::to_string(needed) +
                    " members that it needs would " + (planned ? "fit" : "be admitted") + ", but not " +
                    (next.is_placeholder ? "one that is yet to be created" : name_of(cluster_, next.pod).text()) + ": ";
  reason.message += has_node ? "no node can take it without breaking the plan for the others."
                             : failure_message(plan_.runner(), *next.attempt);
  return reason;
}

}  // namespace hoist::engine
