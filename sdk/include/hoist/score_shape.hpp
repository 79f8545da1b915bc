#pragma once

#include <array>
#include <hoist/argument.hpp>

namespace hoist {

/// A score from 0 to 100 for each percentage of fullness.
using ScoreShape = std::array<int64_t, 101>;

/// From kube-scheduler's list of {utilization, score}. Joins the points with straight lines, and is flat beyond the
/// ends.
inline ScoreShape read_score_shape(const Argument& shape) {
  if (shape.value().empty()) shape.fail("needs at least one point, such as {\"utilization\": 100, \"score\": 10}");
  ScoreShape by_percent{};
  int64_t x0 = -1;
  int64_t y0 = 0;
  for (const Argument& point : shape.items()) {
    const int64_t x1 = point.only({"utilization", "score"})["utilization"].integer(0, 0, 100);
    const int64_t y1 = 10 * point["score"].integer(0, 0, 10);
    if (x1 <= x0) point["utilization"].fail("must be above that of the point before");
    for (int64_t x = x0 + 1; x <= 100; ++x) {
      by_percent[x] = x0 < 0 || x > x1 ? y1 : y0 + (y1 - y0) * (x - x0) / (x1 - x0);
    }
    x0 = x1;
    y0 = y1;
  }
  return by_percent;
}

}  // namespace hoist
