#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/scheduler.hpp"

namespace hoist::offline {

/// What each node holds at one moment. Every vector follows the order of the input's nodes.
struct Occupancy {
  struct Pod {
    engine::PodName name;
    Value node;  ///< null if the pod is on none
    Value requests;
    bool is_placed = false;  ///< by the command
  };

  std::map<std::string, std::vector<int64_t>, std::less<>> requested;  ///< by resource
  std::vector<uint32_t> placed;                                        ///< pods that the command put there
  std::vector<bool> removed;
  std::vector<Pod> pods;  ///< in no fixed order
};

Occupancy occupancy(const engine::Scheduler& scheduler, std::span<const model::NodeSpec> nodes,
                    std::span<const engine::Placement> placements);

}  // namespace hoist::offline
