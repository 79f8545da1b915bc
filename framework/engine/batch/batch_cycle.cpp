#include "engine/batch/batch_cycle.hpp"

#include <algorithm>

#include "engine/batch/planner_api.hpp"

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
      algorithm_(*plan.runner().profiles().of(pod)->algorithm),
      batches_(submitter.batches()),
      batch_(batches_.of(membership)),
      placeholders_(view_, submitter, batch_),
      pods_(batch_.pending),
      most_plans_(default_most_plans) {}

uint64_t BatchCycle::run() {
  const auto rank = [this](PodId pod) {
    const hoist_pod& state = cluster_.pod(pod).abi;
    return std::pair(-int64_t{state.priority}, state.arrival);
  };
  if (!std::ranges::is_sorted(pods_, {}, rank)) std::ranges::sort(pods_, {}, rank);
  for (const PodId pod : pods_) {
    if (submitter_.take(pod)) awake_.push_back(pod);
  }
  const hoist_pod& first = cluster_.pod(pods_.front()).abi;
  seniority_ = {!membership_.is_urgent(), -int64_t{first.priority}, first.created, first.arrival};

  try {
    while (round()) {
    }
  } catch (const PluginFailure& failure) {
    std::erase_if(pods_, [this](PodId pod) { return !submitter_.is_taken(pod); });
    submitter_.clear_nominations(pods_);
    put_back_all({failure.what(), Rejection::none, Attempt::any_change & ~HOIST_ON_POD_ADDED, true});
  }
  placeholders_.delete_unnominated();
  const auto is_nominated = [this](PodId pod) { return cluster_.pod(pod).nominated_node() != no_node; };
  if (batches_.nominated_batch == &batch_ && std::ranges::none_of(batch_.pending, is_nominated)) {
    batches_.nominated_batch = nullptr;
  }
  return attempts_;
}

/// Asks the Batch plugin for its terms, and schedules the pods that the terms name. Returns true if pods are left for a
/// further round, such as the members above a gang's minimum.
bool BatchCycle::round() {
  Instance& plugin = *membership_.plugin;
  std::vector<PodId> offered = pods_;
  hoist_batch_terms terms{sizeof terms, static_cast<uint32_t>(offered.size()),
                          reinterpret_cast<hoist_pod_id*>(offered.data())};
  plugin.call(plugin.tables().batch.terms, view_.compiled_shape(plugin, pods_.front()).compiled, &terms);

  if (terms.hold.size > 0) {
    // A gang that arrives pod by pod comes here for each new pod. Only the pods that were due are reported again.
    const PendingReason reason{std::string(to_view(terms.hold)), Rejection::none,
                               HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_ADDED};
    submitter_.clear_nominations(pods_);
    std::ranges::sort(awake_);
    for (const PodId pod : pods_) put_back(pod, reason, std::ranges::binary_search(awake_, pod));
    return false;
  }
  const auto is_ours = [this](PodId pod) { return submitter_.is_taken(pod) && memberships_.of(pod) == membership_; };
  if (terms.count == 0 || terms.count > offered.size() || terms.least > terms.count ||
      !std::ranges::all_of(offered, is_ours)) {
    throw PluginFailure("plugin " + plugin.name() + " failed: its terms name no pods, or pods that the batch lacks");
  }
  offered.resize(terms.count);

  if (terms.least == 0) {
    place_each(offered);
  } else if (!start_together(offered, terms)) {
    return false;
  }
  std::erase_if(pods_, [this](PodId pod) { return !submitter_.is_taken(pod); });
  return !pods_.empty();
}

/// Submits a part of the plan. If the committer refuses a pod's node, later plans avoid that node for the pod's
/// replicas.
bool BatchCycle::submit(const Proposal& proposal) {
  if (submitter_.submit(proposal)) return true;
  const auto refused = std::ranges::find(plan_.requests(), submitter_.refusal().pod, &Request::pod);
  if (refused != plan_.requests().end()) {
    plan_.ban(*refused);
  } else {
    most_plans_ = 0;  // a release was refused, and another plan would have the same release
  }
  return false;
}

/// Places each request on its nominated node if it fits there, or else on one of the `inherited` nodes.
void BatchCycle::place_on_nominated_nodes(std::vector<NodeId> inherited) {
  for (Request& request : plan_.requests()) {
    if (request.admitted() && request.nominated_node != no_node && plan_.fits(request, request.nominated_node)) {
      plan_.place(request, request.nominated_node);
    }
  }
  for (Request& request : plan_.requests()) {
    if (inherited.empty()) return;
    if (request.placed() || !request.admitted()) continue;
    const auto found =
        std::find_if(inherited.rbegin(), inherited.rend(), [&](NodeId node) { return plan_.fits(request, node); });
    if (found == inherited.rend()) continue;
    plan_.place(request, *found);
    inherited.erase(found.base() - 1);
  }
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
