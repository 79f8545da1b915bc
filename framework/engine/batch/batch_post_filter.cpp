#include "engine/batch/batch_post_filter.hpp"

#include <algorithm>

namespace hoist::engine {
namespace {

/// A batch may evict only what each of its members could, so the first member of the lowest priority stands for it.
const Attempt& representative(const Requests& requests, const model::Cluster& cluster) {
  const auto rank = [&](const Request* request) {
    return std::pair(cluster.pod(request->pod).abi.priority, request->is_placeholder);
  };
  return *(*std::ranges::min_element(requests, {}, rank))->attempt;
}

}  // namespace

BatchPostFilter::BatchPostFilter(Planners& planners, Requests needed, bool for_message)
    : planners_(planners),
      plan_(planners.plan()),
      needed_(std::move(needed)),
      attempt_(representative(needed_, plan_.runner().view().cluster())),
      for_message_(for_message),
      empty_(plan_.mark()) {}

BatchPostFilter::Outcome BatchPostFilter::preempt() {
  for (const Participant& plugin : attempt_.participants) {
    if (!plugin.runs(Point::post_filter)) continue;
    const hoist_post_filter& table = plugin.instance->tables().post_filter;
    if (table.post_filter_batch == nullptr && table.hold_batch != nullptr) continue;
    const Outcome outcome = table.post_filter_batch != nullptr ? ask(*plugin.instance, table.post_filter_batch)
                                                               : ask_for_each_member(*plugin.instance);
    if (outcome != Outcome::nothing) return outcome;
  }
  return Outcome::nothing;
}

BatchPostFilter::Outcome BatchPostFilter::hold() {
  Instance* chosen = planners_.batch().plugin;
  for (const Participant& plugin : attempt_.participants) {
    const bool holds = plugin.runs(Point::post_filter) && plugin.instance->tables().post_filter.hold_batch != nullptr;
    if (!holds || plugin.instance == chosen) continue;
    chosen = plugin.instance;
    break;
  }
  const Function function = chosen->tables().post_filter.hold_batch;
  if (function != nullptr) return ask(*chosen, function);
  if ((planners_.terms_flags & HOIST_BATCH_MAY_RESERVE) != 0)
    notes_.append(" No nodes are held for it, because no plugin of the profile has hold_batch.");
  return Outcome::nothing;
}

BatchPostFilter::Outcome BatchPostFilter::ask(Instance& plugin, Function function) {
  View& view = plan_.runner().view();
  std::vector<std::pair<Request*, NodeId>> placements;
  {
    TrialScope scope(plan_.runner(), plan_.phases().memo_keys(), attempt_);
    scope.after_roll_back = [this] { plan_.follow_trial(); };
    PlannerCall call(planners_, plugin, PlannerCall::Caller::post_filter, needed_, needed_.size());
    hoist_post_filter_result result{sizeof result, for_message_ ? 1U : 0U};
    plugin.call(function, &view.cluster().pod(attempt_.pod).abi, view.compiled_shape(plugin, attempt_.pod).compiled,
                call.abi(), &result);
    call.finish();
    steps_.assign(result.steps, result.steps + result.step_count);
    if (result.note.size > 0) notes_.append(" ").append(to_view(result.note));

    const auto is_planned = [](const Request* request) {
      return request->placed() && request->node == request->planned_node;
    };
    if (std::ranges::all_of(needed_, is_planned)) {
      for (const uint32_t number : plan_.order()) {
        placements.emplace_back(&plan_.requests()[number], plan_.requests()[number].node);
      }
    }
    scope.finish_call();
  }
  std::erase_if(steps_, [](const hoist_step& step) { return step.action == HOIST_STEP_PLACE; });
  if (steps_.empty()) return Outcome::nothing;
  if (std::ranges::all_of(steps_, is_release)) return start_after_releases(placements);
  return view.environment().time_passes() ? Outcome::wait : Outcome::nothing;
}

/// For a plugin that knows only single pods, as those of ABI 1.0 do. It is asked for victims for one member after
/// another.
BatchPostFilter::Outcome BatchPostFilter::ask_for_each_member(const Instance& plugin) {
  steps_.clear();
  const bool all_fit = std::ranges::all_of(needed_, [&](Request* request) { return make_room_for(*request, plugin); });
  plan_.roll_back(empty_);
  return all_fit && !steps_.empty() ? start_after_releases({}) : Outcome::nothing;
}

bool BatchPostFilter::make_room_for(Request& request, const Instance& plugin) {
  NodeId node = plan_.best(request, plan_.candidates(request));
  if (node == no_node) {
    Proposal proposal;
    plan_.phases().run_post_filters(*request.attempt, proposal, nullptr, &plugin);
    for (const hoist_step& step : proposal.steps) {
      if (step.action == HOIST_STEP_PLACE && PodId(step.pod) == request.pod) node = NodeId(step.node);
    }
    std::erase_if(proposal.steps, [](const hoist_step& step) { return !is_release(step); });
    if (!plan_.runner().view().cluster().has(node) || !release_tentatively(proposal.steps)) return false;
    steps_.insert(steps_.end(), proposal.steps.begin(), proposal.steps.end());
  }
  plan_.place(request, node);
  return true;
}

/// Returns false if a step is out of date, repeats another, or would release a pod of the plan.
bool BatchPostFilter::release_tentatively(std::span<const hoist_step> steps) {
  const model::Cluster& cluster = plan_.runner().view().cluster();
  Trial& trial = plan_.runner().trial();
  return std::ranges::all_of(steps, [&](const hoist_step& step) {
    if (!cluster.has(PodId(step.pod)) || !cluster.has(NodeId(step.node))) return false;
    const model::Pod& pod = cluster.pod(PodId(step.pod));
    const bool evicts = step.action == HOIST_STEP_EVICT;
    if ((evicts ? pod.node() : pod.nominated_node()) != NodeId(step.node) || pod.pending() == evicts) return false;
    evicts ? trial.evict(PodId(step.pod)) : trial.clear_nomination(PodId(step.pod));
    return true;
  });
}

/// `placements` is the plan that the Placement plugin made for these releases. If it is empty, the plugin is asked now.
BatchPostFilter::Outcome BatchPostFilter::start_after_releases(
    std::span<const std::pair<Request*, NodeId>> placements) {
  for (hoist_step& step : steps_) step.flags = 0;  // a batch that cannot start releases nothing
  if (release_tentatively(steps_)) {
    for (const auto& [request, node] : placements) plan_.place(*request, node);
    if (placements.empty()) planners_.arrange(needed_, needed_.size());
    if (plan_.shortfall() == 0) return Outcome::start;
  }
  plan_.roll_back(empty_);
  return Outcome::nothing;
}

}  // namespace hoist::engine
