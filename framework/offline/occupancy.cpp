#include "offline/occupancy.hpp"

#include "model/cluster.hpp"

namespace hoist::offline {

Occupancy occupancy(const engine::Scheduler& scheduler, std::span<const model::NodeSpec> nodes,
                    std::span<const engine::Placement> placements) {
  const model::Cluster& cluster = scheduler.cluster();
  std::unordered_map<Value, uint32_t> placed;
  for (const engine::Placement& placement : placements) ++placed[placement.node];

  Occupancy result;
  for (const model::NodeSpec& node : nodes) {
    const NodeId id = cluster.find_node(node.name);
    result.placed.push_back(placed[node.name]);
    result.removed.push_back(id == no_node);
    for (const auto& [name, column] : cluster.resources()) {
      result.requested[std::string(name.text())].push_back(id == no_node ? 0 : column.requested[index(id)]);
    }
  }
  return result;
}

}  // namespace hoist::offline
