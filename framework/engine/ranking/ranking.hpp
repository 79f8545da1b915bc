#pragma once

#include <hoist/nodes.hpp>
#include <span>

#include "engine/ranking/score_column.hpp"

/// From columns of raw scores to the best node.
namespace hoist::engine {

Bounds bounds_of(Nodes nodes, const int32_t* raw);
/// The same, for scores that are known to lie within `outer`. It stops as soon as it has met both ends.
Bounds bounds_within(const Bounds& outer, Nodes nodes, const int32_t* raw);

/// The first of the nodes with the highest weighted sum, or no_node if there are none. All columns must be complete.
NodeId best_node(Nodes nodes, std::span<const ScoreColumn> columns);

}  // namespace hoist::engine
