#pragma once

#include <optional>

#include "offline/plan/problem.hpp"

namespace hoist::offline::planning {

/// All counts that meet the covering and cost less than `limit`, the cheapest first. None if they are more than `most`,
/// or too hard to list.
std::optional<std::vector<Counts>> all_cheaper(const Problem& problem, const Covering& covering, Cost limit,
                                               size_t most);

}  // namespace hoist::offline::planning
