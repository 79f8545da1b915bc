#include "offline/occupancy.hpp"

#include <set>

#include "model/cluster.hpp"

namespace hoist::offline {

Occupancy occupancy(const engine::Scheduler& scheduler, std::span<const model::NodeSpec> nodes,
                    std::span<const engine::Placement> placements) {
  const model::Cluster& cluster = scheduler.cluster();
  std::set<std::pair<Value, Value>> placed_pods;
  for (const engine::Placement& placement : placements) placed_pods.emplace(placement.pod.space, placement.pod.name);

  Occupancy result;
  std::unordered_map<Value, uint32_t> placed;
  for (uint32_t id = 0; id < cluster.pod_id_end(); ++id) {
    if (!cluster.has(PodId(id))) continue;
    const model::PodSpec pod = cluster.spec(PodId(id));
    const bool is_placed = pod.node && placed_pods.contains({pod.space, pod.name});
    result.pods.push_back({{PodId(id), pod.space, pod.name}, pod.node, pod.body["requests"], is_placed});
    placed[pod.node] += is_placed ? 1 : 0;
  }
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
