#pragma once

#include <algorithm>
#include <array>
#include <hoist/ids.hpp>
#include <hoist/quantity.hpp>
#include <optional>
#include <string_view>
#include <utility>

namespace hoist {

/// Reads a duration as Kubernetes writes it, such as "90s", "1m30s" or "1.5h", in nanoseconds. Each number counts to a
/// thousandth of its unit. Returns nothing for a duration that is negative or does not fit.
inline std::optional<Time> parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, Time>;
  constexpr std::array units{Unit{"ns", 1},     Unit{"us", 1'000},      Unit{"ms", 1'000'000},
                             Unit{"s", second}, Unit{"m", 60 * second}, Unit{"h", 3600 * second}};
  constexpr std::string_view digits = "0123456789.";
  if (text == "0") return 0;
  Milli total = 0;
  do {
    const std::string_view number = text.substr(0, text.find_first_not_of(digits));
    text.remove_prefix(number.size());
    const std::string_view name = text.substr(0, text.find_first_of(digits));
    text.remove_prefix(name.size());
    const auto* unit =
        std::find_if(units.begin(), units.end(), [name](const Unit& each) { return each.first == name; });
    const auto amount = number == "." ? std::nullopt : parse_quantity(number);
    if (!amount || unit == units.end()) return std::nullopt;
    total += *amount * unit->second / 1000;
    if (total > max_amount) return std::nullopt;
  } while (!text.empty());
  return static_cast<Time>(total);
}

}  // namespace hoist
