#pragma once

#include <algorithm>
#include <hoist/value.hpp>
#include <string_view>

/// Lookups that apply to objects of many kinds.
namespace hoist::manifest {

inline constexpr std::string_view required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr std::string_view preferred_terms = "preferredDuringSchedulingIgnoredDuringExecution";

/// The first element of `array` that passes `test`, or null.
template <class Test>
Value find_item(Value array, Test test) {
  const auto found = std::find_if(array.items().begin(), array.items().end(), test);
  return found != array.items().end() ? *found : Value();
}

/// A count, or a percentage of `total`, such as a maxSurge or a minAvailable. An absent amount is 0.
inline int64_t scaled_amount(Value amount, int64_t total, bool round_up) {
  const std::string_view text = amount.text();
  if (!text.ends_with('%')) return amount.integer().value_or(0);
  return (parse_number<int64_t>(text.substr(0, text.size() - 1)).value_or(0) * total + (round_up ? 99 : 0)) / 100;
}

/// The entry of a list of conditions that has this type, or null.
inline Value find_condition(Value conditions, std::string_view type) {
  return find_item(conditions, [type](Value condition) { return condition["type"] == type; });
}
inline Value condition_of(Value object, std::string_view type) {
  return find_condition(object["status"]["conditions"], type);
}

/// The entry of a list of owner references that is the controller, or null.
inline Value find_controller(Value owners) {
  return find_item(owners, [](Value owner) { return owner["controller"].is_true(); });
}
inline Value controller_of(Value object) { return find_controller(object["metadata"]["ownerReferences"]); }

}  // namespace hoist::manifest
