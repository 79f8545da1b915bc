#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/scheduler.hpp"
#include "manifest/input.hpp"

namespace hoist::offline {

struct Selection {
  std::vector<PodId> pending;
  std::vector<manifest::Replica> refused;  ///< by admission
};

/// The pending pods that a user named, or all if `names` is empty. `input` is all that the scheduler was given.
///
/// A name is "namespace/name", or bare if it is in `default` or in only one namespace. If no pod has the name, it
/// stands for the pending pods of the workload that has. A kind may come first, as in "deploy/web" or
/// "Deployment/shop/web". Throws InputError for any other name.
Selection select_pending(const engine::Scheduler& scheduler, const manifest::Input& input,
                         std::span<const std::string> names);

}  // namespace hoist::offline
