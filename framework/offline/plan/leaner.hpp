#pragma once

#include "offline/plan/trials.hpp"

namespace hoist::offline::planning {

/// Outcome::leaner, for a run of the plan `counts`.
std::vector<Counts> leaner_counts(Problem& problem, const Counts& counts, const Run& run);

}  // namespace hoist::offline::planning
