#include "engine/workers/worker.hpp"

#include "engine/batch/batch_cycle.hpp"
#include "engine/cycle/choice.hpp"
#include "engine/cycle/host_api.hpp"

namespace hoist::engine {

Worker::Worker(Environment& environment, std::span<const loader::Profile> profiles, bool is_main)
    : is_main_(is_main),
      view_(environment, host_api, is_main),
      profiles_(view_, profiles),
      runner_(view_, profiles_),
      phases_(runner_),
      explainer_(phases_),
      memberships_(view_, profiles_),
      committer_(runner_, memberships_),
      plan_(phases_) {}

bool Worker::schedule_one(Turn& turn) {
  const PodId pod = turn.next_pod();  // Order
  if (pod == no_pod) return false;
  const SubjectScope subject(view_.cluster().pod(pod).abi);
  Submitter submit_to = submitter(turn.shared());

  if (memberships_.of(pod)) {
    schedule_batch(turn, submit_to, pod);
    return true;
  }

  turn.give_up();  // other workers commit while this one filters and scores
  refusals_ = 0;
  for (Next next = Next::pre_filter; next != Next::stop;) {
    if (next == Next::pre_filter) {
      ++stats_.attempts;
      phases_.pre_filter(pod, attempt_);
    }
    Feasible feasible = phases_.filter(attempt_);
    if (attempt_.admitted() && attempt_.profile->has_choosers) choose(turn, submit_to, feasible);
    const NodeId best = phases_.score(attempt_, feasible);

    proposal_.start(attempt_);
    if (best != no_node) {
      proposal_.place(pod, best);
    } else {
      phases_.post_filter(attempt_, proposal_);
    }
    next = commit(submit_to, proposal_.has(HOIST_STEP_EVICT) ? turn.regain_in_order() : turn.regain());
  }

  if (submit_to.is_pending(pod)) {
    const bool renewed = !proposal_.empty() && !proposal_.has(HOIST_STEP_HOLD_QUOTA);
    if (!renewed && !attempt_.postponed) submit_to.clear_nominations({&pod, 1});
    submit_to.put_back(attempt_, !attempt_.postponed);
  }
  return true;
}

/// A batch is planned within the turn, on the true state of the cluster.
void Worker::schedule_batch(Turn& turn, Submitter& submitter, PodId pod) {
  turn.regain_in_order();
  if (!submitter.is_taken(pod)) return;  // another worker had an earlier pod of the same batch
  stats_.attempts += BatchCycle(plan_, memberships_, submitter, pod, *memberships_.of(pod)).run();
}

/// A pod whose nominated node is refused here loses that nomination, and all nodes are looked at.
void Worker::choose(Turn& turn, Submitter& submitter, Feasible& feasible) {
  const bool was_nominated = feasible.nominated_node != no_node;
  run_choosers(runner_, attempt_, feasible);
  if (!was_nominated || feasible.nominated_node != no_node || !attempt_.admitted()) return;
  turn.regain();
  if (!submitter.is_pending(attempt_.pod)) {
    attempt_.decision = HOIST_HOLD;  // another worker has placed the pod, so PostFilter must not run
    return;
  }
  submitter.clear_nominations({&attempt_.pod, 1});
  phases_.pre_filter(attempt_.pod, attempt_);
  feasible = phases_.filter(attempt_);
  run_choosers(runner_, attempt_, feasible);
}

BatchPreview Worker::preview_batch(Turn& turn, PodId pod, const Membership& batch) {
  Submitter submit_to = submitter(turn.shared());
  return BatchCycle(plan_, memberships_, submit_to, pod, batch).preview();
}

void Worker::restore_placeholders(Turn& turn, PodId running_pod) {
  const auto batch = memberships_.of(running_pod);
  if (!batch || !batch->is_urgent()) return;
  Submitter submit_to = submitter(turn.shared());
  BatchCycle(plan_, memberships_, submit_to, running_pod, *batch).restore_placeholders(running_pod);
}

/// Submits the proposal, unless it is out of date. `missed` is what other workers committed while it was being made.
///
/// The worker keeps the turn from here on, unless it must let earlier pods go first. Nobody can overtake a second
/// proposal, so a conflict between workers never leaves a pod pending.
Worker::Next Worker::commit(Submitter& submitter, uint32_t missed) {
  constexpr int most_refusals = 4;
  if (!submitter.is_pending(attempt_.pod)) return Next::stop;  // another pod's proposal has placed this pod
  if (proposal_.empty()) return (missed & attempt_.wakes_on) != 0 ? Next::pre_filter : Next::stop;
  // The committer checks that a pod still fits, but not that its victims or its hold are still needed.
  if (missed != 0 && (proposal_.steps.size() > 1 || !proposal_.has(HOIST_STEP_PLACE))) return Next::pre_filter;

  try {
    if (submitter.submit(proposal_)) return Next::stop;
    if (++refusals_ < most_refusals) {
      attempt_.was_vetoed = true;
      return missed != 0 ? Next::pre_filter : Next::filter;
    }
    attempt_.decision = HOIST_HOLD;
    attempt_.reason = "each of its proposals was refused at commit: " + submitter.refusal().reason;
    attempt_.wakes_on = Attempt::any_change;
  } catch (const PluginFailure& failure) {
    attempt_.fail(failure);
  }
  proposal_.clear();
  return Next::stop;
}

}  // namespace hoist::engine
