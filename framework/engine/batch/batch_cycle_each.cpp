// The processor's part for a batch whose pods are committed one by one.
#include <algorithm>

#include "engine/batch/batch_cycle.hpp"
#include "engine/batch/planner_api.hpp"

namespace hoist::engine {

void BatchCycle::place_each(std::vector<PodId> pods) {
  std::map<PodId, Setback> refusals;
  Proposal proposal;
  bool refused = true;
  for (uint32_t attempt = 0; refused && !pods.empty() && (attempt == 0 || attempt < attempts_); ++attempt) {
    {
      const Trial::Guard guard(trial_);
      plan_.begin(pods, 0);
      reclaim_room({});
      attempts_ = run_algorithm(algorithm_, plan_);
    }
    refused = false;
    // The last attempt decides which kind of rejection it is.
    for (auto& [pod, setback] : refusals) setback.rejection = Rejection::could_not_place;
    for (const uint32_t number : plan_.order()) {
      const Request& request = plan_.requests()[number];
      proposal.clear();
      proposal.add(HOIST_STEP_PLACE, request.pod, request.node);
      proposal.attempts.push_back(request.attempt);
      if (worker_.submit(proposal, ledger_)) continue;
      refused = true;
      refusals[request.pod] = {
          "each node that was planned for it was refused at commit: " + worker_.committer().refusal() + ".",
          Rejection::could_not_schedule};
      plan_.ban(request.pod, request.node);
    }
    std::erase_if(pods, [this](PodId pod) { return !ledger_.backlog.has(pod); });
  }

  const std::string name(membership_.name.text());
  const Setback unplanned{"no node can take it without breaking the plan for the other pods of " + name + ".",
                          Rejection::could_not_place, Attempt::any_change & ~HOIST_ON_POD_ADDED};
  bool plan_is_outdated = false;
  for (const Request& request : plan_.requests()) {
    if (!ledger_.backlog.is_taken(request.pod)) continue;
    if (const auto refusal = refusals.find(request.pod); refusal != refusals.end()) {
      release_room({&request.pod, 1});
      put_back(request.pod, refusal->second);
    } else if (attempt_alone(request.pod, request.admitted() && !plan_is_outdated ? &unplanned : nullptr)) {
      plan_is_outdated = true;
    }
  }
}

/// What is left of a batch gets what any pod gets: preemption, a reservation, and reasons node by node.
bool BatchCycle::attempt_alone(PodId pod, const Setback* unplanned) {
  Phases& cycle = worker_.cycle();
  Proposal proposal;
  const auto only_places = [&] { return proposal.steps.size() == 1 && proposal.has(HOIST_STEP_PLACE); };
  cycle.propose(pod, scratch_, proposal);
  const bool vetoed = only_places() && worker_.runner().veto(scratch_, proposal.steps.front());
  if (vetoed) cycle.propose_again(scratch_, proposal);

  if (only_places() && unplanned != nullptr) {
    release_room({&pod, 1});
    put_back(pod, *unplanned);
    return false;
  }
  const bool accepted = !proposal.steps.empty() && worker_.submit(proposal, ledger_);
  if (!ledger_.backlog.has(pod)) return true;
  if (!accepted) release_room({&pod, 1});

  if (cluster_.pod(pod).nominated_node() != no_node) scratch_.wakes_on |= HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE;
  scratch_.rejection =
      vetoed || scratch_.refused_by != nullptr ? Rejection::could_not_schedule : Rejection::could_not_place;
  if (scratch_.failed || scratch_.decision == HOIST_HOLD) scratch_.rejection = Rejection::none;
  ledger_.backlog.take_wake_requests(worker_.view());
  ledger_.backlog.put_back(scratch_);
  ledger_.listener.refused(name_of(cluster_, pod));
  return false;
}

}  // namespace hoist::engine
