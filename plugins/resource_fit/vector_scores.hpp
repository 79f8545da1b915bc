#pragma once

#include <array>
#include <cmath>
#include <span>

#include "usage.hpp"

/// The common cases of strategy.hpp for a whole block of nodes, in doubles. They need doubles_are_exact.
namespace hoist::resource_fit {

/// LeastAllocated, or with `Most`, MostAllocated.
template <bool Most>
void score_allocated_block(std::span<const Ask> asks, size_t base, int32_t* scores) {
  std::array<int32_t, block_size> sums{};
  std::array<int32_t, block_size> weights{};
  for (const auto [usage, amount] : asks) {
    const double* totals = usage->totals() + base;
    const double* uses = usage->uses() + base;
    const double* reciprocals = usage->reciprocals() + base;
    const auto asked = static_cast<double>(amount);
    const int32_t weight = usage->weight();
    for (size_t i = 0; i < block_size; ++i) {
      const double wanted = uses[i] + asked;
      const double used = wanted < totals[i] ? wanted : totals[i];
      // The half keeps the product further from a whole number than its rounding error, so it truncates exactly.
      sums[i] += weight * static_cast<int32_t>((100 * (Most ? used : totals[i] - used) + 0.5) * reciprocals[i]);
      weights[i] += totals[i] > 0 ? weight : 0;
    }
  }
  for (size_t i = 0; i < block_size; ++i) {
    scores[base + i] = static_cast<int32_t>(static_cast<float>(sums[i]) / static_cast<float>(std::max(weights[i], 1)));
  }
}

/// The balance of exactly two resources.
inline void score_balance_block(const Ask& first, const Ask& second, size_t base, int32_t* scores) {
  const auto fraction = [base](const Ask& ask) {
    return [totals = ask.usage->totals() + base, uses = ask.usage->uses() + base,
            asked = static_cast<double>(ask.amount)](size_t i) {
      const double wanted = uses[i] + asked;
      return (wanted < totals[i] ? wanted : totals[i]) / (totals[i] > 1 ? totals[i] : 1);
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
