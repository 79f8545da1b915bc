// The processor's part for a batch that starts all or nothing.
#include <algorithm>

#include "engine/batch/batch_cycle.hpp"
#include "engine/batch/planner_api.hpp"
#include "engine/batch/preemption.hpp"
#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

bool BatchCycle::start_together(std::span<const PodId> pods, const hoist_batch_terms& terms) {
  const bool time_passes = worker_.view().environment().options.mode != Mode::instant;
  placeholders_.reconcile({terms.placeholders, time_passes ? terms.placeholder_count : 0}, pods.front());
  batch_.placeholders_until = terms.placeholders_until;
  if (!batch_.placeholders.empty()) batches_.watch(batch_);
  std::vector<PodId> requests(pods.begin(), pods.end());
  requests.insert(requests.end(), placeholders_.wanted().begin(), placeholders_.wanted().end());

  const std::string name(membership_.name.text());
  Proposal proposal;
  Setback setback;
  for (uint32_t attempt = 1; plan_together(requests, terms, proposal, setback); ++attempt) {
    if (worker_.submit(proposal, ledger_)) {
      if (batches_.waiter == &batch_) batches_.waiter = nullptr;
      const auto waits = [this](const Request& request) {
        return request.placed() && !request.is_placeholder && cluster_.pod(request.pod).pending();
      };
      if (std::ranges::none_of(plan_.requests(), waits)) return true;
      put_back_all(
          {name + " starts when its victims have left.", Rejection::none, HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE});
      return false;
    }
    const Committer& committer = worker_.committer();
    const auto refused = std::ranges::find(plan_.requests(), committer.refused_pod(), &Request::pod);
    proposal.clear();
    if (attempt >= attempts_ || refused == plan_.requests().end()) {
      setback = {name + " cannot start: each of its plans was refused at commit: " + committer.refusal() + ".",
                 Rejection::could_not_schedule};
      break;
    }
    plan_.ban(refused->pod, refused->node);
  }

  if (!proposal.steps.empty() && worker_.submit(proposal, ledger_)) {
    if (setback.rejection != Rejection::none) {
      batches_.waiter = &batch_;
      batches_.waiter_seniority = seniority_;
      setback.message += " Room is held for it.";
    }
    setback.wakes_on |= HOIST_ON_POD_REMOVED;
  } else {
    release_room(pods);
    // The room that a batch was promised when its first pods started stays its own.
    if (batch_.placeholders.empty() || cluster_.pod(batch_.sponsor).pending()) {
      release_room(placeholders_.wanted());
      release_room(placeholders_.surplus());
    }
  }
  put_back_all(setback);
  return false;
}

bool BatchCycle::plan_together(std::span<const PodId> requests, const hoist_batch_terms& terms, Proposal& proposal,
                               Setback& setback) {
  const Trial::Guard guard(trial_);
  proposal.clear();
  std::vector<NodeId> inherited;
  lift_reservations(proposal, inherited);
  plan_.begin(requests, terms.least);
  const Plan::Point start = plan_.mark();

  const auto admitted = static_cast<size_t>(std::ranges::count_if(plan_.requests(), &Request::admitted));
  const bool within_limits = admitted >= plan_.shortfall();
  if (within_limits) {
    reclaim_room(std::move(inherited));
    const bool reclaimed = !plan_.order().empty();
    attempts_ = run_algorithm(algorithm_, plan_);
    if (plan_.shortfall() > 0 && reclaimed && plan_.kinds() > 1) {
      plan_.roll_back(start);
      run_algorithm(algorithm_, plan_);
    }
  }

  if (plan_.shortfall() > 0) {
    if (awaits_victims()) {
      setback = {std::string(membership_.name.text()) + " starts when its victims have left.", Rejection::none};
      proposal.clear();
      for (const Request& request : plan_.requests()) {
        if (request.former != no_node) proposal.add(HOIST_STEP_RESERVE, request.pod, request.former);
      }
      return false;
    }
    setback = diagnose_shortfall();
    const bool evicts =
        BatchPreemption(plan_, worker_.cycle(), worker_.memberships(), membership_).evict(start, proposal);
    if (!evicts) {
      const bool may_reserve =
          (terms.flags & HOIST_BATCH_MAY_RESERVE) != 0 && setback.rejection == Rejection::could_not_place;
      may_reserve&& find_room_to_await(start) ? plan_.add_claims(proposal, HOIST_STEP_RESERVE) : proposal.clear();
      return false;
    }
  }
  plan_.add_claims(proposal, HOIST_STEP_PLACE);
  return true;
}

/// The room of placeholders whose pods have come, and that of a waiter which this batch outranks, is this batch's.
void BatchCycle::lift_reservations(Proposal& proposal, std::vector<NodeId>& inherited) {
  const auto lift = [&](PodId pod) {
    const NodeId node = cluster_.pod(pod).nominated_node();
    if (node == no_node) return node;
    proposal.add(HOIST_STEP_UNRESERVE, pod, node);
    trial_.clear_nomination(pod);
    return node;
  };
  for (const PodId pod : placeholders_.surplus()) {
    if (const NodeId node = lift(pod); node != no_node) inherited.push_back(node);
  }
  if (batches_.waiter != nullptr && batches_.waiter->pending.empty()) batches_.waiter = nullptr;
  const Batch* waiter = batches_.waiter;
  if (waiter == nullptr || !outranks_waiter()) return;
  for (const PodId pod : waiter->pending) lift(pod);
  for (const Placeholder& placeholder : waiter->placeholders) lift(placeholder.pod);
}

bool BatchCycle::outranks_waiter() const {
  return batches_.waiter != nullptr && batches_.waiter != &batch_ && seniority_ < batches_.waiter_seniority;
}

/// A batch that has evicted keeps its room, and evicts no more, until those victims are gone.
bool BatchCycle::awaits_victims() {
  if (batches_.waiter == &batch_) return false;
  const auto is_victim = [this](PodId pod) { return (cluster_.pod(pod).abi.flags & HOIST_POD_PREEMPTED) != 0; };
  return std::ranges::any_of(plan_.requests(), [&](const Request& request) {
    return !request.placed() && request.former != no_node &&
           std::ranges::any_of(cluster_.pods_on(request.former), is_victim);
  });
}

bool BatchCycle::find_room_to_await(Plan::Point start) {
  const Options& options = worker_.view().environment().options;
  const std::pair state(cluster_.abi().nodes_version, plan_.requests().size());
  if (options.mode == Mode::instant || !options.post_filter || !may_wait() || batch_.hopeless_at == state) return false;
  BatchPreemption maker(plan_, worker_.cycle(), worker_.memberships(), membership_);
  if (maker.await_some() || maker.await_all(start, algorithm_)) return true;
  // Emptying the cluster is dear, so remember, unless room that others hold for now may have been the cause.
  if (!cluster_.has_nominations()) batch_.hopeless_at = state;
  return false;
}

BatchCycle::Setback BatchCycle::diagnose_shortfall() {
  const std::span requests = plan_.requests();
  const size_t needed = plan_.order().size() + plan_.shortfall();
  const auto admitted = static_cast<size_t>(std::ranges::count_if(requests, &Request::admitted));
  const bool planned = admitted >= needed;
  const Request& next = *std::ranges::find_if(
      requests, [&](const Request& request) { return plan_.needs(request) && (planned || !request.admitted()); });

  Setback setback{.wakes_on = plan_.wakes_on(), .failed = next.attempt->failed};
  std::string cause = failure_message(worker_.runner(), *next.attempt);
  if (next.admitted()) {
    const Nodes candidates = plan_.candidates(next);
    const bool any_passes = !candidates.empty();
    const bool has_node = plan_.best(next, candidates) != no_node;
    if (has_node) cause = "no node can take it without breaking the plan for the others.";
    setback.rejection = any_passes && !has_node ? Rejection::could_not_schedule : Rejection::could_not_place;
    setback.wakes_on |= plan_.wakes_on();
  } else if (!setback.failed && next.attempt->decision != HOIST_HOLD) {
    setback.rejection = Rejection::could_not_schedule;
  }
  setback.message =
      std::string(membership_.name.text()) +
      " cannot start: " + std::to_string(planned ? plan_.order().size() : admitted) + " of the " +
      std::to_string(needed) + " members that it needs would " + (planned ? "fit" : "be admitted") + ", but not " +
      (next.is_placeholder ? "one that is yet to be created" : name_of(cluster_, next.pod).text()) + ": " + cause;
  return setback;
}

}  // namespace hoist::engine
