#pragma once

#include <hoist/plugin.hpp>
#include <vector>

#include "ceilings.hpp"
#include "estimates.hpp"
#include "strategy.hpp"
#include "vector_scores.hpp"

namespace hoist::resource_fit {

class NodeResourcesBalancedAllocation {
 public:
  static constexpr auto description = "Prefers nodes whose resources would be equally full.";
  static constexpr auto depends = Depends::node_and_pods;

  using Asks = std::vector<Ask>;

  explicit NodeResourcesBalancedAllocation(Setup& setup)
      : usages_(scored_resources(setup.cluster(),
                                 setup.argument("resources", "Lists {name} to balance; cpu and memory by default."))),
        scores_change_(setup
                           .argument("scoreChange",
                                     "Whether to score by how the pod changes the balance, as from "
                                     "Kubernetes 1.36; false by default.")
                           .boolean(false)) {
    for (const Usage& usage : usages_) setup.declare_pod_fields({"requests[" + std::string(usage.name().text()) + "]"});
  }

  Asks compile(Pod pod) const {
    Asks asks;
    asks.reserve(usages_.size());
    for (const Usage& usage : usages_) {
      const int64_t amount = pod["requests"][usage.name()].integer().value_or(0);
      if (!usage.omitted(amount)) asks.push_back({&usage, amount});
    }
    return asks;
  }

  /// Pods that ask for nothing would all go to the node that happens to be best balanced.
  static Skip skips(const Asks& asks) {
    const bool asks_nothing = std::all_of(asks.begin(), asks.end(), [](const Ask& ask) { return ask.amount == 0; });
    return skip_if(asks_nothing, Skip::score | Skip::events);
  }

  void on_node(NodeId node, Value fields) {
    for (Usage& usage : usages_) usage.on_node(node, bool(fields));
  }

  void on_pod(const PodEvent& event, const Asks& asks) {
    for (const Ask& ask : asks) usages_[ask.usage - usages_.data()].add(event.node, event.delta() * ask.amount);
  }

  void score(const Asks& shape, Nodes nodes, int32_t* scores) const {
    if (scores_change_) return score_change(shape, nodes, scores);
    const std::span<const Ask> asks = shape;
    const auto one = [=](NodeId node) { scores[index(node)] = balance(asks, node); };
    if (asks.size() != 2 || !doubles_are_exact(asks)) return nodes.for_each(one);
    nodes.for_each_block(
        [=](size_t base, uint64_t /*members*/) {
          if (!estimate_balance_block(asks[0], asks[1], base, scores))
            score_balance_block(asks[0], asks[1], base, scores);
        },
        one);
  }

  bool score_ceilings(const Asks& asks, Nodes nodes, uint8_t* ceilings) const {
    return !scores_change_ && write_balance_ceilings(asks, nodes, ceilings);
  }

 private:
  /// A pod that leaves the balance as it is gets 75.
  static void score_change(const Asks& asks, Nodes nodes, int32_t* scores) {
    Asks nothing = asks;
    for (Ask& ask : nothing) ask.amount = 0;
    nodes.for_each(
        [&](NodeId node) { scores[index(node)] = 50 + (50 + balance(asks, node) - balance(nothing, node)) / 2; });
  }

  std::vector<Usage> usages_;
  bool scores_change_;
};

}  // namespace hoist::resource_fit
