#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <hoist/value.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace hoist {

/// An exact Kubernetes quantity in thousandths, which is the API server's precision. The type is so wide that sums do
/// not overflow.
__extension__ using Milli = __int128;

inline constexpr int64_t max_amount = std::numeric_limits<int64_t>::max();

/// Adds two amounts that are not negative, and stops at max_amount.
constexpr int64_t saturating_add(int64_t a, int64_t b) { return a > max_amount - b ? max_amount : a + b; }

/// Rounds up to the unit that `resource` is counted in: thousandths for cpu, and whole units for all else.
constexpr int64_t to_amount(std::string_view resource, Milli quantity) {
  const Milli amount = resource == "cpu" ? quantity : (quantity + 999) / 1000;
  return static_cast<int64_t>(std::min<Milli>(amount, max_amount));
}

namespace detail {

inline constexpr Milli max_milli = Milli{max_amount} * 1000;

struct Multiplier {
  int64_t power_of_ten = 0;
  int power_of_two = 0;
};

inline std::optional<Multiplier> parse_suffix(std::string_view suffix) {
  constexpr std::string_view decimal = "num kMGTPE";
  constexpr std::string_view binary = " KMGTPE";
  if (suffix.empty()) return Multiplier{};
  if (suffix[0] == ' ') return std::nullopt;
  if (const size_t at = decimal.find(suffix[0]); suffix.size() == 1 && at != std::string_view::npos) {
    return Multiplier{3 * (static_cast<int64_t>(at) - 3), 0};
  }
  if (const size_t at = binary.find(suffix[0]); suffix.substr(1) == "i" && at != std::string_view::npos) {
    return Multiplier{0, 10 * static_cast<int>(at)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') && !suffix.substr(1).starts_with("+-") ? 2 : 1);
  const auto exponent = parse_number<int32_t>(suffix);
  return exponent ? std::optional(Multiplier{*exponent, 0}) : std::nullopt;
}

/// whole.fraction times the multiplier, in thousandths, rounded up. Exact for any number of digits.
inline Milli scale(std::string_view whole, std::string_view fraction, Multiplier by) {
  const auto length = static_cast<int64_t>(whole.size() + fraction.size());
  const auto digit = [&](int64_t index) {
    const auto at = static_cast<size_t>(index);
    if (index < 0 || index >= length) return 0;
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  const Milli factor = Milli{1} << by.power_of_two;
  // Further out than this, moving the point changes nothing: the result is 0, 1 or the maximum.
  const int64_t point = std::clamp<int64_t>(static_cast<int64_t>(whole.size()) + by.power_of_ten + 3, -30, length + 30);

  Milli result = 0;
  for (int64_t i = 0; i < point; ++i) {
    result = result * 10 + digit(i) * factor;
    if (result > max_milli) return max_milli;
  }
  Milli carry = 0;
  bool remainder = false;
  for (int64_t i = length - 1; i >= point; --i) {
    carry += digit(i) * factor;
    remainder = remainder || carry % 10 != 0;
    carry /= 10;
  }
  return std::min(result + carry + (remainder ? 1 : 0), max_milli);
}

}  // namespace detail

/// Reads "250m", "1.5Gi" or "1e3". Rounds away from zero to a thousandth, and stops at 2^63 - 1.
inline std::optional<Milli> parse_quantity(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (text.empty()) return std::nullopt;
  text = text.substr(0, text.find_last_not_of(blanks) + 1);

  const auto take = [&text](char wanted) {
    const bool found = text.starts_with(wanted);
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto take_digits = [&text] {
    size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
    const std::string_view digits = text.substr(0, count);
    text.remove_prefix(count);
    return digits;
  };
  const bool negative = !take('+') && take('-');
  const std::string_view whole = take_digits();
  const std::string_view fraction = take('.') ? take_digits() : std::string_view();
  const auto multiplier = detail::parse_suffix(text);
  if (!multiplier) return std::nullopt;
  const Milli size = detail::scale(whole, fraction, *multiplier);
  return negative ? -size : size;
}

/// An amount as people write it: "1500m" or "4" for cpu, "1.5Gi" for bytes. Bytes are rounded to three figures or so.
inline std::string format_amount(std::string_view resource, int64_t amount) {
  if (resource == "cpu") return amount % 1000 == 0 ? std::to_string(amount / 1000) : std::to_string(amount) + "m";
  const bool bytes = resource == "memory" || resource.ends_with("storage") || resource.starts_with("hugepages-");
  if (!bytes || amount < 1024) return std::to_string(amount);
  constexpr std::array units{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  size_t unit = 0;
  while (unit + 1 < units.size() && amount >> (10 * (unit + 2)) != 0) ++unit;
  const Milli one = Milli{1} << (10 * (unit + 1));
  const auto hundredths = static_cast<int64_t>((Milli{amount} * 100 + one / 2) / one);
  std::string fraction = "." + std::to_string(100 + hundredths % 100).substr(1);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return std::to_string(hundredths / 100) + fraction + units[unit];
}

}  // namespace hoist
