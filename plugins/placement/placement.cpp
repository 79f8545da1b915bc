#include "constraints.hpp"
#include "greedy.hpp"
#include "search.hpp"

HOIST_PLUGINS(hoist::placement::PlacementConstraints, hoist::placement::GreedyPlacement,
              hoist::placement::BacktrackingPlacement)
