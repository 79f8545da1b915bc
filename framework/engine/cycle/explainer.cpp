#include "engine/cycle/explainer.hpp"

#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {
namespace {

std::vector<NodeId> to_list(Nodes nodes) {
  std::vector<NodeId> list;
  nodes.for_each([&](NodeId node) { list.push_back(node); });
  return list;
}

/// One entry for each plugin and text.
void add_reason(std::vector<Reason>& reasons, const std::string& plugin, std::string_view text, Nodes nodes) {
  auto known = std::find_if(reasons.begin(), reasons.end(),
                            [&](const Reason& each) { return each.plugin == plugin && each.text == text; });
  if (known == reasons.end()) known = reasons.insert(known, {plugin, std::string(text), {}});
  const auto before = static_cast<std::ptrdiff_t>(known->nodes.size());
  nodes.for_each([&](NodeId node) { known->nodes.push_back(node); });
  std::inplace_merge(known->nodes.begin(), known->nodes.begin() + before, known->nodes.end());
}

std::optional<Placement> preemption_of(const Proposal& proposal, const model::Cluster& cluster, PodId pod) {
  Placement placement{name_of(cluster, pod)};
  for (const hoist_step& step : proposal.steps) {
    if (!cluster.has(PodId(step.pod)) || !cluster.has(NodeId(step.node))) return std::nullopt;
    if (step.action == HOIST_STEP_EVICT) placement.victims.push_back(name_of(cluster, PodId(step.pod)));
    if (step.action == HOIST_STEP_PLACE && PodId(step.pod) == pod) placement.node = cluster.name(NodeId(step.node));
  }
  return placement.node ? std::optional(placement) : std::nullopt;
}

}  // namespace

std::string Explainer::message(const Attempt& attempt, Proposal& proposal) {
  std::string text = failure_message(runner_, attempt);
  if (attempt.reaches_nodes()) phases_.run_post_filters(attempt, proposal, &text);
  return text;
}

bool Explainer::needs_nodes(const Attempt& attempt) {
  View& view = runner_.view();
  if (view.environment().options.mode != Mode::live || attempt.failed) return false;
  if (attempt.decision == HOIST_HOLD) return attempt.rejection == Rejection::could_not_place;
  uint32_t answer = 1;
  for (const auto& plugin : attempt.profile->plugins) {
    const auto ask = plugin.instance->tables().report.may_ask_for_nodes;
    if (ask == nullptr || answer == 0) continue;
    void* shape = view.compiled_shape(*plugin.instance, attempt.pod).compiled;
    plugin.instance->call(ask, &view.cluster().pod(attempt.pod).abi, shape, &answer);
  }
  return answer != 0;
}

Unschedulable Explainer::why_pending(const Attempt& attempt) {
  const model::Cluster& cluster = runner_.view().cluster();
  const model::Pod& pod = cluster.pod(attempt.pod);
  Unschedulable result{name_of(cluster, attempt.pod), {}, attempt.failed};
  result.rejection = attempt.rejection;
  try {
    result.needs_nodes = needs_nodes(attempt);
    Proposal unused;
    if (attempt.failed || attempt.decision != HOIST_GO_ON || !attempt.narrowed_by.empty() ||
        !attempt.struck_off.empty() || pod.nominated_node() != no_node) {
      result.message = message(attempt, unused);
      return result;
    }
    std::vector<uint32_t> points;
    points.reserve(attempt.participants.size());
    for (const Participant& plugin : attempt.participants) points.push_back(plugin.points);
    std::string& known = messages_[{pod.template_id, pod.abi.priority, std::move(points)}];
    if (known.empty()) known = message(attempt, unused);
    result.message = known;
  } catch (const PluginFailure& failure) {
    result.message = failure.what();
    result.error = true;
  }
  return result;
}

Explanation Explainer::explain(PodId pod) {
  const model::Cluster& cluster = runner_.view().cluster();
  Explanation explanation{name_of(cluster, pod)};
  Attempt attempt;
  try {
    runner_.pre_filter(pod, attempt);
    if (attempt.refused_by != nullptr) {
      add_reason(explanation.rejected, attempt.refused_by->name(), attempt.reason, cluster.nodes());
    } else {
      filter_and_score(attempt, explanation);
    }
    if (explanation.feasible.empty()) {
      Proposal proposal;
      explanation.message = message(attempt, proposal);
      explanation.preemption = preemption_of(proposal, cluster, pod);
    }
  } catch (const PluginFailure& failure) {
    explanation = {name_of(cluster, pod)};
    explanation.message = failure.what();
  }
  if (attempt.profile != nullptr) explanation.profile = attempt.profile->name;
  return explanation;
}

void Explainer::filter_and_score(const Attempt& attempt, Explanation& explanation) {
  const NodeSet feasible(runner_.view().cluster().nodes());
  diagnose(runner_, attempt, feasible, [&](const Instance& plugin, std::string_view reason, Nodes nodes, bool) {
    add_reason(explanation.rejected, plugin.name(), reason, nodes);
  });
  explanation.feasible = to_list(feasible);
  if (explanation.feasible.empty()) return;

  const NodeId nominated = phases_.usable_nominated_node(attempt);
  const std::span columns = runner_.scores(attempt, feasible);
  explanation.winner_was_nominated = nominated != no_node;
  explanation.winner = nominated != no_node ? nominated : best_node(feasible, columns);
  for (const Participant& plugin : attempt.participants) {
    if (!plugin.runs(Point::score)) continue;
    const ScoreColumn& column = columns[explanation.scores.size()];
    auto& scores = explanation.scores.emplace_back(PluginScores{plugin.instance->name(), plugin.weight, {}}).scores;
    for (const NodeId node : explanation.feasible) scores.push_back(column.weight * column.scaled(node));
  }
}

}  // namespace hoist::engine
