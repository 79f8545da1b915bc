#pragma once

#include <algorithm>
#include <cmath>

#include "usage.hpp"

/// The scores of exactly two resources for a whole block of nodes, in floats, which is three times as fast as
/// vector_scores.hpp. A score is a whole percentage, so an estimate gives it exactly unless it lies next to one. Each
/// function returns false if that leaves any node in doubt, and the caller then scores the block again.
namespace hoist::resource_fit {

/// Estimates are off by less than a third of a point: five roundings of 2^-24, on at most 101 percent.
class Rounding {
 public:
  static constexpr float full = 100 * Usage::percent_points;

  /// Rounds down to a percentage, between 0 and 100.
  int32_t percent(float points) {
    // One point more puts the doubtful estimates, on either side of a whole percentage, at remainders 0 and 1.
    const auto whole = static_cast<int32_t>(std::min(std::max(points + 1, 2.0F), full + 2));
    signs_ |= (whole & (Usage::percent_points - 1)) - 2;
    return static_cast<int32_t>(static_cast<uint32_t>(whole) / Usage::percent_points);
  }
  bool is_certain() const { return signs_ >= 0; }

 private:
  int32_t signs_ = 0;
};

/// What node `base + i` would have left, in points. Negative if the pod does not fit.
inline auto points_left(const Ask& ask, size_t base) {
  return [frees = ask.usage->free_points() + base, units = ask.usage->unit_points() + base,
          asked = static_cast<float>(ask.amount)](size_t i) { return frees[i] - asked * units[i]; };
}

/// LeastAllocated, or with `Most`, MostAllocated.
template <bool Most>
bool estimate_allocated_block(const Ask& first, const Ask& second, size_t base, int32_t* scores) {
  if (!first.usage->is_on_all(base) || !second.usage->is_on_all(base)) return false;
  const auto a = points_left(first, base);
  const auto b = points_left(second, base);
  // Dividing by the sum of the weights, as a multiplication that is exact for so small a divisor.
  constexpr uint32_t shift = 24;
  const uint32_t share = (1U << shift) / (first.usage->weight() + second.usage->weight()) + 1;
  const uint32_t share_a = share * first.usage->weight();
  const uint32_t share_b = share * second.usage->weight();
  Rounding rounding;
  const auto percent = [&](float left) { return rounding.percent(Most ? Rounding::full - left : left); };
  for (size_t i = 0; i < block_size; ++i) {
    scores[base + i] = static_cast<int32_t>((share_a * percent(a(i)) + share_b * percent(b(i))) >> shift);
  }
  return rounding.is_certain();
}

inline bool estimate_balance_block(const Ask& first, const Ask& second, size_t base, int32_t* scores) {
  if (!first.usage->is_on_all(base) || !second.usage->is_on_all(base)) return false;
  const auto a = points_left(first, base);
  const auto b = points_left(second, base);
  Rounding rounding;
  for (size_t i = 0; i < block_size; ++i) {
    scores[base + i] = rounding.percent(Rounding::full - 0.5F * std::abs(std::max(a(i), 0.0F) - std::max(b(i), 0.0F)));
  }
  return rounding.is_certain();
}

}  // namespace hoist::resource_fit
