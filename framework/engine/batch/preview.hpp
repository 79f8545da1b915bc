#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/outcome.hpp"

namespace hoist::engine {

/// What the next attempt would do with a batch that starts all or nothing.
struct BatchPreview {
  /// Corrects an explanation of one member, which was made for that member alone.
  void amend(Explanation& explanation, Value planned_node_name) const;
  /// no_node if the plan does not place the pod.
  NodeId node_of(PodId pod) const;

  std::string title;
  std::string plugin;   ///< the Batch plugin's name
  std::string message;  ///< why the batch cannot start on the cluster as it is; empty if it can
  /// The pods that were planned, each with its node or no_node. Empty for a batch whose pods start one by one.
  std::unordered_map<PodId, NodeId> nodes;
  std::vector<PodName> victims;
};

}  // namespace hoist::engine
