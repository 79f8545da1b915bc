#include "engine/batch/batch_cycle.hpp"

#include <algorithm>

#include "engine/batch/planner_api.hpp"

namespace hoist::engine {

BatchCycle::BatchCycle(Worker& worker, const Ledger& ledger, PodId pod, const Membership& membership)
    : worker_(worker),
      ledger_(ledger),
      membership_(membership),
      cluster_(worker.view().cluster()),
      trial_(worker.runner().trial()),
      plan_(worker.plan()),
      algorithm_(*worker.profiles().of(pod)->algorithm),
      batches_(ledger.backlog.batches()),
      batch_(batches_.of(membership)),
      placeholders_(worker.view(), batch_, ledger.journal),
      pods_(batch_.pending),
      attempts_(default_attempts) {}

void BatchCycle::run() {
  const auto rank = [this](PodId pod) {
    const hoist_pod& state = cluster_.pod(pod).abi;
    return std::pair(-int64_t{state.priority}, state.arrival);
  };
  if (!std::ranges::is_sorted(pods_, {}, rank)) std::ranges::sort(pods_, {}, rank);
  for (const PodId pod : pods_) {
    if (ledger_.backlog.take_out(pod, worker_.is_main())) awake_.push_back(pod);
  }
  const hoist_pod& first = cluster_.pod(pods_.front()).abi;
  seniority_ = {!membership_.is_urgent(), -int64_t{first.priority}, first.created, first.arrival};

  try {
    while (round()) {
    }
  } catch (const PluginFailure& failure) {
    std::erase_if(pods_, [this](PodId pod) { return !ledger_.backlog.is_taken(pod); });
    release_room(pods_);
    put_back_all({failure.what(), Rejection::none, Attempt::any_change & ~HOIST_ON_POD_ADDED, true});
  }
  placeholders_.drop_idle();
  const auto holds_room = [this](PodId pod) { return cluster_.pod(pod).nominated_node() != no_node; };
  if (batches_.waiter == &batch_ && std::ranges::none_of(batch_.pending, holds_room)) batches_.waiter = nullptr;
}

bool BatchCycle::round() {
  Instance& plugin = *membership_.plugin;
  std::vector<PodId> offered = pods_;
  hoist_batch_terms terms{sizeof terms, static_cast<uint32_t>(offered.size()),
                          reinterpret_cast<hoist_pod_id*>(offered.data())};
  plugin.call(plugin.tables().batch.terms, worker_.view().compiled_shape(plugin, pods_.front()).compiled, &terms);

  if (terms.hold.size > 0) {
    // A batch that arrives pod by pod comes here for each, so tell only of those that are due.
    const Setback setback{std::string(to_view(terms.hold)), Rejection::none,
                          HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_ADDED};
    release_room(pods_);
    for (const PodId pod : pods_) put_back(pod, setback, false);
    for (const PodId pod : awake_) {
      if (ledger_.backlog.has(pod)) ledger_.listener.refused(name_of(cluster_, pod));
    }
    return false;
  }
  const auto is_ours = [this](PodId pod) {
    return ledger_.backlog.is_taken(pod) && worker_.memberships().of(pod) == membership_;
  };
  if (terms.count == 0 || terms.count > offered.size() || terms.least > terms.count ||
      !std::ranges::all_of(offered, is_ours)) {
    throw PluginFailure("plugin " + plugin.name() + " failed: its terms name no pods, or pods that the batch lacks");
  }
  offered.resize(terms.count);

  plan_.lift_bans();
  if (terms.least == 0) {
    place_each(std::move(offered));
  } else if (!start_together(offered, terms)) {
    return false;
  }
  std::erase_if(pods_, [this](PodId pod) { return !ledger_.backlog.is_taken(pod); });
  return !pods_.empty();
}

void BatchCycle::reclaim_room(std::vector<NodeId> inherited) {
  for (Request& request : plan_.requests()) {
    if (request.admitted() && request.former != no_node && plan_.fits(request, request.former)) {
      plan_.place(request, request.former);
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

void BatchCycle::release_room(std::span<const PodId> pods) {
  Proposal proposal;
  for (const PodId pod : pods) {
    if (const NodeId node = cluster_.pod(pod).nominated_node(); node != no_node)
      proposal.add(HOIST_STEP_UNRESERVE, pod, node);
  }
  if (!proposal.steps.empty()) worker_.submit(proposal, ledger_);
}

void BatchCycle::put_back(PodId pod, const Setback& setback, bool tell) {
  Attempt attempt{.pod = pod, .decision = HOIST_HOLD, .failed = setback.failed, .reason = setback.message};
  attempt.wakes_on = setback.wakes_on;
  attempt.rejection = setback.rejection;
  ledger_.backlog.take_wake_requests(worker_.view());
  ledger_.backlog.put_back(attempt);
  if (tell) ledger_.listener.refused(name_of(cluster_, pod));
}

void BatchCycle::put_back_all(const Setback& setback) {
  for (const PodId pod : pods_) {
    if (ledger_.backlog.is_taken(pod)) put_back(pod, setback);
  }
}

}  // namespace hoist::engine
