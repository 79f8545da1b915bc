#pragma once

#include <hoist/owners.hpp>
#include <hoist/plugin.hpp>

#include "cost.hpp"

namespace hoist::packing {

class LeastStranded {
 public:
  static constexpr auto description = "Prefers the node where a pod strands the least, given the pods that run.";

  struct Shape {
    std::vector<Ask> asks;
    Appetite* appetite = nullptr;  ///< null for a pod that belongs to its node, and so is not part of the mix
  };

  explicit LeastStranded(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"requests", owner_kinds_path});
    setup.declare_node_fields({"allocatable"});
  }

  Shape compile(Pod pod) {
    Shape shape;
    for (const auto [name, amount] : pod["requests"].members()) {
      if (const int64_t asked = amount.integer().value_or(0); asked > 0) shape.asks.push_back({&supply(name), asked});
    }
    std::ranges::sort(shape.asks, {}, [](const Ask& ask) { return ask.supply->name().text(); });
    if (!is_daemon(pod)) shape.appetite = &mix_.appetite_of(shape.asks);
    return shape;
  }

  void on_node(NodeId node, Value fields) {
    for (const auto [name, amount] : fields["allocatable"].members()) supply(name);
    costs_.resize(cluster_.capacity());
    for (auto& [name, each] : supplies_) {
      each.resize(cluster_.capacity());
      each.update(node);
    }
  }

  void on_pod(const PodEvent& event, const Shape& shape) {
    for (const Ask& ask : shape.asks)
      ask.supply->add_pod(event.node, event.delta() * ask.amount, shape.appetite == nullptr);
    if (shape.appetite != nullptr) shape.appetite->add(shape.asks, event.delta());
  }

  /// Only the very best nodes get 100, since rounding must not make others their equals. The rest are scored by how
  /// much more they cost, so that a node's score does not depend on how bad the worst node is.
  void score(const Shape& shape, Nodes nodes, int32_t* scores) {
    cost_.prepare(shape.asks, by_name_, mix_);
    float* costs = costs_.data();
    alignas(64) std::array<float, block_size> lowest;
    lowest.fill(unfit);
    nodes.for_each_block(
        [&, costs](size_t base, uint64_t members) {
          cost_.of_nodes<block_size>(base, costs);
          const std::array halves{static_cast<uint32_t>(members), static_cast<uint32_t>(members >> 32U)};
          for (size_t half = 0; half < 2; ++half) {
            float* own = costs + base + 32 * half;
            for (uint32_t i = 0; i < 32; ++i) own[i] = (halves[half] >> i & 1U) != 0 ? own[i] : unfit;
          }
          for (size_t i = 0; i < block_size; ++i) lowest[i] = costs[base + i] < lowest[i] ? costs[base + i] : lowest[i];
        },
        [&, costs](NodeId node) {
          cost_.of_nodes<1>(index(node), costs);
          lowest[0] = std::min(lowest[0], costs[index(node)]);
        });

    const auto set = [=, least = std::ranges::min(lowest)](size_t n) {
      const float excess = costs[n] - least;
      scores[n] = static_cast<int32_t>(99.5F * half_score_cost / (half_score_cost + excess)) + (excess > 0 ? 0 : 1);
    };
    nodes.for_each_block(
        [=](size_t base, uint64_t /*members*/) {
          for (size_t i = 0; i < block_size; ++i) set(base + i);
        },
        [=](NodeId node) { set(index(node)); });
  }

 private:
  static constexpr float unfit = std::numeric_limits<float>::max();
  /// A node that costs this much more than the best gets half the score.
  static constexpr float half_score_cost = 0.2F;

  Supply& supply(Value name) {
    const auto [entry, is_new] = supplies_.try_emplace(name.text(), cluster_, name);
    if (is_new) {
      entry->second.resize(cluster_.capacity());
      by_name_.clear();
      for (const auto& [text, each] : supplies_) by_name_.push_back(&each);
    }
    return entry->second;
  }

  Cluster cluster_;
  std::map<std::string_view, Supply> supplies_;
  std::vector<const Supply*> by_name_;
  Mix mix_;
  Cost cost_;
  Column<float> costs_;
};

}  // namespace hoist::packing
