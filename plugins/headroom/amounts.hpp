#pragma once

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/value.hpp>
#include <vector>

namespace hoist::headroom {

/// Gives each resource name a dense number, in the order in which the names are first seen.
class ResourceNames {
 public:
  uint32_t number(Value name) {
    const auto found = std::find(names_.begin(), names_.end(), name);
    const auto position = static_cast<uint32_t>(found - names_.begin());
    if (found == names_.end()) names_.push_back(name);
    return position;
  }
  Value operator[](uint32_t resource) const { return names_[resource]; }
  uint32_t size() const { return static_cast<uint32_t>(names_.size()); }

 private:
  std::vector<Value> names_;
};

struct Amount {
  uint32_t resource;
  int64_t amount;
};

/// A pod's requests, a guarantee or a limit. A resource that is not listed is not requested, guaranteed or limited.
using Amounts = std::vector<Amount>;

inline const Amount* find(const Amounts& amounts, uint32_t resource) {
  for (const Amount& each : amounts) {
    if (each.resource == resource) return &each;
  }
  return nullptr;
}

/// From a pod's `requests` or a node's `allocatable`.
inline Amounts read_amounts(Value by_name, ResourceNames& names) {
  Amounts amounts;
  amounts.reserve(by_name.size());
  for (const auto [name, amount] : by_name.members()) {
    amounts.push_back({names.number(name), amount.integer().value_or(0)});
  }
  return amounts;
}

/// A sum of amounts. It is too wide to overflow, so subtracting a pod always undoes adding it.
__extension__ using Total = __int128;

inline int64_t clamped(Total total) { return static_cast<int64_t>(std::clamp<Total>(total, 0, max_amount)); }

/// Sums by resource.
class Totals {
 public:
  Total operator[](uint32_t resource) const { return resource < sums_.size() ? sums_[resource] : 0; }
  /// Greater than the number of every resource that has a sum.
  uint32_t size() const { return static_cast<uint32_t>(sums_.size()); }
  bool operator==(const Totals&) const = default;
  bool any() const {
    return std::ranges::any_of(sums_, [](Total sum) { return sum > 0; });
  }

  /// `sign` is 1 or -1.
  void add(const Amounts& amounts, int sign) {
    for (const auto [resource, amount] : amounts) {
      if (sums_.size() <= resource) sums_.resize(resource + 1);
      sums_[resource] += sign * amount;
    }
  }

 private:
  std::vector<Total> sums_;
};

}  // namespace hoist::headroom
