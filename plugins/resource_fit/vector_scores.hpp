#pragma once

#include <array>
#include <cmath>
#include <span>

#include "usage.hpp"

/// The common cases of strategy.hpp for a whole block of nodes, in doubles. They need doubles_are_exact.
namespace hoist::resource_fit {

/// max(x, 0), exactly, in a form that GCC does not turn into a branch.
inline double positive_part(double x) { return (x + std::abs(x)) * 0.5; }

/// LeastAllocated, or with `Most`, MostAllocated.
template <bool Most>
void score_allocated_block(std::span<const Ask> asks, size_t base, int32_t* scores) {
  std::array<int32_t, block_size> sums;
  std::array<int32_t, block_size> weights;
  const auto add = [&](const Ask& ask, bool is_first) {
    const double* totals = ask.usage->totals() + base;
    const double* frees = ask.usage->frees() + base;
    const double* reciprocals = ask.usage->reciprocals() + base;
    const int32_t* own_weights = ask.usage->weights() + base;
    const auto asked = static_cast<double>(ask.amount);
    for (size_t i = 0; i < block_size; ++i) {
      const double left = positive_part(frees[i] - asked);
      // The half keeps the product further from a whole number than its rounding error, so it truncates exactly.
      const auto percent = static_cast<int32_t>((100 * (Most ? totals[i] - left : left) + 0.5) * reciprocals[i]);
      sums[i] = (is_first ? 0 : sums[i]) + own_weights[i] * percent;
      weights[i] = (is_first ? 0 : weights[i]) + own_weights[i];
    }
  };
  add(asks.front(), true);
  for (const Ask& ask : asks.subspan(1)) add(ask, false);
  for (size_t i = 0; i < block_size; ++i) {
    scores[base + i] = static_cast<int32_t>(static_cast<float>(sums[i]) / static_cast<float>(std::max(weights[i], 1)));
  }
}

/// The balance of exactly two resources.
inline void score_balance_block(const Ask& first, const Ask& second, size_t base, int32_t* scores) {
  const auto fraction = [base](const Ask& ask) {
    return [totals = ask.usage->totals() + base, frees = ask.usage->frees() + base,
            asked = static_cast<double>(ask.amount)](size_t i) {
      return (totals[i] - positive_part(frees[i] - asked)) / (totals[i] + (totals[i] == 0 ? 1.0 : 0.0));
    };
  };
  const auto a = fraction(first);
  const auto b = fraction(second);
  const double* totals_a = first.usage->totals() + base;
  const double* totals_b = second.usage->totals() + base;
  for (size_t i = 0; i < block_size; ++i) {
    const double has_both = totals_a[i] * totals_b[i] > 0 ? 0.5 : 0.0;
    scores[base + i] = static_cast<int32_t>((1 - std::abs(a(i) - b(i)) * has_both) * 100.0);
  }
}

}  // namespace hoist::resource_fit
