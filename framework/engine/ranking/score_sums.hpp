#pragma once

#include <array>
#include <hoist/nodes.hpp>
#include <span>
#include <tuple>
#include <vector>

#include "engine/ranking/score_column.hpp"

// Adds up columns of scores, for ranking.cpp and ranker.cpp. The loops here are plain, a column at a time, because
// those are what compilers vectorise well. Nodes outside the set hold anything, so arithmetic on them is unsigned, and
// they are masked only at the end.
namespace hoist::engine {

/// Nodes are summed a tile at a time, so that the sums stay in the nearest cache however large the cluster is.
inline constexpr uint32_t tile_blocks = 16;
inline constexpr size_t half_block = block_size / 2;

inline constexpr auto lane_bits = [] {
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
      : raw_(column.raw),
        ceilings_(column.is_complete ? nullptr : column.ceilings),
        scale_(column.scale),
        has_gaps_(column.bounds.has_gaps),
        factor_(column.weight) {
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
  void add(size_t base, size_t count, uint32_t* __restrict sums) const {
    if (ceilings_ != nullptr) {
      const uint8_t* __restrict ceilings = ceilings_ + base;
      const uint32_t factor = factor_;
      for (size_t i = 0; i < count; ++i) sums[i] += factor * ceilings[i];
      return;
    }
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
  const uint8_t* ceilings_;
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
inline std::span<const Scaler> scalers_for(std::span<const ScoreColumn> columns) {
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

  /// -1 if the block has no members.
  int32_t highest_member(size_t block, uint64_t members) const {
    const uint32_t* sums = &sums_[(block - first_) * block_size];
    int32_t best = -1;
    for_each_lane(members,
                  [&](size_t i, int32_t mask) { best = std::max(best, static_cast<int32_t>(sums[i]) | ~mask); });
    return best;
  }

  /// Calls `visit(domain, highest_member)` for each domain of the label.
  template <class Visit>
  void highest_by_domain(size_t block, uint64_t members, const hoist_label& label, const Visit& visit) const {
    const uint32_t* sums = &sums_[(block - first_) * block_size];
    const uint32_t* domains = label.domains + block * block_size;
    alignas(64) std::array<int32_t, block_size> masked;
    for_each_lane(members, [&](size_t i, int32_t mask) { masked[i] = static_cast<int32_t>(sums[i]) | ~mask; });
    for (uint32_t domain = 0; domain < label.domain_end; ++domain) {
      int32_t best = -1;
      for (size_t i = 0; i < block_size; ++i) best = std::max(best, masked[i] | -int32_t{domains[i] != domain});
      visit(domain, best);
    }
  }

  /// Adds points[d] for the nodes of each domain d.
  void add_by_domain(const uint32_t* domains, std::span<const int32_t> points) {
    const uint32_t* __restrict own = domains + first_ * block_size;
    const size_t count = count_;
    for (uint32_t domain = 0; domain < points.size(); ++domain) {
      const auto amount = static_cast<uint32_t>(points[domain]);
      if (amount == 0) continue;
      // GCC turns `own[i] == domain ? amount : 0` into a branch here, and then does not vectorise the loop.
      for (size_t i = 0; i < count; ++i) sums_[i] += amount & -uint32_t{own[i] == domain};
    }
  }

  /// The nodes of a block that have at least this sum, members or not.
  uint64_t at_least(size_t block, int32_t least) const {
    const uint32_t* sums = &sums_[(block - first_) * block_size];
    return detail::test_block(0, [=](size_t i) { return static_cast<int32_t>(sums[i]) >= least; });
  }

  /// The first best member of a block takes over, if it is better.
  void challenge(size_t block, uint64_t members, NodeId& winner, int32_t& winning_sum) const {
    const int32_t best = highest_member(block, members);
    if (best <= winning_sum) return;
    winner = NodeId(block * block_size + std::countr_zero(members & at_least(block, best)));
    winning_sum = best;
  }

 private:
  alignas(64) std::array<uint32_t, Blocks * block_size> sums_;
  size_t first_;
  size_t count_;
};

}  // namespace hoist::engine
