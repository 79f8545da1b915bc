#pragma once

#include "offline/plan/trials.hpp"

namespace hoist::offline::planning {

struct Choice {
  Counts counts;
  Price bound = 0;  ///< on the price of any counts that place the same pods
  bool is_optimal = false;
};

/// The counts that fail the fewest pods, and among those cost the least, as far as the search's budget goes. The search
/// goes below `least` only if the problem is small enough to try everything.
Choice search(Problem& problem, Trials& trials, Counts least);

}  // namespace hoist::offline::planning
