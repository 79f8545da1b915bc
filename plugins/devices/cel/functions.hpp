#pragma once

#include <span>

#include "value.hpp"

namespace hoist::cel {

/// The arguments of a call, a method's receiver first. Their types are those of the function's signature, and reading
/// each of them once is paid for.
struct Call {
  const Value& operator[](size_t index) const { return arguments[index]; }
  size_t size() const { return arguments.size(); }
  const std::string& text(size_t index) const { return arguments[index].text(); }
  Wide number(size_t index) const { return arguments[index].number(); }

  std::span<const Value> arguments;
  Budget& budget;
};

/// One overload of a function or an operator.
struct Function {
  std::string_view name;   ///< a method's starts with a dot
  std::string_view types;  ///< the letter of each argument's Type, or `*` for any
  Value (*body)(Call call);
};

using Library = std::span<const Function>;

Library operators();
Library conversions();
Library string_functions();
Library list_functions();
Library time_functions();
Library quantity_functions();
Library network_functions();

std::vector<const Function*> find_functions(std::string_view name, bool is_method, size_t count);

/// The body of a function such as isQuantity: whether `parse` takes the arguments.
template <Value (*parse)(Call)>
Value succeeds(Call call) {
  try {
    parse(call);
    return Value::boolean(true);
  } catch (const Error&) {
    call.budget.spend(100);
    return Value::boolean(false);
  }
}

/// These serve several libraries.
Value add(const Value& left, const Value& right);
std::string to_string(const Value& scalar);
std::string digits_of(Wide number, unsigned base = 10);
/// Whole seconds since 1970, rounded down.
int64_t seconds_of(const Value& timestamp);

}  // namespace hoist::cel
