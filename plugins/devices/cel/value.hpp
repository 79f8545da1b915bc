#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// The Common Expression Language, as Kubernetes sets it up for device selectors. Start at program.hpp.
namespace hoist::cel {

__extension__ using Wide = __int128;

/// An expression has no value. `&&`, `||`, `all` and `exists` pass over an Error if another operand settles the result.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An expression is malformed, is past a limit, or needs something that is not implemented. No operator passes over it.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The steps that one evaluation has left. All work that grows with the size of a value is paid for before it is done.
class Budget {
 public:
  static constexpr uint64_t most_steps = 2'000'000;

  void spend(uint64_t steps);
  void spend_on_bytes(uint64_t bytes) { spend(1 + bytes / 8); }

 private:
  uint64_t left_ = most_steps;
};

/// Each type's letter stands for that type in the signatures of functions.
enum class Type : char {
  null = 'n',
  boolean = 'b',
  integer = 'i',
  unsigned_integer = 'u',
  real = 'd',
  string = 's',
  bytes = 'y',
  list = 'l',
  map = 'm',
  optional = 'o',
  type = 't',
  duration = 'D',
  timestamp = 'T',
  quantity = 'q',
  version = 'v',
  address = 'I',
  network = 'C',
  url = 'U',
  format = 'F',
};

std::string_view name_of(Type type);

/// An immutable value, which is cheap to copy.
class Value {
 public:
  Value() = default;
  /// For a type that is a number, a text, or both. Throws Error if the number is out of the type's range.
  Value(Type type, Wide number);
  Value(Type type, std::string text, Wide number = 0);

  static Value boolean(bool truth) { return {Type::boolean, Wide{truth ? 1 : 0}}; }
  static Value integer(Wide number) { return {Type::integer, number}; }
  static Value real(double number);
  static Value string(std::string_view text) { return {Type::string, std::string(text)}; }
  static Value list(std::vector<Value> items);
  /// Keys and values alternate. With `open`, a key that the map lacks yields an empty map.
  static Value map(std::vector<Value> entries, bool open = false);
  static Value optional(std::optional<Value> content);

  Type type() const { return type_; }
  bool is(Type type) const { return type_ == type; }
  bool is_number() const { return is(Type::integer) || is(Type::unsigned_integer) || is(Type::real); }
  /// Of a bool or a whole number. Also a duration or a timestamp in nanoseconds, a quantity in thousandths, and the
  /// length of a network's prefix.
  Wide number() const { return number_; }
  double as_double() const { return is(Type::real) ? real_ : static_cast<double>(number_); }
  /// Of a string, bytes, a version, a URL or a format. Also the name of a type, and the bytes of an address or network.
  const std::string& text() const;
  /// Of a list, a map or an optional.
  const std::vector<Value>& items() const;
  bool is_open_map() const { return is(Type::map) && number_ != 0; }

 private:
  struct Body;
  Value(Type type, std::vector<Value> items, Wide number);

  Wide number_ = 0;
  double real_ = 0;
  std::shared_ptr<const Body> body_;
  Type type_ = Type::null;
};

/// Numbers of different types can be equal. Other values of different types are not.
bool equal(const Value& left, const Value& right, Budget& budget);
/// Below, at or above 0. Throws Error for values that have no order.
int compare(const Value& left, const Value& right);
/// The value under `key`, or null. An open map gets no special treatment.
const Value* find_in_map(const Value& map, const Value& key, Budget& budget);
bool list_contains(const Value& list, const Value& wanted, Budget& budget);

/// These two throw Error if the text is not of that form.
Value parse_quantity_value(std::string_view text);
Value parse_version(std::string_view text);
/// By the precedence of Semantic Versioning 2.0.0.
int compare_versions(std::string_view left, std::string_view right);

}  // namespace hoist::cel
