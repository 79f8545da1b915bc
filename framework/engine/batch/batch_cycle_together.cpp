// The part of BatchCycle for a batch that starts all or nothing.
#include <algorithm>

#include "engine/batch/batch_cycle.hpp"
#include "engine/batch/planner_api.hpp"
#include "engine/batch/preemption.hpp"
#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

/// Returns true if the batch has started.
bool BatchCycle::start_together(std::span<const PodId> pods, const hoist_batch_terms& terms) {
  const bool time_passes = view_.environment().time_passes();
  placeholders_.reconcile({terms.placeholders, time_passes ? terms.placeholder_count : 0}, pods.front());
  batch_.placeholders_until = terms.placeholders_until;
  if (!batch_.placeholders.empty()) batches_.watch(batch_);
  std::vector<PodId> requests(pods.begin(), pods.end());
  requests.insert(requests.end(), placeholders_.wanted().begin(), placeholders_.wanted().end());

  Proposal proposal;
  PendingReason reason;
  for (uint32_t plans = 1; plan_together(requests, terms, plans == 1, proposal, reason); ++plans) {
    if (submit(proposal)) {
      if (batches_.nominated_batch == &batch_) batches_.nominated_batch = nullptr;
      const auto waits = [this](const Request& request) {
        return request.placed() && !request.is_placeholder && submitter_.is_pending(request.pod);
      };
      if (std::ranges::none_of(plan_.requests(), waits)) return true;
      put_back_all({name() + " starts when its victims have left.", Rejection::none,
                    HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE});
      return false;
    }
    proposal.clear();
    if (plans >= most_plans_) {
      reason = {name() + " cannot start: each of its plans was refused at commit: " + submitter_.refusal().reason + ".",
                Rejection::could_not_schedule};
      break;
    }
  }

  if (!proposal.empty() && submitter_.submit(proposal)) {
    if (reason.rejection != Rejection::none) {
      batches_.nominated_batch = &batch_;
      batches_.nominated_seniority = seniority_;
      reason.message += " Room is held for it.";
    }
    reason.wakes_on |= HOIST_ON_POD_REMOVED;
  } else {
    submitter_.clear_nominations(pods);
    // A batch whose first pods have started keeps the nodes that its placeholders were promised.
    if (batch_.placeholders.empty() || cluster_.pod(batch_.owner).pending()) {
      submitter_.clear_nominations(placeholders_.wanted());
      submitter_.clear_nominations(placeholders_.surplus());
    }
  }
  put_back_all(reason);
  return false;
}

/// Returns true with a `proposal` that starts the batch. Otherwise sets `reason`, and may leave a proposal that only
/// nominates the batch's pods.
bool BatchCycle::plan_together(std::span<const PodId> requests, const hoist_batch_terms& terms, bool is_first_plan,
                               Proposal& proposal, PendingReason& reason) {
  const Trial::Guard guard(trial_);
  proposal.clear();
  std::vector<NodeId> inherited;
  take_over_nominations(proposal, inherited);
  is_first_plan ? plan_.begin(requests, terms.least) : plan_.begin_again();
  const Plan::Mark start = plan_.mark();

  const auto admitted = static_cast<size_t>(std::ranges::count_if(plan_.requests(), &Request::admitted));
  const bool within_limits = admitted >= plan_.shortfall();
  if (within_limits) {
    place_on_nominated_nodes(std::move(inherited));
    const bool kept_nominations = !plan_.order().empty();
    most_plans_ = run_algorithm(algorithm_, plan_);
    if (plan_.shortfall() > 0 && kept_nominations && plan_.replica_groups() > 1) {
      plan_.roll_back(start);
      run_algorithm(algorithm_, plan_);
    }
  }

  if (plan_.shortfall() > 0) {
    if (awaits_victims()) {
      reason = {name() + " starts when its victims have left.", Rejection::none};
      proposal.clear();
      for (const Request& request : plan_.requests()) {
        if (request.nominated_node != no_node) proposal.nominate(request.pod, request.nominated_node);
      }
      return false;
    }
    reason = diagnose_shortfall();
    const bool evicts = BatchPreemption(plan_, memberships_, membership_).evict(start, proposal);
    if (!evicts) {
      const bool may_nominate =
          (terms.flags & HOIST_BATCH_MAY_RESERVE) != 0 && reason.rejection == Rejection::could_not_place;
      may_nominate&& find_nodes_to_nominate(start) ? plan_.add_steps(proposal, HOIST_STEP_RESERVE) : proposal.clear();
      return false;
    }
  }
  plan_.add_steps(proposal, HOIST_STEP_PLACE);
  return true;
}

/// Clears the nominations of the placeholders whose members have arrived, and those of a batch that this one outranks.
void BatchCycle::take_over_nominations(Proposal& proposal, std::vector<NodeId>& inherited) {
  const auto lift = [&](PodId pod) {
    const NodeId node = cluster_.pod(pod).nominated_node();
    if (node == no_node) return node;
    proposal.clear_nomination(pod, node);
    trial_.clear_nomination(pod);
    return node;
  };
  for (const PodId pod : placeholders_.surplus()) {
    if (const NodeId node = lift(pod); node != no_node) inherited.push_back(node);
  }
  if (batches_.nominated_batch != nullptr && batches_.nominated_batch->pending.empty())
    batches_.nominated_batch = nullptr;
  const Batch* nominated = batches_.nominated_batch;
  if (nominated == nullptr || !outranks_nominated_batch()) return;
  for (const PodId pod : nominated->pending) lift(pod);
  for (const Placeholder& placeholder : nominated->placeholders) lift(placeholder.pod);
}

bool BatchCycle::outranks_nominated_batch() const {
  return batches_.nominated_batch != nullptr && batches_.nominated_batch != &batch_ &&
         seniority_ < batches_.nominated_seniority;
}

/// A batch that has evicted pods keeps its nominations, and evicts no more pods, until its victims are gone.
bool BatchCycle::awaits_victims() {
  if (batches_.nominated_batch == &batch_) return false;
  const auto is_victim = [this](PodId pod) { return (cluster_.pod(pod).abi.flags & HOIST_POD_PREEMPTED) != 0; };
  return std::ranges::any_of(plan_.requests(), [&](const Request& request) {
    return !request.placed() && request.nominated_node != no_node &&
           std::ranges::any_of(cluster_.pods_on(request.nominated_node), is_victim);
  });
}

bool BatchCycle::find_nodes_to_nominate(Plan::Mark start) {
  const Options& options = view_.environment().options;
  const std::pair state(cluster_.abi().nodes_version, plan_.requests().size());
  const bool may_wait =
      batches_.nominated_batch == nullptr || batches_.nominated_batch == &batch_ || outranks_nominated_batch();
  if (options.mode == Mode::instant || !options.post_filter || !may_wait || batch_.hopeless_at == state) return false;
  BatchPreemption preemption(plan_, memberships_, membership_);
  if (preemption.await_some() || preemption.await_all(start, algorithm_)) return true;
  // Planning on an emptied cluster is slow, so the failure is remembered, unless a nomination may have caused it.
  if (!cluster_.has_nominations()) batch_.hopeless_at = state;
  return false;
}

BatchCycle::PendingReason BatchCycle::diagnose_shortfall() {
  const std::span requests = plan_.requests();
  const size_t needed = plan_.order().size() + plan_.shortfall();
  const auto admitted = static_cast<size_t>(std::ranges::count_if(requests, &Request::admitted));
  const bool planned = admitted >= needed;
  const Request& next = *std::ranges::find_if(
      requests, [&](const Request& request) { return plan_.needs(request) && (planned || !request.admitted()); });

  PendingReason reason{.wakes_on = plan_.wakes_on(), .failed = next.attempt->failed};
  std::string cause = failure_message(plan_.runner(), *next.attempt);
  if (next.admitted()) {
    const Nodes candidates = plan_.candidates(next);
    const bool any_passes = !candidates.empty();
    const bool has_node = plan_.best(next, candidates) != no_node;
    if (has_node) cause = "no node can take it without breaking the plan for the others.";
    reason.rejection = any_passes && !has_node ? Rejection::could_not_schedule : Rejection::could_not_place;
    reason.wakes_on |= plan_.wakes_on();
  } else if (!reason.failed && next.attempt->decision != HOIST_HOLD) {
    reason.rejection = Rejection::could_not_schedule;
  }
  reason.message =
      name() + " cannot start: " + std::to_string(planned ? plan_.order().size() : admitted) + " of the " +
      std::to_string(needed) + " members that it needs would " + (planned ? "fit" : "be admitted") + ", but not " +
      (next.is_placeholder ? "one that is yet to be created" : name_of(cluster_, next.pod).text()) + ": " + cause;
  return reason;
}

}  // namespace hoist::engine
