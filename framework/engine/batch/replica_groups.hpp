#pragma once

#include <span>
#include <vector>

#include "model/cluster.hpp"

namespace hoist::engine {

/// Numbers the replica groups of a batch densely, and returns each pod's: see hoist_request.kind.
///
/// Controllers label each replica with its index or its name, which would put each replica in a group of its own. So a
/// label is overlooked if its value is a number or the pod's name, unless some spec of the batch mentions both its key
/// and its value. For example, if the members have an affinity to `rank: "0"`, then the member with that label is a
/// group by itself, and ranks 1 and up are one group. A wrong guess breaks no rule: groups only guide the search, and
/// the plugins still check every placement for the pod itself.
std::vector<uint32_t> replica_groups_of(const model::Cluster& cluster, std::span<const PodId> pods);

}  // namespace hoist::engine
