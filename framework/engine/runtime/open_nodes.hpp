#pragma once

#include <span>
#include <vector>

#include "engine/runtime/profiles.hpp"

namespace hoist::engine {

/// See Scheduler::open_nodes.
std::vector<uint32_t> find_open_nodes(View& view, Profiles& profiles, std::span<const PodId> pods,
                                      std::vector<NodeSet>& sets);

}  // namespace hoist::engine
