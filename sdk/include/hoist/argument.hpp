#pragma once

#include <algorithm>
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
