#pragma once

#include <hoist/abi/score.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <hoist/nodes.hpp>
#include <span>
#include <vector>

/// From columns of raw scores to the best node.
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

Bounds bounds_of(Nodes nodes, const int32_t* raw);

struct ScoreColumn {
  /// From 0 to 100, before the weight. This is the rule; best_node is a faster way to the same result.
  int32_t scaled(NodeId node) const;

  const int32_t* raw = nullptr;
  int32_t weight = 1;
  uint32_t scale = HOIST_SCALE_NONE;
  Bounds bounds;  ///< over the feasible nodes; without a scale, any that contain those
  /// Of a cached column: for each block, a number that changes with its scores, to one that no block had before.
  const uint64_t* stamps = nullptr;
};

/// The first of the nodes with the highest weighted sum, or no_node if there are none.
NodeId best_node(Nodes nodes, std::span<const ScoreColumn> columns);

/// best_node for pods that come again. Where all columns are cached, it remembers the highest sum in each block, and
/// adds up only the blocks that changed or could hold the winner.
class Ranker {
 public:
  NodeId best(Nodes nodes, std::span<const ScoreColumn> columns);

 private:
  struct Ceiling {
    uint64_t stamp = 0;  ///< the newest of the columns' when it was found
    int32_t sum = 0;     ///< over all of the block's nodes, feasible or not
  };
  struct Memo {
    std::vector<ScoreColumn> columns;
    std::vector<Ceiling> ceilings;
  };

  /// Null for columns that are not all cached, or that are new.
  Memo* memo_for(std::span<const ScoreColumn> columns);

  std::array<Memo, 64> memos_;
};

}  // namespace hoist::engine
