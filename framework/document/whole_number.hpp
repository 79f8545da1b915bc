#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace hoist::document {

/// Helm writes a million as 1e+06, and other tools write 3 as 3.0. kubectl takes both for whole numbers.
inline std::optional<int64_t> as_whole(double number) {
  constexpr double exact_below = 1e15;
  if (std::abs(number) >= exact_below || number != std::floor(number)) return std::nullopt;
  return static_cast<int64_t>(number);
}

}  // namespace hoist::document
