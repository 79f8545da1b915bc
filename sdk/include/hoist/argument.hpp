#pragma once

#include <algorithm>
#include <cstdio>
#include <hoist/duration.hpp>
#include <hoist/suggest.hpp>
#include <hoist/value.hpp>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace hoist {

/// A value that the user wrote, with its path for messages. Each typed reader returns `fallback` if the value is
/// absent. If the value is wrong, the reader throws std::invalid_argument with a message that names the path.
class Argument {
 public:
  Argument(Value value, std::string path) : value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return static_cast<bool>(value_); }
  Value value() const { return value_; }
  const std::string& path() const { return path_; }

  [[noreturn]] void fail(const std::string& cause) const { throw std::invalid_argument(path_ + ": " + cause); }
  const Argument& required() const {
    if (!value_) fail("is missing");
    return *this;
  }

  Argument operator[](std::string_view key) const {
    expect(value_.is_object(), "an object");
    return {value_[key], path_ + "." + std::string(key)};
  }
  /// Throws if the object has a member that is not one of `keys`.
  const Argument& only(std::initializer_list<std::string_view> keys) const {
    expect(value_.is_object(), "an object");
    for (const Member member : value_.members()) {
      const std::string_view key = member.key.text();
      if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
        fail("unknown key \"" + std::string(key) + "\"" + suggest(key, keys));
      }
    }
    return *this;
  }
  std::vector<Argument> items() const {
    expect(value_.is_array(), "a list");
    std::vector<Argument> items;
    for (const Value item : value_.items()) items.emplace_back(item, path_ + "[" + std::to_string(items.size()) + "]");
    return items;
  }

  int64_t integer(int64_t fallback, int64_t least, int64_t most) const {
    if (!value_) return fallback;
    const auto number = value_.integer();
    expect(value_.is_number() && number && *number >= least && *number <= most,
           "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    return number.value_or(fallback);
  }
  /// A number that may have a fraction, such as 0.75. It counts to nine places.
  double number(double fallback, double least, double most) const {
    if (!value_) return fallback;
    // std::from_chars for a double is missing from some standard libraries, and strtod follows the locale.
    const std::string_view text = value_.text();
    const size_t mark = std::min(text.find_first_of("eE"), text.size());
    const std::string_view exponent = mark < text.size() ? text.substr(mark + 1) : "0";
    const auto power = parse_number<int16_t>(exponent.substr(exponent.starts_with('+') ? 1 : 0));
    const auto billionths =
        parse_quantity(std::string(text.substr(0, mark)) + 'e' + std::to_string(power.value_or(0) + 6));
    const double number = static_cast<double>(billionths.value_or(0)) / 1e9;
    std::array<char, 64> range{};
    std::snprintf(range.data(), range.size(), "a number from %g to %g", least, most);
    const bool is_exact = power && billionths && *billionths<detail::max_milli&& * billionths> - detail::max_milli;
    expect(value_.is_number() && is_exact && number >= least && number <= most, range.data());
    return number;
  }
  /// A quantity such as "500m" or "2Gi", in the unit that `resource` is counted in: thousandths for cpu.
  int64_t quantity(std::string_view resource, int64_t fallback) const {
    if (!value_) return fallback;
    const auto parsed = parse_quantity(value_.text());
    expect(parsed && *parsed >= 0, "a quantity such as 500m or 2Gi");
    return to_amount(resource, parsed.value_or(0));
  }
  /// A duration such as "90s" or "1h30m", in nanoseconds.
  Time duration(Time fallback) const {
    if (!value_) return fallback;
    const auto parsed = parse_duration(value_.text());
    expect(parsed.has_value(), "a duration such as 30s or 1h30m");
    return parsed.value_or(fallback);
  }
  bool boolean(bool fallback) const {
    expect(value_.is_boolean(), "true or false");
    return value_ ? value_.is_true() : fallback;
  }
  std::string_view string(std::string_view fallback = {}) const {
    expect(value_.is_string(), "a string");
    return value_ ? value_.text() : fallback;
  }
  /// The index of the value among `choices`. An absent value means the first choice.
  size_t choice(std::initializer_list<std::string_view> choices) const {
    const std::string_view chosen = string(*choices.begin());
    const auto* found = std::find(choices.begin(), choices.end(), chosen);
    if (found == choices.end()) fail("unknown value \"" + std::string(chosen) + "\"" + suggest(chosen, choices));
    return found - choices.begin();
  }

 private:
  void expect(bool holds, const std::string& what) const {
    if (!value_ || holds) return;
    const std::string text(value_.text());
    const std::string scalar = value_.is_string() ? "\"" + text + "\"" : text;
    const char* container = value_.is_array() ? "a list" : "an object";
    fail("must be " + what + ", not " + (scalar.empty() ? container : scalar));
  }

  Value value_;
  std::string path_;
};

}  // namespace hoist
