#pragma once

#include <algorithm>
#include <optional>

#include "usage.hpp"

/// Upper bounds on the scores of exactly two resources, in 16 bits, so that a vector holds twice as many nodes as in
/// estimates.hpp and needs no check. A bound is the score itself for about 99 nodes in 100, and else one more.
namespace hoist::resource_fit {

// By value and in 16 bits throughout. With std::min or an int between, GCC widens the vectors' lanes.
inline uint16_t lesser(uint16_t a, uint16_t b) { return a < b ? a : b; }
inline uint16_t less_or_zero(uint16_t a, uint16_t b) { return static_cast<uint16_t>(a - lesser(a, b)); }

/// What nodes would have left of one resource, in coarse points.
class CoarseLeft {
 public:
  static constexpr uint16_t full = Usage::coarse_full;

  /// Nothing if the pod is so much larger than the smallest node that the bounds would be too loose.
  static std::optional<CoarseLeft> of(const Ask& ask) {
    constexpr int most_shift = 4;
    const double points = static_cast<double>(ask.amount) * full / static_cast<double>(ask.usage->coarse_base());
    for (int shift = 0; shift <= most_shift; ++shift) {
      const double scaled = points / (1 << shift);
      if (scaled < UINT16_MAX) return CoarseLeft(*ask.usage, static_cast<uint16_t>(scaled), shift);
    }
    return std::nullopt;
  }

  /// The true figure, or 0 if that is negative, is at least this less `below()`, and less than this plus 1.
  uint16_t operator()(size_t n) const {
    const auto scaled = static_cast<uint16_t>(uint32_t{asked_} * units_[n] >> 16);
    return less_or_zero(frees_[n], static_cast<uint16_t>(lesser(scaled, most_scaled_) * factor_));
  }
  /// Three roundings down of what the pod takes, and one of what is free.
  uint16_t below() const { return static_cast<uint16_t>(3 * factor_); }

 private:
  CoarseLeft(const Usage& usage, uint16_t asked, int shift)
      : frees_(usage.coarse_frees()),
        units_(usage.coarse_units()),
        asked_(asked),
        most_scaled_(static_cast<uint16_t>(full >> shift)),
        factor_(static_cast<uint16_t>(1 << shift)) {}

  const uint16_t* frees_;
  const uint16_t* units_;
  uint16_t asked_;
  uint16_t most_scaled_;
  uint16_t factor_;
};

inline uint16_t coarse_percent(uint16_t points) { return static_cast<uint16_t>(points >> 8); }

/// Writes `ceiling(a, b)(n)` for the set's blocks. Returns false if the asks are not of the kind that has bounds.
template <class Make>
bool write_ceilings(std::span<const Ask> asks, Nodes nodes, uint8_t* ceilings, const Make& ceiling) {
  if (asks.size() != 2 || !doubles_are_exact(asks)) return false;
  const auto a = CoarseLeft::of(asks[0]);
  const auto b = CoarseLeft::of(asks[1]);
  if (!a || !b) return false;
  simd::run([ceilings, of = ceiling(*a, *b), set = nodes.raw()] {
    // A store of bytes could change anything but a local variable, and the loop would then not be vectorised.
    uint8_t* __restrict to = ceilings;
    const auto own = of;
    const size_t end = set.end * block_size;
    for (size_t n = set.first * block_size; n < end; ++n) to[n] = static_cast<uint8_t>(own(n));
  });
  if (asks[0].usage->is_on_all() && asks[1].usage->is_on_all()) return true;
  for (size_t base = nodes.column_begin(); base < nodes.column_end(); base += block_size) {
    if (!asks[0].usage->is_on_all(base) || !asks[1].usage->is_on_all(base))
      std::fill_n(ceilings + base, block_size, 100);
  }
  return true;
}

/// LeastAllocated, or with `Most`, MostAllocated.
template <bool Most>
bool write_allocated_ceilings(std::span<const Ask> asks, Nodes nodes, uint8_t* ceilings) {
  return write_ceilings(asks, nodes, ceilings, [asks](CoarseLeft a, CoarseLeft b) {
    const auto weight_a = static_cast<uint16_t>(asks[0].usage->weight());
    const auto weight_b = static_cast<uint16_t>(asks[1].usage->weight());
    const auto share = static_cast<uint16_t>(UINT16_MAX / (weight_a + weight_b) + 1);  // rounded up
    return [=, below_a = a.below(), below_b = b.below()](size_t n) {
      const auto percent = [](uint16_t left, uint16_t below) {
        return coarse_percent(Most ? static_cast<uint16_t>(CoarseLeft::full - less_or_zero(left, below)) : left);
      };
      const auto sum = static_cast<uint16_t>(weight_a * percent(a(n), below_a) + weight_b * percent(b(n), below_b));
      return static_cast<uint16_t>(uint32_t{sum} * share >> 16);
    };
  });
}

inline bool write_balance_ceilings(std::span<const Ask> asks, Nodes nodes, uint8_t* ceilings) {
  return write_ceilings(asks, nodes, ceilings, [](CoarseLeft a, CoarseLeft b) {
    const auto doubt = static_cast<uint16_t>(std::max(a.below(), b.below()) + 1);
    return [=](size_t n) {
      const auto gap = static_cast<uint16_t>(less_or_zero(a(n), b(n)) | less_or_zero(b(n), a(n)));
      return coarse_percent(static_cast<uint16_t>(CoarseLeft::full - (less_or_zero(gap, doubt) >> 1)));
    };
  });
}

}  // namespace hoist::resource_fit
