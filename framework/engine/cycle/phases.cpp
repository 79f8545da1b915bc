#include "engine/cycle/phases.hpp"

#include <algorithm>

namespace hoist::engine {
namespace {

bool may_protect_victims(const Participant& plugin) {
  return plugin.at(HOIST_SKIP_COMMIT) && plugin.instance->tables().commit.protects != nullptr;
}

}  // namespace

void Phases::propose(PodId pod, Attempt& attempt, Proposal& proposal) {
  try {
    runner_.pre_filter(pod, attempt);
    decide(attempt, proposal, false);
  } catch (const PluginFailure& failure) {
    fail(attempt, proposal, failure);
  }
}

void Phases::propose_again(Attempt& attempt, Proposal& proposal) {
  try {
    decide(attempt, proposal, true);
  } catch (const PluginFailure& failure) {
    fail(attempt, proposal, failure);
  }
}

void Phases::decide(Attempt& attempt, Proposal& proposal, bool heed_vetoes) {
  proposal.clear();
  proposal.attempts.push_back(&attempt);
  if (!attempt.reaches_nodes()) return;

  const NodeId node = attempt.decision == HOIST_GO_ON ? choose_node(attempt, heed_vetoes) : no_node;
  if (node != no_node) {
    proposal.add(HOIST_STEP_PLACE, attempt.pod, node);
  } else {
    // Objects say who is protected, so a change to one may offer victims though it moves no filter.
    if (std::ranges::any_of(attempt.participants, may_protect_victims)) attempt.wakes_on |= HOIST_ON_OBJECT_CHANGE;
    post_filter(attempt, proposal);
  }
}

NodeId Phases::choose_node(Attempt& attempt, bool heed_vetoes) {
  if (const NodeId reserved = reserved_node(attempt); reserved != no_node) return reserved;

  runner_.allowed_nodes(attempt, feasible_);
  attempt.wakes_on |= runner_.filter(attempt, feasible_);
  if (heed_vetoes) {
    attempt.wakes_on = Attempt::any_change;
    feasible_.view().keep_if([&](NodeId node) {
      return !runner_.veto(attempt, {HOIST_STEP_PLACE, 0, index(attempt.pod), index(node)});
    });
  }
  return runner_.best(attempt, feasible_);
}

NodeId Phases::reserved_node(const Attempt& attempt) {
  const NodeId reserved = runner_.view().cluster().pod(attempt.pod).nominated_node();
  return reserved != no_node && runner_.fits(attempt, reserved) ? reserved : no_node;
}

void Phases::post_filter(const Attempt& attempt, Proposal& proposal, std::string* notes) {
  const View& view = runner_.view();
  if (!view.environment().options.post_filter || view.cluster().node_count() == 0) return;
  TrialScope scope(runner_, memo_keys_, attempt);
  scope.is_fresh = notes == nullptr;  // a message may be about an attempt of long ago
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.at(HOIST_SKIP_POST_FILTER)) continue;
    hoist_post_filter_result result{sizeof result, notes != nullptr ? 1U : 0U};
    plugin.instance->call(plugin.instance->tables().post_filter.post_filter, &view.cluster().pod(attempt.pod).abi,
                          plugin.shape->compiled, &result);
    const std::span steps(result.steps, result.step_count);
    if (notes != nullptr && result.note.size > 0) notes->append(" ").append(to_view(result.note));
    if (may_reserve(attempt, steps)) proposal.steps.assign(steps.begin(), steps.end());
    scope.finish_call();
    if (!proposal.steps.empty()) return;
  }
}

/// Room that is held would never be used where no time passes, or by a pod that PreFilter refuses unless others are
/// evicted. A reservation that exists may be renewed.
bool Phases::may_reserve(const Attempt& attempt, std::span<const hoist_step> steps) const {
  const model::Cluster& cluster = runner_.view().cluster();
  return (runner_.view().environment().options.mode != Mode::instant && attempt.decision == HOIST_GO_ON) ||
         std::none_of(steps.begin(), steps.end(), [&](const hoist_step& step) {
           return step.action == HOIST_STEP_RESERVE && cluster.has(PodId(step.pod)) &&
                  cluster.pod(PodId(step.pod)).abi.reserved != step.node;
         });
}

void fail(Attempt& attempt, Proposal& proposal, const PluginFailure& failure) {
  proposal.clear();
  attempt.failed = true;
  attempt.reason = failure.what();
  attempt.wakes_on = HOIST_ON_NODE_CHANGE | HOIST_ON_OBJECT_CHANGE | HOIST_ON_POD_REMOVED;
}

}  // namespace hoist::engine
