#pragma once

#include "offline/plan/problem.hpp"

namespace hoist::offline::planning {

/// What any plan must supply so that these pods have a place.
Covering demands_of(const Problem& problem, std::span<const Need> needs);

/// What must come on top of `counts` for these pods, which found no room. Its counts are the additions.
Covering further_demands_of(const Problem& problem, std::span<const Need> needs, const Counts& counts);

}  // namespace hoist::offline::planning
