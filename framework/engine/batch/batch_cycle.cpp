#include "engine/batch/batch_cycle.hpp"

#include <algorithm>

namespace hoist::engine {

BatchCycle::BatchCycle(Plan& plan, Memberships& memberships, Submitter& submitter, PodId pod,
                       const Membership& membership)
    : plan_(plan),
      memberships_(memberships),
      submitter_(submitter),
      membership_(membership),
      view_(plan.runner().view()),
      cluster_(view_.cluster()),
      trial_(plan.runner().trial()),
      planners_(plan, membership_, *plan.runner().profiles().of(pod)->algorithm),
      batch_(submitter.batches().of(membership)),
      placeholders_(view_, submitter, batch_),
      pods_(batch_.pending) {
  const auto rank = [this](PodId member) {
    const hoist_pod& state = cluster_.pod(member).abi;
    return std::pair(-int64_t{state.priority}, state.arrival);
  };
  if (!std::ranges::is_sorted(pods_, {}, rank)) std::ranges::sort(pods_, {}, rank);
}

uint64_t BatchCycle::run() {
  for (const PodId pod : pods_) {
    if (submitter_.take(pod)) awake_.push_back(pod);
  }
  try {
    while (round()) {
    }
  } catch (const PluginFailure& failure) {
    std::erase_if(pods_, [this](PodId pod) { return !submitter_.is_taken(pod); });
    submitter_.clear_nominations(pods_);
    put_back_all({failure.what(), Rejection::none, Attempt::any_change & ~HOIST_ON_POD_ADDED, true});
  }
  placeholders_.delete_unnominated();
  return attempts_;
}

/// Asks the Batch plugin on what terms `pods` may start, and cuts `pods` down to those that the terms name.
hoist_batch_terms BatchCycle::ask_terms(std::vector<PodId>& pods) {
  Instance& plugin = *membership_.plugin;
  hoist_batch_terms terms{sizeof terms, static_cast<uint32_t>(pods.size()),
                          reinterpret_cast<hoist_pod_id*>(pods.data())};
  plugin.call(plugin.tables().batch.terms, view_.compiled_shape(plugin, pods.front()).compiled, &terms);
  if (terms.hold.size > 0) return terms;

  const auto is_ours = [this](PodId pod) { return submitter_.is_pending(pod) && memberships_.of(pod) == membership_; };
  if (terms.count == 0 || terms.count > pods.size() || terms.least > terms.count ||
      !std::ranges::all_of(pods, is_ours)) {
    throw PluginFailure("plugin " + plugin.name() + " failed: its terms name no pods, or pods that the batch lacks");
  }
  pods.resize(terms.count);
  planners_.terms_flags = terms.flags;
  return terms;
}

/// Schedules the pods that the terms name. Returns true if pods are left for a further round, such as the members above
/// a gang's minimum.
bool BatchCycle::round() {
  std::vector<PodId> offered = pods_;
  const hoist_batch_terms terms = ask_terms(offered);
  if (terms.hold.size > 0) {
    // A gang that arrives pod by pod comes here for each new pod. Only the pods that were due are reported again.
    const PendingReason reason{std::string(to_view(terms.hold)), Rejection::none,
                               HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_ADDED};
    submitter_.clear_nominations(pods_);
    std::ranges::sort(awake_);
    for (const PodId pod : pods_) put_back(pod, reason, std::ranges::binary_search(awake_, pod));
    return false;
  }
  if (terms.least == 0) {
    place_each(offered);
  } else if (!start_together(offered, terms)) {
    return false;
  }
  std::erase_if(pods_, [this](PodId pod) { return !submitter_.is_taken(pod); });
  return !pods_.empty();
}

GangPlanner BatchCycle::make_gang_planner(std::vector<PodId> pods, const hoist_batch_terms& terms, bool for_message) {
  placeholders_.reconcile(terms, pods.front());
  pods.insert(pods.end(), placeholders_.wanted().begin(), placeholders_.wanted().end());
  return {planners_, std::move(pods), terms.least, placeholders_.surplus(), for_message};
}

/// Returns true if the batch has started.
bool BatchCycle::start_together(std::span<const PodId> pods, const hoist_batch_terms& terms) {
  GangPlanner planner = make_gang_planner({pods.begin(), pods.end()}, terms, false);
  GangPlanner::Decision decision = planner.decide();
  for (uint32_t plans = 1; decision.starts && !submit(decision.proposal); ++plans) {
    if (plans < planners_.most_plans) {
      decision = planner.decide();
      continue;
    }
    decision = {.reason = {membership_.title() + " cannot start: each of its plans was refused at commit: " +
                               submitter_.refusal().reason + ".",
                           Rejection::could_not_schedule}};
  }
  if (!decision.starts) {
    leave_gang_pending(pods, decision);
    return false;
  }

  const auto waits = [this](const Request& request) {
    return request.placed() && !request.is_placeholder && submitter_.is_pending(request.pod);
  };
  if (std::ranges::none_of(plan_.requests(), waits)) return true;
  put_back_all({membership_.title() + " starts when its victims have left.", Rejection::none,
                HOIST_ON_POD_REMOVED | HOIST_ON_NODE_CHANGE});
  return false;
}

void BatchCycle::leave_gang_pending(std::span<const PodId> pods, const GangPlanner::Decision& decision) {
  const bool accepted = !decision.proposal.empty() && submitter_.submit(decision.proposal);
  if (!accepted || !decision.proposal.has(HOIST_STEP_RESERVE)) {
    submitter_.clear_nominations(pods);
    // A batch whose first pods have started keeps the nodes that its placeholders were promised.
    if (batch_.placeholders.empty() || cluster_.pod(batch_.owner).pending()) {
      submitter_.clear_nominations(placeholders_.wanted());
      submitter_.clear_nominations(placeholders_.surplus());
    }
  }
  put_back_all(decision.reason);
}

BatchPreview BatchCycle::preview() {
  BatchPreview preview{membership_.title(), membership_.plugin->name()};
  try {
    const hoist_batch_terms terms = ask_terms(pods_);
    preview.message = to_view(terms.hold);
    if (terms.hold.size > 0 || terms.least == 0) return preview;

    const GangPlanner::Decision decision = make_gang_planner(pods_, terms, true).decide();
    preview.message = decision.reason.message;
    for (const Request& request : plan_.requests())
      preview.nodes[request.pod] = decision.starts ? request.node : no_node;
    for (const hoist_step& step : decision.proposal.steps) {
      if (step.action == HOIST_STEP_EVICT) preview.victims.push_back(name_of(cluster_, PodId(step.pod)));
    }
    if (decision.starts && preview.victims.empty()) preview.message.clear();
  } catch (const PluginFailure& failure) {
    preview.message = failure.what();
  }
  placeholders_.delete_unnominated();
  return preview;
}

void BatchCycle::restore_placeholders(PodId owner) {
  Instance& plugin = *membership_.plugin;
  if (plugin.tables().batch.awaited == nullptr || !batch_.placeholders.empty()) return;
  try {
    hoist_batch_terms terms{sizeof terms};
    plugin.call(plugin.tables().batch.awaited, membership_.shape, &terms);
    placeholders_.reconcile(terms, owner);
    Proposal proposal;
    {
      const Trial::Guard guard(trial_);
      plan_.begin(placeholders_.wanted(), 0);
      planners_.arrange(plan_.admitted_requests(), 0);
    }
    plan_.add_steps(proposal);
    if (!proposal.empty()) submitter_.submit(proposal);
  } catch (const PluginFailure& failure) {
    view_.log(HOIST_LOG_ERROR, failure.what());
  }
  placeholders_.delete_unnominated();
}

/// Submits a part of the plan. If the committer refuses a pod's node, later plans avoid that node for the pod's
/// replicas.
bool BatchCycle::submit(const Proposal& proposal) {
  if (submitter_.submit(proposal)) return true;
  const auto refused = std::ranges::find(plan_.requests(), submitter_.refusal().pod, &Request::pod);
  if (refused != plan_.requests().end() && refused->placed()) {
    plan_.ban(*refused);
  } else {
    planners_.most_plans = 0;  // a release was refused, and another plan would have the same release
  }
  return false;
}

void BatchCycle::put_back(PodId pod, const PendingReason& reason, bool report) {
  Attempt attempt{.pod = pod, .decision = HOIST_HOLD, .failed = reason.failed, .reason = reason.message};
  attempt.wakes_on = reason.wakes_on;
  attempt.rejection = reason.rejection;
  submitter_.put_back(attempt, report);
}

void BatchCycle::put_back_all(const PendingReason& reason) {
  for (const PodId pod : pods_) {
    if (submitter_.is_taken(pod)) put_back(pod, reason);
  }
}

}  // namespace hoist::engine
