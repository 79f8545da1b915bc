#include "engine/ranking.hpp"

#include <array>

namespace hoist::engine {
namespace {

using Block = std::array<int32_t, block_size>;

/// Calls `visit(i, is_member)` for each node of a block, in a form that vectorises.
template <class Visit>
void for_each_lane(uint64_t word, const Visit& visit) {
  for (size_t half = 0; half < block_size; half += 32) {
    const auto bits = static_cast<uint32_t>(word >> half);
    for (uint32_t i = 0; i < 32; ++i) visit(half + i, (bits >> i & 1U) != 0);
  }
}

/// Every scale is 100 * x / divisor, with x = origin + direction * raw between 0 and the divisor. For a small divisor,
/// multiplying by a float's reciprocal gives the exact quotient: the half that is added keeps it further from a whole
/// number than the rounding error can reach.
class Division {
 public:
  static constexpr int64_t largest_divisor = 1 << 14;

  explicit Division(const ScoreColumn& column) {
    const int64_t min = column.bounds.min;
    const int64_t max = column.bounds.max;
    const int64_t divisor = column.scale == HOIST_SCALE_TO_RANGE ? max - min : max;
    usable_ = divisor > 0 && divisor <= largest_divisor;
    if (!usable_) return;
    if (column.scale == HOIST_SCALE_TO_RANGE) origin_ = static_cast<uint32_t>(-min);
    if (column.scale == HOIST_SCALE_MIRRORED) origin_ = static_cast<uint32_t>(max + min);
    if (column.scale == HOIST_SCALE_MIRRORED) direction_ = UINT32_MAX;
    divisor_ = static_cast<uint32_t>(divisor);
    reciprocal_ = 1.0F / static_cast<float>(divisor);
    offset_ = column.scale == HOIST_SCALE_FROM_MAX ? 100 * column.weight : 0;
    factor_ = column.scale == HOIST_SCALE_FROM_MAX ? -column.weight : column.weight;
    rounds_down_ = column.scale == HOIST_SCALE_TO_RANGE && divisor % 50 == 0;
  }

  bool usable() const { return usable_; }

  void add(const int32_t* raw, Block& sums) const {
    rounds_down_ ? add_lanes<true>(raw, sums) : add_lanes<false>(raw, sums);
  }

 private:
  template <bool RoundsDown>
  void add_lanes(const int32_t* raw, Block& sums) const {
    const Division self = *this;
    for (size_t i = 0; i < block_size; ++i) {
      // Nodes outside the set hold anything, so wrap and clamp.
      const uint32_t x = std::min(self.origin_ + self.direction_ * static_cast<uint32_t>(raw[i]), self.divisor_);
      const auto hundredfold = static_cast<int32_t>(100 * x);
      auto quotient = static_cast<int32_t>((static_cast<float>(hundredfold) + 0.5F) * self.reciprocal_);
      if constexpr (RoundsDown) {
        // In doubles, 100 * 0.29, 100 * 0.57 and 100 * 0.58 each fall just short. No other hundredth does.
        const int inexact = int{quotient == 29} | int{quotient == 57} | int{quotient == 58};
        quotient -= inexact & int{quotient * static_cast<int32_t>(self.divisor_) == hundredfold};
      }
      sums[i] += (self.offset_ + self.factor_ * quotient) & -int32_t{raw[i] != HOIST_NO_SCORE};
    }
  }

  uint32_t origin_ = 0;
  uint32_t direction_ = 1;
  uint32_t divisor_ = 0;
  float reciprocal_ = 0;
  int32_t offset_ = 0;
  int32_t factor_ = 0;
  bool rounds_down_ = false;
  bool usable_ = false;
};

/// The weighted sums of one block, with -1 for nodes outside the set.
void sum_block(size_t base, uint64_t word, std::span<const ScoreColumn> columns, const Division* divisions,
               Block& sums) {
  sums.fill(0);
  for (size_t c = 0; c < columns.size(); ++c) {
    const ScoreColumn& column = columns[c];
    const int32_t* raw = column.raw + base;
    if (column.scale == HOIST_SCALE_NONE) {
      const auto weight = static_cast<uint32_t>(column.weight);
      for (size_t i = 0; i < block_size; ++i) {
        sums[i] = static_cast<int32_t>(static_cast<uint32_t>(sums[i]) + weight * static_cast<uint8_t>(raw[i]));
      }
    } else if (divisions[c].usable()) {
      divisions[c].add(raw, sums);
    } else {
      for (uint64_t rest = word; rest != 0; rest &= rest - 1) {
        const size_t i = std::countr_zero(rest);
        sums[i] += column.weight * column.scaled(NodeId(base + i));
      }
    }
  }
  if (word != ~uint64_t{0}) for_each_lane(word, [&](size_t i, bool member) { sums[i] = member ? sums[i] : -1; });
}

}  // namespace

Bounds bounds_of(Nodes nodes, const int32_t* raw) {
  // HOIST_NO_SCORE is the least int32_t. Less one it wraps to the greatest, and so stays out of a second minimum.
  const auto before = [](int32_t score) { return static_cast<int32_t>(static_cast<uint32_t>(score) - 1); };
  return simd::run([=, set = nodes.raw()] {
    int32_t min = INT32_MAX;
    int32_t min_before = INT32_MAX;
    int32_t max = INT32_MIN;
    const auto include = [&](int32_t score, bool member) {
      const int32_t keep = -int32_t{member};
      min = std::min(min, (score & keep) | (INT32_MAX & ~keep));
      min_before = std::min(min_before, (before(score) & keep) | (INT32_MAX & ~keep));
      max = std::max(max, (score & keep) | (INT32_MIN & ~keep));
    };
    for (size_t w = set.first; w < set.end; ++w) {
      const int32_t* block = raw + w * block_size;
      if (detail::is_sparse(set.words[w])) {
        for (uint64_t rest = set.words[w]; rest != 0; rest &= rest - 1) include(block[std::countr_zero(rest)], true);
      } else {
        for_each_lane(set.words[w], [&](size_t i, bool member) { include(block[i], member); });
      }
    }
    return Bounds{min_before == INT32_MAX ? INT32_MAX : min_before + 1, max, min == HOIST_NO_SCORE};
  });
}

int32_t ScoreColumn::scaled(NodeId node) const {
  const int64_t score = raw[index(node)];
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

NodeId best_node(Nodes nodes, std::span<const ScoreColumn> columns) {
  thread_local std::vector<Division> reused;
  reused.clear();
  for (const ScoreColumn& column : columns) reused.emplace_back(column);

  return simd::run([=, set = nodes.raw(), divisions = reused.data()] {
    NodeId best = no_node;
    int32_t best_sum = -1;
    alignas(64) Block sums;
    for (size_t w = set.first; w < set.end; ++w) {
      if (set.words[w] == 0) continue;
      sum_block(w * block_size, set.words[w], columns, divisions, sums);
      int32_t top = -1;
      for (const int32_t sum : sums) top = std::max(top, sum);
      if (top <= best_sum) continue;
      best_sum = top;
      best = NodeId(w * block_size + std::countr_zero(detail::test_block(0, [&](size_t i) { return sums[i] == top; })));
    }
    return best;
  });
}

}  // namespace hoist::engine
