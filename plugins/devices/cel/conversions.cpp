#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cmath>

#include "functions.hpp"

namespace hoist::cel {
namespace {

[[noreturn]] void cannot_convert(const Value& value, Type wanted) {
  throw Error("type conversion error from '" + std::string(name_of(value.type())) + "' to '" +
              std::string(name_of(wanted)) + "'");
}

template <class Number>
Number read_number(const Value& given, Type wanted) {
  std::string_view text = given.text();
  if (wanted != Type::unsigned_integer && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) cannot_convert(given, wanted);
  return number;
}

template <Type type>
Value to_whole(Call call) {
  const Value& given = call[0];
  if (given.is(Type::string)) {
    return {type, type == Type::integer ? Wide{read_number<int64_t>(given, type)} : read_number<uint64_t>(given, type)};
  }
  if (!given.is_number()) cannot_convert(given, type);
  if (!given.is(Type::real)) return {type, given.number()};
  const double real = given.as_double();
  if (!(type == Type::integer ? std::fabs(real) < 0x1p63 : real >= 0 && real < 0x1p64)) cannot_convert(given, type);
  return {type, static_cast<Wide>(real)};
}

Value to_double(Call call) {
  if (call[0].is(Type::string)) return Value::real(read_number<double>(call[0], Type::real));
  if (!call[0].is_number()) cannot_convert(call[0], Type::real);
  return Value::real(call[0].as_double());
}

Value to_boolean(Call call) {
  for (const std::string_view word :
       {"1", "t", "T", "true", "TRUE", "True", "0", "f", "F", "false", "FALSE", "False"}) {
    if (word == call.text(0)) return Value::boolean(word[0] == '1' || (word[0] | ' ') == 't');
  }
  cannot_convert(call[0], Type::boolean);
}

Value decode(Call call) {
  static const RE2 utf8(R"([\x{0}-\x{D7FF}\x{E000}-\x{10FFFF}]*)");
  if (!RE2::FullMatch(call.text(0), utf8)) throw Error("invalid UTF-8 in bytes, cannot convert to string");
  return Value::string(call.text(0));
}

/// As Go's %g.
std::string format_double(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  const bool plain = number == 0 || (std::fabs(number) >= 1e-4 && std::fabs(number) < 1e6);
  std::array<char, 64> text{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format).ptr};
}

Value as_it_is(Call call) { return call[0]; }
Value scalar_to_string(Call call) { return Value::string(to_string(call[0])); }

constexpr std::array conversion_table{
    Function{"dyn", "*", as_it_is},
    Function{"type", "*", [](Call call) { return Value(Type::type, std::string(name_of(call[0].type()))); }},
    Function{"int", "D", [](Call call) { return Value::integer(call.number(0)); }},
    Function{"int", "T", [](Call call) { return Value::integer(seconds_of(call[0])); }},
    Function{"int", "*", to_whole<Type::integer>},
    Function{"uint", "*", to_whole<Type::unsigned_integer>},
    Function{"double", "*", to_double},
    Function{"bool", "b", as_it_is},
    Function{"bool", "s", to_boolean},
    Function{"bytes", "y", as_it_is},
    Function{"bytes", "s", [](Call call) { return Value(Type::bytes, call.text(0)); }},
    Function{"string", "y", decode},
    Function{"string", "s", as_it_is},
    Function{"string", "b", scalar_to_string},
    Function{"string", "i", scalar_to_string},
    Function{"string", "u", scalar_to_string},
    Function{"string", "d", scalar_to_string},
};

}  // namespace

std::string digits_of(Wide number, unsigned base) {
  std::string digits;
  for (Wide rest = number < 0 ? -number : number; rest != 0 || digits.empty(); rest /= base) {
    digits.insert(digits.begin(), "0123456789abcdef"[static_cast<size_t>(rest % base)]);
  }
  return number < 0 ? "-" + digits : digits;
}

std::string to_string(const Value& scalar) {
  if (scalar.is(Type::null)) return "null";
  if (scalar.is(Type::boolean)) return scalar.number() != 0 ? "true" : "false";
  if (scalar.is(Type::real)) return format_double(scalar.as_double());
  if (scalar.is_number()) return digits_of(scalar.number());
  const bool is_text = scalar.is(Type::string) || scalar.is(Type::type);
  return is_text ? scalar.text() : std::string(name_of(scalar.type()));
}

Library conversions() { return conversion_table; }

}  // namespace hoist::cel
