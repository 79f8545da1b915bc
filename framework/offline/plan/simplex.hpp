#pragma once

#include <vector>

namespace hoist::offline::planning {

/// Find amounts from 0 to `most` for which each row's weighted sum is at least its need, at the lowest price. No price
/// is negative, and the amounts `most` meet every need.
struct LinearProgram {
  std::vector<double> prices;
  std::vector<double> most;
  std::vector<std::vector<double>> rows;
  std::vector<double> needs;
};

struct LinearSolution {
  std::vector<double> amounts;
  /// Worked out afresh from the dual values, so it is a true bound even if rounding has led the method astray.
  double bound = 0;
};

LinearSolution solve(const LinearProgram& program);

}  // namespace hoist::offline::planning
