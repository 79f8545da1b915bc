#include "engine/ranking.hpp"

#include <array>
#include <hoist/column.hpp>

// The loops here are long and plain, a column at a time, because those are what compilers vectorise well. Nodes outside
// the set hold anything, so arithmetic on them is unsigned, and they are masked only at the end.
namespace hoist::engine {
namespace {

constexpr size_t lanes = 32;
using Lanes = std::array<int32_t, lanes>;

constexpr auto lane_bits = [] {
  std::array<uint32_t, lanes> bits{};
  for (size_t i = 0; i < lanes; ++i) bits[i] = 1U << i;
  return bits;
}();

constexpr Lanes all_lanes(int32_t value) {
  Lanes filled{};
  filled.fill(value);
  return filled;
}

/// Calls `visit(lane, n, member)` for every node n of each half block that has members.
template <class Visit>
void for_each_lane(const hoist_nodes& set, const Visit& visit) {
  for (size_t half = 2 * size_t{set.first}; half < 2 * size_t{set.end}; ++half) {
    const auto bits = static_cast<uint32_t>(set.words[half / 2] >> half % 2 * lanes);
    if (bits == 0) continue;
    for (size_t i = 0; i < lanes; ++i) visit(i, half * lanes + i, (bits & lane_bits[i]) != 0);
  }
}

/// Every scale is 100 * x / divisor, with x = origin + direction * raw between 0 and the divisor. For a small divisor,
/// multiplying by a float's reciprocal gives the exact quotient: the half that is added keeps it further from a whole
/// number than the rounding error can reach.
template <bool RoundsDown>
struct Division {
  static constexpr int64_t largest_divisor = 1 << 14;

  Division(const ScoreColumn& column, int64_t its_divisor)
      : divisor(static_cast<uint32_t>(its_divisor)), reciprocal(1.0F / static_cast<float>(its_divisor)) {
    const auto min = static_cast<uint32_t>(column.bounds.min);
    if (column.scale == HOIST_SCALE_TO_RANGE) origin = -min;
    if (column.scale == HOIST_SCALE_MIRRORED) {
      flip = UINT32_MAX;
      origin = divisor + min + 1;
    }
    offset = column.scale == HOIST_SCALE_FROM_MAX ? 100 * column.weight : 0;
    factor = column.scale == HOIST_SCALE_FROM_MAX ? -column.weight : column.weight;
  }

  /// The weighted score.
  uint32_t operator()(int32_t raw) const {
    const auto x = static_cast<int32_t>(std::min(origin + (static_cast<uint32_t>(raw) ^ flip), divisor));
    const float hundredfold = 100 * static_cast<float>(x);
    auto quotient = static_cast<int32_t>((hundredfold + 0.5F) * reciprocal);
    if constexpr (RoundsDown) {
      // In doubles, 100 * 0.29, 100 * 0.57 and 100 * 0.58 each fall just short. No other hundredth does.
      const int inexact = int{quotient == 29} | int{quotient == 57} | int{quotient == 58};
      quotient -= inexact & int{quotient * static_cast<int32_t>(divisor) == 100 * x};
    }
    return (offset + factor * quotient) & -int32_t{raw != HOIST_NO_SCORE};
  }

  uint32_t divisor;
  float reciprocal;
  uint32_t origin = 0;
  uint32_t flip = 0;  ///< all ones where the direction is down
  int32_t offset = 0;
  int32_t factor = 0;
};

/// Sets each sum to `points(raw)`, or adds that to it.
template <class Points>
void accumulate(Nodes nodes, const int32_t* raw, Points points, bool is_first, uint32_t* sums) {
  simd::run([=, begin = nodes.column_begin(), end = nodes.column_end()] {
    const Points own = points;  // which no store to `sums` can change
    if (is_first) {
      for (size_t n = begin; n < end; ++n) sums[n] = own(raw[n]);
    } else {
      for (size_t n = begin; n < end; ++n) sums[n] += own(raw[n]);
    }
  });
}

void add_column(Nodes nodes, const ScoreColumn& column, bool is_first, uint32_t* sums) {
  const bool to_range = column.scale == HOIST_SCALE_TO_RANGE;
  const int64_t divisor = int64_t{column.bounds.max} - (to_range ? column.bounds.min : 0);
  if (column.scale == HOIST_SCALE_NONE) {
    const auto times_weight = [weight = static_cast<uint32_t>(column.weight)](uint32_t raw) { return weight * raw; };
    accumulate(nodes, column.raw, times_weight, is_first, sums);
  } else if (divisor <= 0 || divisor > Division<false>::largest_divisor) {
    nodes.for_each([&](NodeId node) {
      sums[index(node)] = (is_first ? 0 : sums[index(node)]) + column.weight * column.scaled(node);
    });
  } else if (to_range && divisor % 50 == 0) {
    accumulate(nodes, column.raw, Division<true>(column, divisor), is_first, sums);
  } else {
    accumulate(nodes, column.raw, Division<false>(column, divisor), is_first, sums);
  }
}

/// The first member with the greatest sum.
NodeId first_greatest(Nodes nodes, const uint32_t* sums) {
  return simd::run([=, set = nodes.raw()] {
    std::array<uint32_t, lanes> tops{};
    for_each_lane(set, [&](size_t lane, size_t n, bool member) {
      tops[lane] = std::max(tops[lane], sums[n] & -uint32_t{member});
    });
    uint32_t top = 0;
    for (const uint32_t each : tops) top = std::max(top, each);
    for (size_t w = set.first; w < set.end; ++w) {
      const uint64_t best = set.words[w] & detail::test_block(w * block_size, [=](size_t n) { return sums[n] == top; });
      if (best != 0) return NodeId(w * block_size + std::countr_zero(best));
    }
    return no_node;
  });
}

}  // namespace

Bounds bounds_of(Nodes nodes, const int32_t* raw) {
  if (nodes.narrow() && (nodes.empty() || detail::is_sparse(nodes.raw().words[nodes.raw().first]))) {
    Bounds bounds;
    nodes.for_each([&](NodeId node) { bounds.include(raw[index(node)]); });
    return bounds;
  }
  return simd::run([=, set = nodes.raw()] {
    Lanes lows = all_lanes(INT32_MAX);
    Lanes highs = all_lanes(INT32_MIN);
    Lanes gaps{};
    for_each_lane(set, [&](size_t lane, size_t n, bool member) {
      const int32_t score = raw[n];
      const int32_t counts = -int32_t{member} & -int32_t{score != HOIST_NO_SCORE};
      lows[lane] = std::min(lows[lane], (score & counts) | (INT32_MAX & ~counts));
      highs[lane] = std::max(highs[lane], (score & counts) | (INT32_MIN & ~counts));
      gaps[lane] |= -int32_t{member} ^ counts;
    });
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    int32_t gap = 0;
    for (size_t lane = 0; lane < lanes; ++lane) {
      low = std::min(low, lows[lane]);
      high = std::max(high, highs[lane]);
      gap |= gaps[lane];
    }
    return Bounds{low, high, gap != 0};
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
  thread_local Column<uint32_t> sums;
  if (sums.size() < nodes.column_end()) sums.resize(nodes.column_end());
  if (columns.empty()) std::fill(sums.data() + nodes.column_begin(), sums.data() + nodes.column_end(), 0);
  for (const ScoreColumn& column : columns) add_column(nodes, column, &column == columns.data(), sums.data());
  return first_greatest(nodes, sums.data());
}

}  // namespace hoist::engine
