#pragma once

#include "offline/plan/outcome.hpp"

namespace hoist::offline::planning {

/// Sets Outcome::trimmed and Outcome::resized, for a run of the plan `counts`.
void find_leaner(Problem& problem, const Counts& counts, const Run& run, Outcome& outcome);

}  // namespace hoist::offline::planning
