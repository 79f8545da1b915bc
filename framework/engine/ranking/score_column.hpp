#pragma once

#include <hoist/abi/score.h>

#include <algorithm>
#include <cstdint>
#include <hoist/ids.hpp>

namespace hoist::engine {

/// The range of some raw scores.
struct Bounds {
  void include(const Bounds& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    has_gaps = has_gaps || other.has_gaps;
  }
  void include(int32_t score) { include(score == HOIST_NO_SCORE ? Bounds{.has_gaps = true} : Bounds{score, score}); }
  /// All nodes have the same score, so it favours none.
  bool flat() const { return min > max || (min == max && !has_gaps); }
  bool is_percent() const { return min >= 0 && max <= 100 && !has_gaps; }
  bool operator==(const Bounds&) const = default;

  int32_t min = INT32_MAX;
  int32_t max = INT32_MIN;
  bool has_gaps = false;  ///< some node has HOIST_NO_SCORE, which min and max leave out
};

struct ScoreColumn {
  /// From 0 to 100, before the weight. This is the rule; best_node is a faster way to the same result.
  int32_t scaled(NodeId node) const { return scale_of(raw[index(node)]); }
  int32_t scale_of(int64_t score) const;

  const int32_t* raw = nullptr;
  int32_t weight = 1;
  uint32_t scale = HOIST_SCALE_NONE;
  Bounds bounds;  ///< over the feasible nodes; without a scale, any that contain those
  /// Of a cached column: for each block, a number that changes with its scores, to one that no block had before.
  const uint64_t* stamps = nullptr;
  /// If false, `raw` has only the scores that the Ranker has asked for. It may then go by `ceilings`.
  bool is_complete = true;
  const uint8_t* ceilings = nullptr;  ///< see hoist_bounds.score_ceilings
  /// Or it may go by the best scaled score in each domain of a label.
  const hoist_label* label = nullptr;
  const int32_t* best_by_domain = nullptr;
};

inline int32_t ScoreColumn::scale_of(int64_t score) const {
  const int64_t min = bounds.min;
  const int64_t max = bounds.max;
  if (score == HOIST_NO_SCORE) return 0;
  switch (scale) {
    case HOIST_SCALE_TO_MAX:
      return static_cast<int32_t>(max == 0 ? 0 : 100 * score / max);
    case HOIST_SCALE_FROM_MAX:
      return static_cast<int32_t>(max == 0 ? 100 : 100 - 100 * score / max);
    case HOIST_SCALE_MIRRORED:
      return static_cast<int32_t>(max == 0 ? 100 : 100 * (max + min - score) / max);
    case HOIST_SCALE_TO_RANGE:
      if (max == min) return 0;
      return static_cast<int32_t>(100.0 * (static_cast<double>(score - min) / static_cast<double>(max - min)));
    default:
      return static_cast<int32_t>(score);
  }
}

}  // namespace hoist::engine
