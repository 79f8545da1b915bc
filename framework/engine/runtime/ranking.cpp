#include "engine/runtime/ranking.hpp"

#include <array>
#include <tuple>

// The loops here are plain, a column at a time, because those are what compilers vectorise well. Nodes outside the set
// hold anything, so arithmetic on them is unsigned, and they are masked only at the end.
namespace hoist::engine {
namespace {

/// Nodes are summed a tile at a time, so that the sums stay in the nearest cache however large the cluster is.
constexpr uint32_t tile_blocks = 16;
constexpr size_t half_block = block_size / 2;

constexpr auto lane_bits = [] {
  std::array<uint32_t, half_block> bits{};
  for (size_t i = 0; i < half_block; ++i) bits[i] = 1U << i;
  return bits;
}();

/// Calls `visit(i, mask)` for each node i of a block. The mask is all ones for a member, and otherwise 0.
template <class Visit>
void for_each_lane(uint64_t members, const Visit& visit) {
  const auto low = static_cast<uint32_t>(members);
  const auto high = static_cast<uint32_t>(members >> half_block);
  for (size_t i = 0; i < half_block; ++i) {
    visit(i, -int32_t{(low & lane_bits[i]) == lane_bits[i]});
    visit(half_block + i, -int32_t{(high & lane_bits[i]) == lane_bits[i]});
  }
}

/// ScoreColumn::scaled times the weight, without dividing integers. Every scale is a percentage, 100 * x / divisor,
/// where x = origin + direction * raw lies between 0 and the divisor.
class Scaler {
 public:
  explicit Scaler(const ScoreColumn& column)
      : raw_(column.raw), scale_(column.scale), has_gaps_(column.bounds.has_gaps), factor_(column.weight) {
    const auto min = static_cast<uint32_t>(column.bounds.min);
    divisor_ = static_cast<uint32_t>(column.bounds.max) - (scale_ == HOIST_SCALE_TO_RANGE ? min : 0);
    if (scale_ == HOIST_SCALE_TO_RANGE) origin_ = -min;
    if (scale_ == HOIST_SCALE_MIRRORED) std::tie(origin_, direction_) = std::pair(divisor_ + min, -1U);
    if (scale_ == HOIST_SCALE_FROM_MAX || (scale_ == HOIST_SCALE_MIRRORED && divisor_ == 0)) {
      std::tie(offset_, factor_) = std::pair(100 * factor_, -factor_);
    }
    divisor_ = std::max(divisor_, 1U);  // x is then 0
    multiplier_ = ((100U << shift) - 1) / divisor_ + 1;
  }

  /// Adds to `sums` for `count` nodes from `base` on.
  void add(size_t base, size_t count, uint32_t* sums) const {
    const int32_t* raw = raw_ + base;
    const auto add_each = [=, offset = offset_, factor = factor_, has_gaps = has_gaps_](const auto percent) {
      const auto points = [=](size_t i) { return offset + factor * percent(static_cast<uint32_t>(raw[i])); };
      if (has_gaps) {
        for (size_t i = 0; i < count; ++i) sums[i] += points(i) & -uint32_t{raw[i] != HOIST_NO_SCORE};
      } else {
        for (size_t i = 0; i < count; ++i) sums[i] += points(i);
      }
    };
    const auto by_multiplying = [start = origin_ * multiplier_, step = direction_ * multiplier_](uint32_t score) {
      return (start + step * score) >> shift;
    };
    const auto x = [origin = origin_, direction = direction_, most = divisor_](uint32_t score) {
      return static_cast<double>(std::min(origin + direction * score, most));
    };
    const double divisor = divisor_;

    if (scale_ == HOIST_SCALE_NONE) {
      add_each([](uint32_t score) { return score; });
    } else if (divisor_ > largest_multiplied && scale_ == HOIST_SCALE_TO_RANGE) {
      add_each([=](uint32_t score) { return static_cast<int32_t>(100 * (x(score) / divisor)); });
    } else if (divisor_ > largest_multiplied) {
      add_each([=](uint32_t score) { return static_cast<int32_t>(100 * x(score) / divisor); });
    } else if (scale_ == HOIST_SCALE_TO_RANGE && divisor_ % 50 == 0) {
      // This scale is defined in doubles, where 100 * 0.29, 100 * 0.57 and 100 * 0.58 each fall just short. No other
      // hundredth does.
      add_each([=, a = score_at(29), b = score_at(57), c = score_at(58)](uint32_t score) {
        return by_multiplying(score) - (uint32_t{score == a} | uint32_t{score == b} | uint32_t{score == c});
      });
    } else {
      add_each(by_multiplying);
    }
  }

 private:
  /// Multiplying by the rounded-up 100 * 2^shift / divisor is exact while the divisor's square is below 2^shift.
  static constexpr uint32_t shift = 25;
  static constexpr uint32_t largest_multiplied = 5792;

  /// The raw score that is exactly at this percentage of the range, or else one beyond the range.
  uint32_t score_at(uint32_t percent) const {
    return (percent * divisor_ % 100 == 0 ? percent * divisor_ / 100 : divisor_ + 1) - origin_;
  }

  const int32_t* raw_;
  uint32_t scale_;
  bool has_gaps_;
  uint32_t factor_;
  uint32_t offset_ = 0;
  uint32_t origin_ = 0;
  uint32_t direction_ = 1;
  uint32_t divisor_;
  uint32_t multiplier_;
};

/// Holds until the next call on this thread.
std::span<const Scaler> scalers_for(std::span<const ScoreColumn> columns) {
  thread_local std::vector<Scaler> scalers;
  scalers.clear();
  for (const ScoreColumn& column : columns) scalers.emplace_back(column);
  return scalers;
}

/// The weighted sums of up to `Blocks` blocks.
template <size_t Blocks>
class Sums {
 public:
  Sums(std::span<const Scaler> scalers, size_t first, size_t blocks) : first_(first), count_(blocks * block_size) {
    std::fill_n(sums_.data(), count_, 0);
    for (const Scaler& scaler : scalers) scaler.add(first * block_size, count_, sums_.data());
  }

  /// Of all nodes, members or not.
  int32_t highest() const {
    int32_t top = -1;
    for (size_t i = 0; i < count_; ++i) top = std::max(top, static_cast<int32_t>(sums_[i]));
    return top;
  }

  /// The first best member of a block takes over, if it is better.
  void challenge(size_t block, uint64_t members, NodeId& winner, int32_t& winning_sum) const {
    const auto sum = [sums = &sums_[(block - first_) * block_size]](size_t i) { return static_cast<int32_t>(sums[i]); };
    int32_t best = -1;
    for_each_lane(members, [&](size_t i, int32_t mask) { best = std::max(best, sum(i) | ~mask); });
    if (best <= winning_sum) return;
    const uint64_t equals = members & detail::test_block(0, [=](size_t i) { return sum(i) == best; });
    winner = NodeId(block * block_size + std::countr_zero(equals));
    winning_sum = best;
  }

 private:
  alignas(64) std::array<uint32_t, Blocks * block_size> sums_;
  size_t first_;
  size_t count_;
};

/// They give the same points for the same raw scores.
bool scale_alike(const ScoreColumn& a, const ScoreColumn& b) {
  return a.stamps == b.stamps && a.weight == b.weight && a.scale == b.scale &&
         (a.scale == HOIST_SCALE_NONE || a.bounds == b.bounds);
}

/// The least and the greatest of `read(raw)` over a set with the member `any`.
template <class Read>
std::pair<int32_t, int32_t> extremes(Nodes nodes, const int32_t* raw, NodeId any, Read read) {
  return simd::run([=, set = nodes.raw()] {
    const int32_t filler = read(raw[index(any)]);
    int32_t low = filler;
    int32_t high = filler;
    const auto include = [&](int32_t score) {
      low = std::min(low, score);
      high = std::max(high, score);
    };
    for (size_t w = set.first; w < set.end; ++w) {
      const size_t base = w * block_size;
      if (set.words[w] == ~uint64_t{0}) {
        while (w + 1 < set.end && set.words[w + 1] == ~uint64_t{0}) ++w;
        for (size_t n = base; n < (w + 1) * block_size; ++n) include(read(raw[n]));
      } else if (set.words[w] != 0) {
        for_each_lane(set.words[w],
                      [&](size_t i, int32_t mask) { include(((read(raw[base + i]) ^ filler) & mask) ^ filler); });
      }
    }
    return std::pair(low, high);
  });
}

NodeId first_of(const hoist_nodes& set) {
  uint64_t* end = set.words + set.end;
  const uint64_t* word = std::find_if(set.words + set.first, end, [](uint64_t bits) { return bits != 0; });
  return word == end ? no_node : NodeId((word - set.words) * block_size + std::countr_zero(*word));
}

}  // namespace

Bounds bounds_of(Nodes nodes, const int32_t* raw) {
  const NodeId any = first_of(nodes.raw());
  if (any == no_node) return {};
  if (nodes.narrow() && detail::is_sparse(nodes.raw().words[nodes.raw().first])) {
    Bounds bounds;
    nodes.for_each([&](NodeId node) { bounds.include(raw[index(node)]); });
    return bounds;
  }
  const auto [low, high] = extremes(nodes, raw, any, [](int32_t score) { return score; });
  if (low != HOIST_NO_SCORE) return {low, high};
  const auto gap_last = [](int32_t score) { return score == HOIST_NO_SCORE ? INT32_MAX : score; };
  return {extremes(nodes, raw, any, gap_last).first, high, true};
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
  return simd::run([set = nodes.raw(), scalers = scalers_for(columns)] {
    NodeId winner = no_node;
    int32_t winning_sum = -1;
    for (size_t first = set.first, end = 0; first < set.end; first = std::max(first + 1, end)) {
      if (set.words[first] == 0) continue;
      end = std::min<size_t>(first + tile_blocks, set.end);
      const Sums<tile_blocks> tile(scalers, first, end - first);
      // Most tiles lose even with their other nodes' help, which is cheaper to find out.
      const int32_t ceiling = tile.highest();
      for (size_t w = first; w < end && ceiling > winning_sum; ++w)
        tile.challenge(w, set.words[w], winner, winning_sum);
    }
    return winner;
  });
}

Ranker::Memo* Ranker::memo_for(std::span<const ScoreColumn> columns) {
  uint64_t hash = 0;
  for (const ScoreColumn& column : columns) {
    if (column.stamps == nullptr) return nullptr;
    hash = (hash + std::bit_cast<uintptr_t>(column.stamps)) * 0x9E3779B97F4A7C15U;
  }
  Memo& memo = memos_[(hash >> 32) % memos_.size()];
  if (std::equal(columns.begin(), columns.end(), memo.columns.begin(), memo.columns.end(), scale_alike)) return &memo;
  memo.columns.assign(columns.begin(), columns.end());
  memo.ceilings.clear();
  return nullptr;
}

NodeId Ranker::best(Nodes nodes, std::span<const ScoreColumn> columns) {
  if (columns.empty()) return first_of(nodes.raw());
  Memo* memo = memo_for(columns);
  if (memo == nullptr) return best_node(nodes, columns);
  if (memo->ceilings.size() < nodes.raw().end) memo->ceilings.resize(nodes.raw().end);

  return simd::run([=, set = nodes.raw(), scalers = scalers_for(columns), ceilings = memo->ceilings.data()] {
    NodeId winner = no_node;
    int32_t winning_sum = -1;
    for (size_t w = set.first; w < set.end; ++w) {
      uint64_t stamp = 0;
      for (const ScoreColumn& column : columns) stamp = std::max(stamp, column.stamps[w]);
      if (set.words[w] == 0 || (ceilings[w].stamp == stamp && ceilings[w].sum <= winning_sum)) continue;
      const Sums<1> block(scalers, w, 1);
      ceilings[w] = {stamp, block.highest()};
      if (ceilings[w].sum > winning_sum) block.challenge(w, set.words[w], winner, winning_sum);
    }
    return winner;
  });
}

}  // namespace hoist::engine
