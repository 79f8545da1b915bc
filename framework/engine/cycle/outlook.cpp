#include "engine/cycle/outlook.hpp"

namespace hoist::engine {
namespace {

/// Removes the nodes on which evictions could change what the plugin's Filter says.
void keep_unswayed(const Participant& plugin, int32_t priority, Nodes nodes, NodeSet& swayed) {
  const Tables& tables = plugin.instance->tables();
  // A plugin that follows pods may depend on them whatever it declares, if it reports their changes by `invalidate`.
  if (tables.filter.depends == HOIST_DEPENDS_ON_NODE && tables.events.pod == nullptr) return;
  if (tables.bounds.eviction_matters == nullptr) return nodes.clear();
  swayed.assign(nodes);
  hoist_nodes raw = swayed.view().raw();
  plugin.instance->call(tables.bounds.eviction_matters, plugin.shape->compiled, priority, &raw);
  nodes.remove(swayed);
}

}  // namespace

void find_outlook(PluginRunner& runner, const Attempt& attempt, int32_t priority, bool is_fresh, Outlook& outlook) {
  const model::Cluster& cluster = runner.view().cluster();
  outlook.refused.clear();
  outlook.decided.assign(cluster.nodes());
  outlook.steady.assign(cluster.nodes());
  outlook.steady.view().remove(cluster.nominated_nodes());
  const NodeSet with_needs_free(cluster.nodes());
  NodeSet fixed;
  NodeSet passing;
  for (const Participant& plugin : attempt.participants) {
    if (is_fresh && plugin.is_idle()) continue;
    if (plugin.may_veto()) outlook.decided.clear();
    if (!plugin.runs(Point::filter)) continue;
    if (!plugin.filter_needs().empty()) {
      runner.filter_with(plugin, with_needs_free);
      continue;
    }
    fixed.assign(cluster.nodes());
    keep_unswayed(plugin, priority, fixed, passing);
    try {
      passing.assign(fixed);
      if (!passing.view().empty()) runner.filter_with(plugin, passing);
    } catch (const PluginFailure&) {
      fixed.clear();  // the plugin may have failed on a node that no trial would ask it about
    }
    outlook.steady.view().keep(fixed);
    outlook.decided.view().keep(passing);
    fixed.view().remove(passing);
    if (!plugin.is_idle()) outlook.refused.add(fixed);  // a trial does not run an idle Filter
  }
  outlook.decided.view().keep(outlook.steady);
  outlook.decided.view().remove(with_needs_free);
  if (!attempt.narrowed_by.empty()) {
    outlook.decided.view().keep(attempt.allowed);
    outlook.steady.view().keep(attempt.allowed);
  }
}

std::span<const hoist_demand> needs_that_no_node_meets(PluginRunner& runner, const Attempt& attempt) {
  for (const Participant& plugin : attempt.participants) {
    const std::span needs = plugin.filter_needs();
    if (needs.empty()) continue;
    const NodeSet nodes(runner.view().cluster().nodes());
    runner.filter_with(plugin, nodes);
    if (nodes.view().empty()) return needs;
  }
  return {};
}

}  // namespace hoist::engine
