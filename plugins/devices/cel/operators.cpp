#include <array>

#include "functions.hpp"

namespace hoist::cel {
namespace {

Value is_equal(Call call) {
  constexpr std::string_view strict = "qvICU";  // Kubernetes' own types refuse to be compared with any other
  const Type left = call[0].type();
  if (left != call[1].type() && !call[1].is(Type::null) && strict.find(static_cast<char>(left)) != std::string::npos) {
    throw Error("no such overload: " + std::string(name_of(left)) + " == " + std::string(name_of(call[1].type())));
  }
  return Value::boolean(equal(call[0], call[1], call.budget));
}

Value plus(Call call) { return add(call[0], call[1]); }
Value minus(Call call) { return {call[0].type(), call.number(0) - call.number(1)}; }

Value times(Call call) {
  Wide product = 0;
  if (__builtin_mul_overflow(call.number(0), call.number(1), &product)) throw Error("uint overflow");
  return {call[0].type(), product};
}

Value quotient(Call call) {
  if (call.number(1) == 0) throw Error("division by zero");
  return {call[0].type(), call.number(0) / call.number(1)};
}

Value remainder(Call call) {
  if (call.number(1) == 0) throw Error("modulus by zero");
  if (call.number(0) == INT64_MIN && call.number(1) == -1) throw Error("int overflow");
  return {call[0].type(), call.number(0) % call.number(1)};
}

Value content_of(Call call) {
  if (call[0].items().empty()) throw Error("optional.none() dereference");
  return call[0].items()[0];
}

Value unless_zero(Call call) {
  const bool is_zero = call[0].as_double() == 0 && call.text(0).empty() && call[0].items().empty();
  return Value::optional(is_zero ? std::nullopt : std::optional(call[0]));
}

constexpr std::array operator_table{
    Function{"==", "**", is_equal},
    Function{"!=", "**", [](Call call) { return Value::boolean(!equal(call[0], call[1], call.budget)); }},
    Function{"<", "**", [](Call call) { return Value::boolean(compare(call[0], call[1]) < 0); }},
    Function{"<=", "**", [](Call call) { return Value::boolean(compare(call[0], call[1]) <= 0); }},
    Function{">", "**", [](Call call) { return Value::boolean(compare(call[0], call[1]) > 0); }},
    Function{">=", "**", [](Call call) { return Value::boolean(compare(call[0], call[1]) >= 0); }},
    Function{"in", "*l", [](Call call) { return Value::boolean(list_contains(call[1], call[0], call.budget)); }},
    Function{"in", "*m", [](Call call) { return Value::boolean(find_in_map(call[1], call[0], call.budget)); }},
    Function{"!", "b", [](Call call) { return Value::boolean(call.number(0) == 0); }},
    Function{"-", "i", [](Call call) { return Value::integer(-call.number(0)); }},
    Function{"-", "d", [](Call call) { return Value::real(-call[0].as_double()); }},
    Function{"+", "**", plus},
    Function{"-", "ii", minus},
    Function{"-", "uu", minus},
    Function{"-", "DD", minus},
    Function{"-", "TD", minus},
    Function{"-", "TT", [](Call call) { return Value(Type::duration, call.number(0) - call.number(1)); }},
    Function{"-", "dd", [](Call call) { return Value::real(call[0].as_double() - call[1].as_double()); }},
    Function{"*", "ii", times},
    Function{"*", "uu", times},
    Function{"*", "dd", [](Call call) { return Value::real(call[0].as_double() * call[1].as_double()); }},
    Function{"/", "ii", quotient},
    Function{"/", "uu", quotient},
    Function{"/", "dd", [](Call call) { return Value::real(call[0].as_double() / call[1].as_double()); }},
    Function{"%", "ii", remainder},
    Function{"%", "uu", remainder},
    Function{"optional.of", "*", [](Call call) { return Value::optional(call[0]); }},
    Function{"optional.ofNonZeroValue", "*", unless_zero},
    Function{"optional.none", "", [](Call) { return Value::optional({}); }},
    Function{".hasValue", "o", [](Call call) { return Value::boolean(!call[0].items().empty()); }},
    Function{".value", "o", content_of},
};

}  // namespace

Value add(const Value& left, const Value& right) {
  const std::string types{static_cast<char>(left.type()), static_cast<char>(right.type())};
  if (types == "ii" || types == "uu" || types == "DD") return {left.type(), left.number() + right.number()};
  if (types == "TD" || types == "DT") return {Type::timestamp, left.number() + right.number()};
  if (types == "dd") return Value::real(left.as_double() + right.as_double());
  if (types == "ss" || types == "yy") return {left.type(), left.text() + right.text()};
  if (types != "ll") {
    throw Error("no such overload: " + std::string(name_of(left.type())) + " + " + std::string(name_of(right.type())));
  }
  std::vector<Value> items = left.items();
  items.insert(items.end(), right.items().begin(), right.items().end());
  return Value::list(std::move(items));
}

Library operators() { return operator_table; }

}  // namespace hoist::cel
