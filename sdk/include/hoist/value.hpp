#pragma once

#include <hoist/abi/value.h>

#include <charconv>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace hoist {

constexpr hoist_text to_text(std::string_view text) { return {text.data(), text.size()}; }
constexpr std::string_view to_view(hoist_text text) { return {text.data, text.size}; }

/// The whole of `text` as a number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

struct Member;

/// An interned JSON value. Copying, comparing and hashing a Value cost as much as they do for a pointer.
/// Reading never fails: a member that is absent, or a value of another type, reads as null or empty.
class Value {
 public:
  template <class Item, int Stride>
  class Iterator;
  template <class Item, int Stride>
  struct Range;

  constexpr Value() = default;
  constexpr explicit Value(const hoist_value* raw) : raw_(raw) {}

  constexpr explicit operator bool() const { return raw_ != nullptr; }
  bool operator==(const Value&) const = default;
  /// An arbitrary but fixed order, for use in maps. It is not alphabetical.
  auto operator<=>(const Value& other) const { return id() <=> other.id(); }
  bool operator==(std::string_view other) const { return is_string() && text() == other; }

  const hoist_value* raw() const { return raw_; }
  /// A dense number for the value, or 0 for null.
  uint32_t id() const { return raw_ != nullptr ? raw_->id : 0; }
  uint32_t type() const { return raw_ != nullptr ? raw_->type : 0; }
  bool is_string() const { return type() == HOIST_TYPE_STRING; }
  bool is_number() const { return type() == HOIST_TYPE_NUMBER; }
  bool is_boolean() const { return type() == HOIST_TYPE_BOOLEAN; }
  bool is_array() const { return type() == HOIST_TYPE_ARRAY; }
  bool is_object() const { return type() == HOIST_TYPE_OBJECT; }

  /// The text of a string, number or boolean.
  std::string_view text() const {
    return raw_ != nullptr && raw_->text != nullptr ? std::string_view(raw_->text, raw_->count) : std::string_view();
  }
  /// The text as a whole number, whether the value is a number or a string.
  std::optional<int64_t> integer() const { return parse_number<int64_t>(text()); }
  bool is_true() const { return is_boolean() && text() == "true"; }

  /// Elements of an array, or members of an object.
  size_t size() const { return is_array() || is_object() ? raw_->count : 0; }
  bool empty() const { return size() == 0; }

  Value at(size_t index) const { return is_array() && index < raw_->count ? Value(raw_->items[index]) : Value(); }
  Value operator[](std::string_view key) const {
    return find([key](Value candidate) { return candidate.text() == key; });
  }
  Value operator[](Value key) const {
    return find([key](Value candidate) { return candidate == key; });
  }

  Range<Value, 1> items() const;
  Range<Member, 2> members() const;

 private:
  template <class IsKey>
  Value find(IsKey is_key) const {
    const size_t count = is_object() ? raw_->count : 0;
    for (size_t i = 0; i < count; ++i) {
      if (is_key(Value(raw_->items[2 * i]))) return Value(raw_->items[2 * i + 1]);
    }
    return {};
  }

  const hoist_value* raw_ = nullptr;
};

struct Member {
  Value key;
  Value value;
};

template <class Item, int Stride>
class Value::Iterator {
 public:
  using value_type = Item;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::forward_iterator_tag;
  using pointer = void;
  using reference = Item;

  Iterator() = default;
  explicit Iterator(const hoist_value* const* at) : at_(at) {}

  Item operator*() const {
    if constexpr (Stride == 1) {
      return Value(at_[0]);
    } else {
      return {Value(at_[0]), Value(at_[1])};
    }
  }
  Iterator& operator++() {
    at_ += Stride;
    return *this;
  }
  Iterator operator++(int) {
    const Iterator before = *this;
    ++*this;
    return before;
  }
  bool operator==(const Iterator&) const = default;

 private:
  const hoist_value* const* at_ = nullptr;
};

template <class Item, int Stride>
struct Value::Range {
  Iterator<Item, Stride> begin() const { return first; }
  Iterator<Item, Stride> end() const { return last; }

  Iterator<Item, Stride> first;
  Iterator<Item, Stride> last;
};

inline Value::Range<Value, 1> Value::items() const {
  if (!is_array()) return {};
  return {Iterator<Value, 1>(raw_->items), Iterator<Value, 1>(raw_->items + raw_->count)};
}

inline Value::Range<Member, 2> Value::members() const {
  if (!is_object()) return {};
  return {Iterator<Member, 2>(raw_->items), Iterator<Member, 2>(raw_->items + 2 * size_t{raw_->count})};
}

}  // namespace hoist

template <>
struct std::hash<hoist::Value> {
  size_t operator()(hoist::Value value) const noexcept { return value.id(); }
};
