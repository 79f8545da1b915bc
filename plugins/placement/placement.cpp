#include "backtracking_placement.hpp"
#include "greedy_placement.hpp"
#include "placement_constraints.hpp"

HOIST_PLUGINS(hoist::placement::PlacementConstraints, hoist::placement::GreedyPlacement,
              hoist::placement::BacktrackingPlacement)
