#pragma once

#include <string>
#include <vector>

#include "manifest/input.hpp"

/// What Cluster Autoscaler and Karpenter leave alone. A plan leaves alone whatever either of them would.
namespace hoist::offline::planning {

/// Why the node must not be turned off, whatever its pods, or nothing.
std::string why_node_stays(const model::NodeSpec& node);

/// For each pod of the input: why it must not be evicted, as the end of a sentence about the pod, or nothing.
std::vector<std::string> why_pods_stay(const manifest::Input& input);

}  // namespace hoist::offline::planning
