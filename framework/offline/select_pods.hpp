#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/scheduler.hpp"

namespace hoist::offline {

/// The pending pods that a user named, or all if `names` is empty. A name is "namespace/name", or bare if it is in
/// `default` or in only one namespace. Throws InputError for any other. `loaded` is all that the scheduler was given.
std::vector<PodId> select_pending(const engine::Scheduler& scheduler, const model::Snapshot& loaded,
                                  std::span<const std::string> names);

}  // namespace hoist::offline
