#include "engine/cycle/diagnosis.hpp"

#include <hoist/unavailable.hpp>
#include <map>

namespace hoist::engine {
namespace {

std::string unsatisfied(std::vector<const Instance*> plugins) {
  std::sort(plugins.begin(), plugins.end(), [](const auto* a, const auto* b) { return a->name() < b->name(); });
  std::string names;
  for (const Instance* plugin : plugins) names.append(names.empty() ? "" : " ").append(plugin->name());
  return "node(s) didn't satisfy plugin(s) [" + names + "]";
}

/// Asks a plugin why it refused the nodes in `failed`. Reasons for other nodes are dropped, and a node that gets no
/// reason gets a general one.
void ask_why(const Participant& plugin, Nodes failed, const ReasonSink& sink) {
  struct Collector {
    const Instance& plugin;
    Nodes failed;
    const ReasonSink& sink;
    NodeSet unexplained;
  };
  Instance& instance = *plugin.instance;
  Collector collector{instance, failed, sink, NodeSet(failed)};
  const auto add = [](void* context, hoist_text reason, const hoist_nodes* nodes, uint32_t may_help) noexcept {
    auto& self = *static_cast<Collector*>(context);
    const NodeSet blamed{Nodes(*nodes)};
    blamed.view().keep(self.failed);
    if (blamed.view().empty()) return;
    self.unexplained.view().remove(blamed);
    self.sink(self.plugin, to_view(reason), blamed, may_help != 0);
  };
  const hoist_filter& table = instance.tables().filter;
  if (table.explain != nullptr) {
    const NodeSet copy(failed);
    hoist_nodes raw = copy.view().raw();
    const hoist_reasons reasons{sizeof reasons, &collector, add};
    instance.call(table.explain, plugin.shape->compiled, &raw, &reasons);
  }
  if (!collector.unexplained.view().empty()) {
    sink(instance, unsatisfied({&instance}), collector.unexplained, table.depends != HOIST_DEPENDS_ON_NODE);
  }
}

void diagnose_filters(PluginRunner& runner, const Attempt& attempt, Nodes nodes, const ReasonSink& sink) {
  for (const Participant& plugin : attempt.participants) diagnose_filter(runner, plugin, nodes, sink);
}

void diagnose_nominated(PluginRunner& runner, const Attempt& attempt, Nodes nodes, const ReasonSink& sink) {
  const NodeSet with_nominations(runner.view().cluster().nominated_nodes());
  with_nominations.view().keep(nodes);
  NodeSet one;
  with_nominations.view().for_each([&](NodeId node) {
    const Trial::Guard guard(runner.trial());
    if (!runner.add_nominated_pods(attempt, node)) return;
    one.assign(node);
    diagnose_filters(runner, attempt, one, sink);
    if (!one.contains(node)) nodes.remove(node);
  });
}

void diagnose_vetoes(PluginRunner& runner, const Attempt& attempt, Nodes nodes, const ReasonSink& sink) {
  const auto commits = [](const Participant& plugin) { return plugin.runs(Point::commit); };
  if (std::none_of(attempt.participants.begin(), attempt.participants.end(), commits)) return;
  std::map<std::string, std::pair<const Instance*, NodeSet>, std::less<>> vetoes;
  nodes.keep_if([&](NodeId node) {
    const auto veto = runner.veto(attempt, node);
    if (!veto) return true;
    vetoes.try_emplace(std::string(veto->reason), veto->by, NodeSet()).first->second.second.add(node);
    return false;
  });
  for (const auto& [reason, refused] : vetoes) sink(*refused.first, reason, refused.second, true);
}

}  // namespace

void diagnose_filter(PluginRunner& runner, const Participant& plugin, Nodes nodes, const ReasonSink& sink) {
  if (!plugin.runs(Point::filter) || nodes.empty()) return;
  const NodeSet failed(nodes);
  runner.filter_with(plugin, nodes);
  failed.view().remove(nodes);
  if (!failed.view().empty()) ask_why(plugin, failed, sink);
}

void diagnose(PluginRunner& runner, const Attempt& attempt, Nodes nodes, const ReasonSink& sink) {
  if (!attempt.narrowed_by.empty()) {
    const NodeSet left_out(nodes);
    left_out.view().remove(attempt.allowed);
    nodes.remove(left_out);
    if (!left_out.view().empty()) sink(*attempt.narrowed_by.front(), unsatisfied(attempt.narrowed_by), left_out, false);
  }
  if (runner.view().cluster().has_nominations()) diagnose_nominated(runner, attempt, nodes, sink);
  diagnose_filters(runner, attempt, nodes, sink);
  for (const StruckOff& struck : attempt.struck_off) {
    const NodeSet blamed(struck.nodes);
    blamed.view().keep(nodes);
    nodes.remove(blamed);
    if (!blamed.view().empty()) sink(*struck.by, struck.reason, blamed, struck.eviction_may_help);
  }
  diagnose_vetoes(runner, attempt, nodes, sink);
}

NodeSet eviction_candidates(PluginRunner& runner, const Attempt& attempt) {
  NodeSet candidates(runner.view().cluster().nodes());
  const NodeSet passing(candidates);
  diagnose(runner, attempt, passing, [&](const Instance&, std::string_view, Nodes nodes, bool may_help) {
    if (!may_help) candidates.view().remove(nodes);
  });
  return candidates;
}

std::string failure_message(PluginRunner& runner, const Attempt& attempt) {
  const model::Cluster& cluster = runner.view().cluster();
  if (attempt.failed || attempt.decision == HOIST_HOLD) return attempt.reason;
  if (cluster.node_count() == 0) return "no nodes available to schedule pods";
  Unavailable message(cluster.node_count());
  if (attempt.refused_by != nullptr) return message.because(attempt.reason);

  const NodeSet passing(cluster.nodes());
  diagnose(runner, attempt, passing,
           [&](const Instance&, std::string_view reason, Nodes nodes, bool) { message.add(reason, nodes.count()); });
  message.add("node(s) could take the pod at its next attempt", passing.view().count());
  return message.text();
}

}  // namespace hoist::engine
