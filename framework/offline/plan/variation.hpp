#pragma once

#include <optional>

#include "offline/plan/dice.hpp"
#include "offline/plan/problem.hpp"

namespace hoist::offline::planning {

/// A random plan near `parent` that meets the covering and costs less than `limit`, if this try finds one. It adds a
/// few nodes or none, and then drops others: up to about `reach`. `burdens` say how hard each offer's nodes are to
/// empty, from 0 to 1, and no count goes below `least`.
struct Variation {
  const Problem& problem;
  const Covering& covering;
  const Counts& least;
  std::span<const double> burdens;
  Cost limit;
  size_t reach;

  std::optional<Counts> of(const Counts& parent, Dice& dice) const;
};

}  // namespace hoist::offline::planning
