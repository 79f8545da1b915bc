#include "engine/cycle/choice.hpp"

#include <exception>

namespace hoist::engine {
namespace {

/// The host's side of one hoist_shortlist.
struct Shortlist {
  static void add_reason(void* context, hoist_text reason, const hoist_nodes* nodes, uint32_t may_help) noexcept {
    auto& self = *static_cast<Shortlist*>(context);
    self.attempt.struck_off.push_back(
        {&self.plugin, std::string(to_view(reason)), NodeSet(Nodes(*nodes)), may_help != 0});
  }

  static void scores(void* context, int32_t* totals) noexcept {
    auto& self = *static_cast<Shortlist*>(context);
    try {
      if (self.nodes.empty()) return;
      const std::span columns = self.runner.scores(self.attempt, self.nodes);
      self.nodes.for_each([&](NodeId node) {
        totals[index(node)] = 0;
        for (const ScoreColumn& column : columns) totals[index(node)] += column.weight * column.scaled(node);
      });
    } catch (const PluginFailure&) {
      self.failure = std::current_exception();
    }
  }

  static void postpone(void* context, hoist_text reason) noexcept {
    auto& self = *static_cast<Shortlist*>(context);
    self.attempt.postponed = true;
    self.attempt.decision = HOIST_HOLD;
    self.attempt.reason = to_view(reason);
    self.attempt.wakes_on = 0;
  }

  PluginRunner& runner;
  Attempt& attempt;
  const Instance& plugin;
  Nodes nodes;
  std::exception_ptr failure{};
};

void ask(PluginRunner& runner, Attempt& attempt, const Participant& participant, Nodes nodes) {
  Instance& plugin = *participant.instance;
  const NodeSet kept(nodes);
  hoist_nodes raw = kept.view().raw();
  Shortlist call{runner, attempt, plugin, kept};
  const hoist_reasons reasons{sizeof reasons, &call, Shortlist::add_reason};
  const hoist_shortlist shortlist{sizeof shortlist, 0, &call, &raw, &reasons, Shortlist::scores, Shortlist::postpone};
  plugin.call(plugin.tables().choice.choose, &runner.view().cluster().pod(attempt.pod).abi, participant.shape->compiled,
              &shortlist);
  if (call.failure) std::rethrow_exception(call.failure);
  if (attempt.postponed) return nodes.clear();

  if (!nodes.intersects(kept)) {
    attempt.struck_off.push_back({&plugin, "node(s) didn't satisfy plugin(s) [" + plugin.name() + "]", NodeSet(nodes)});
    attempt.wakes_on = Attempt::any_change;
  }
  nodes.keep(kept);
}

}  // namespace

void run_choosers(PluginRunner& runner, Attempt& attempt, Feasible& feasible) try {
  attempt.struck_off.clear();
  NodeSet nominated;
  if (feasible.nominated_node != no_node) nominated.add(feasible.nominated_node);
  const Nodes nodes = feasible.nominated_node != no_node ? nominated.view() : feasible.nodes;
  for (const Participant& plugin : attempt.participants) {
    if (plugin.runs(Point::choice) && !nodes.empty()) ask(runner, attempt, plugin, nodes);
  }
  if (nodes.empty()) feasible.nominated_node = no_node;
} catch (const PluginFailure& failure) {
  attempt.fail(failure);
  feasible.nodes.clear();
  feasible.nominated_node = no_node;
}

}  // namespace hoist::engine
