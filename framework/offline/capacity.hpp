#pragma once

#include <functional>
#include <string>
#include <vector>

#include "manifest/input.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// One reason why nodes take no further replica.
struct Limit {
  std::string plugin;
  std::string reason;
  size_t nodes = 0;
  size_t filled_nodes = 0;  ///< those of them that took a replica first
};

struct Capacity {
  manifest::Template of;
  std::vector<engine::Placement> placements;  ///< of the replicas that fit
  size_t nodes = 0;                           ///< that took any
  bool at_least = false;                      ///< counting stopped before room did
  std::string message;                        ///< why not one more
  std::vector<Limit> limits;                  ///< what ran out on the most nodes comes first
};

/// Places what is pending, and then replicas until one stays pending or `most` are placed. The scheduler must be one
/// that evicts nothing.
Capacity measure_capacity(engine::Scheduler& scheduler, const manifest::Template& of,
                          const std::function<manifest::Replica()>& next_replica, size_t most,
                          const OnProgress& progress);

}  // namespace hoist::offline
