#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <hoist/quantity.hpp>

#include "functions.hpp"

/// Quantities and semantic versions, which share their comparisons.
namespace hoist::cel {
namespace {

/// Removes the text up to the first `separator`, and that separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool is_numeric(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

/// Numbers come before words. They have no leading zeros, so the shorter is the smaller.
int compare_dotted(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    const std::string_view a = take_until(left, '.');
    const std::string_view b = take_until(right, '.');
    if (is_numeric(a) != is_numeric(b)) return is_numeric(a) ? -1 : 1;
    if (is_numeric(a) && a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
    if (a != b) return a < b ? -1 : 1;
  }
  return (left.empty() ? 0 : 1) - (right.empty() ? 0 : 1);
}

/// Drops a leading "v" and leading zeros, and adds a missing minor or patch number.
std::string tidy_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const auto given = std::count(text.begin(), text.end(), '.') + 1;
  std::string result;
  for (int i = 0; i < 3; ++i) {
    std::string_view part = i >= given ? "0" : (i < 2 ? take_until(text, '.') : text);
    while (part.size() > 1 && part[0] == '0' && is_numeric(part.substr(1, 1))) part.remove_prefix(1);
    result.append(i == 0 ? "" : ".").append(part);
  }
  return result;
}

Value version(Call call) {
  return parse_version(call.size() == 2 && call.number(1) != 0 ? tidy_version(call.text(0)) : call.text(0));
}

template <int position>
Value version_part(Call call) {
  std::string_view rest = call.text(0);
  for (int i = 0; i < position; ++i) take_until(rest, '.');
  const auto number = parse_number<int64_t>(rest.substr(0, rest.find_first_of(".-+")));
  if (!number) throw Error("int overflow");
  return Value::integer(*number);
}

Value quantity(Call call) { return parse_quantity_value(call.text(0)); }

int order(Call call) {
  if (call[0].is(Type::version)) return compare_versions(call.text(0), call.text(1));
  return (call.number(0) > call.number(1) ? 1 : 0) - (call.number(0) < call.number(1) ? 1 : 0);
}

Value is_greater(Call call) { return Value::boolean(order(call) > 0); }
Value is_less(Call call) { return Value::boolean(order(call) < 0); }
Value compare_to(Call call) { return Value::integer(order(call)); }

template <int sign>
Value add_to_quantity(Call call) {
  return {Type::quantity, call.number(0) + call.number(1) * sign * (call[1].is(Type::integer) ? 1000 : 1)};
}

Value as_integer(Call call) {
  if (call.number(0) % 1000 != 0) throw Error("cannot convert value to integer");
  return Value::integer(call.number(0) / 1000);
}

constexpr std::array quantity_table{
    Function{"quantity", "s", quantity},
    Function{"isQuantity", "s", succeeds<quantity>},
    Function{"sign", "q", [](Call call) { return Value::integer(std::clamp<Wide>(call.number(0), -1, 1)); }},
    Function{".isGreaterThan", "qq", is_greater},
    Function{".isLessThan", "qq", is_less},
    Function{".compareTo", "qq", compare_to},
    Function{".add", "qq", add_to_quantity<1>},
    Function{".add", "qi", add_to_quantity<1>},
    Function{".sub", "qq", add_to_quantity<-1>},
    Function{".sub", "qi", add_to_quantity<-1>},
    Function{".asInteger", "q", as_integer},
    Function{".isInteger", "q", succeeds<as_integer>},
    Function{".asApproximateFloat", "q", [](Call call) { return Value::real(call[0].as_double() / 1000); }},
    Function{"semver", "s", version},
    Function{"semver", "sb", version},
    Function{"isSemver", "s", succeeds<version>},
    Function{"isSemver", "sb", succeeds<version>},
    Function{".isGreaterThan", "vv", is_greater},
    Function{".isLessThan", "vv", is_less},
    Function{".compareTo", "vv", compare_to},
    Function{".major", "v", version_part<0>},
    Function{".minor", "v", version_part<1>},
    Function{".patch", "v", version_part<2>},
};

}  // namespace

Value parse_quantity_value(std::string_view text) {
  const auto amount = text.find_first_of(" \t\r\n") == std::string_view::npos ? parse_quantity(text) : std::nullopt;
  if (!amount) throw Error("\"" + std::string(text.substr(0, 64)) + "\" is not a quantity");
  return {Type::quantity, *amount};
}

Value parse_version(std::string_view text) {
  static const RE2 form = [] {
    const std::string number = "(0|[1-9][0-9]*)";
    const std::string label = "(" + number + "|[0-9]*[A-Za-z-][0-9A-Za-z-]*)";
    return RE2("(" + number + R"(\.){2})" + number + "(-" + label + R"((\.)" + label + ")*)?" +
               R"((\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)");
  }();
  std::string copy(text);
  if (!RE2::FullMatch(copy, form)) throw Error("\"" + copy.substr(0, 64) + "\" is not a semantic version");
  return {Type::version, std::move(copy)};
}

int compare_versions(std::string_view left, std::string_view right) {
  left = left.substr(0, left.find('+'));
  right = right.substr(0, right.find('+'));
  if (const int by_numbers = compare_dotted(take_until(left, '-'), take_until(right, '-'))) return by_numbers;
  // A release comes after all of its pre-releases.
  return left.empty() || right.empty() ? (left.empty() ? 1 : 0) - (right.empty() ? 1 : 0) : compare_dotted(left, right);
}

Library quantity_functions() { return quantity_table; }

}  // namespace hoist::cel
