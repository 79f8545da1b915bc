#include "engine/cycle/phases.hpp"

#include <algorithm>

namespace hoist::engine {
namespace {

bool may_protect_victims(const Participant& plugin) {
  return plugin.runs(Point::commit) && plugin.instance->tables().commit.protects != nullptr;
}

}  // namespace

void Phases::pre_filter(PodId pod, Attempt& attempt) try {
  runner_.pre_filter(pod, attempt);
} catch (const PluginFailure& failure) {
  attempt.fail(failure);
}

Feasible Phases::filter(Attempt& attempt) try {
  feasible_.clear();
  attempt.awaited_room = {};
  if (!attempt.admitted()) return {feasible_};
  if (const NodeId nominated = usable_nominated_node(attempt); nominated != no_node) return {feasible_, nominated};

  runner_.allowed_nodes(attempt, feasible_);
  attempt.wakes_on |= runner_.filter(attempt, feasible_);
  if (attempt.was_vetoed) {
    attempt.wakes_on = Attempt::any_change;
    feasible_.view().keep_if([&](NodeId node) { return !runner_.veto(attempt, node); });
  }
  return {feasible_};
} catch (const PluginFailure& failure) {
  attempt.fail(failure);
  feasible_.clear();
  return {feasible_};
}

NodeId Phases::score(Attempt& attempt, const Feasible& feasible) try {
  return feasible.nominated_node != no_node ? feasible.nominated_node : runner_.best(attempt, feasible.nodes);
} catch (const PluginFailure& failure) {
  attempt.fail(failure);
  return no_node;
}

void Phases::post_filter(Attempt& attempt, Proposal& proposal) try {
  if (!attempt.reaches_nodes()) return;
  // Objects such as a queue tree say which pods are protected. A change to one may offer new victims, although no
  // Filter would decide otherwise.
  if (std::ranges::any_of(attempt.participants, may_protect_victims)) attempt.wakes_on |= HOIST_ON_OBJECT_CHANGE;
  if (run_post_filters(attempt, proposal) && attempt.admitted() &&
      runner_.view().environment().options.mode == Mode::simulated) {
    attempt.awaited_room = needs_that_no_node_meets(runner_, attempt);
  }
} catch (const PluginFailure& failure) {
  attempt.fail(failure);
  proposal.steps.clear();
}

NodeId Phases::usable_nominated_node(const Attempt& attempt) {
  const NodeId nominated = runner_.view().cluster().pod(attempt.pod).nominated_node();
  return nominated != no_node && runner_.fits(attempt, nominated) ? nominated : no_node;
}

bool Phases::run_post_filters(const Attempt& attempt, Proposal& proposal, std::string* notes, const Instance* only) {
  const View& view = runner_.view();
  if (!view.environment().options.post_filter || view.cluster().node_count() == 0) return false;
  bool awaits_room = true;
  TrialScope scope(runner_, memo_keys_, attempt);
  scope.is_fresh = notes == nullptr;  // a message may be about an attempt that was made long ago
  for (const Participant& plugin : attempt.participants) {
    const auto post_filter = plugin.instance->tables().post_filter.post_filter;
    if (!plugin.runs(Point::post_filter) || post_filter == nullptr || (only != nullptr && plugin.instance != only))
      continue;
    hoist_post_filter_result result{sizeof result, notes != nullptr ? 1U : 0U};
    plugin.instance->call(post_filter, &view.cluster().pod(attempt.pod).abi, plugin.shape->compiled, &result);
    const std::span steps(result.steps, result.step_count);
    // Plugins that share a policy, such as that for holds, may have the same thing to say.
    if (notes != nullptr && result.note.size > 0 && notes->find(to_view(result.note)) == std::string::npos) {
      notes->append(" ").append(to_view(result.note));
    }
    if (may_hold(attempt, steps)) proposal.steps.assign(steps.begin(), steps.end());
    scope.finish_call();
    if (!proposal.steps.empty() || result.is_final != 0) return false;
    awaits_room = awaits_room && result.awaits_room != 0;
  }
  return awaits_room;
}

/// A new hold is pointless where no time passes, because no pod will ever leave. A new nomination is also pointless
/// for a pod that PreFilter refuses, because the pod could not use the node. Renewing a nomination is always allowed.
bool Phases::may_hold(const Attempt& attempt, std::span<const hoist_step> steps) const {
  const model::Cluster& cluster = runner_.view().cluster();
  const auto is_new_nomination = [&](const hoist_step& step) {
    return step.action == HOIST_STEP_RESERVE && cluster.has(PodId(step.pod)) &&
           cluster.pod(PodId(step.pod)).nominated_node() != NodeId(step.node);
  };
  const bool time_passes = runner_.view().environment().time_passes();
  if (!time_passes && std::ranges::count(steps, HOIST_STEP_HOLD_QUOTA, &hoist_step::action) > 0) return false;
  return (time_passes && attempt.admitted()) || std::ranges::none_of(steps, is_new_nomination);
}

}  // namespace hoist::engine
