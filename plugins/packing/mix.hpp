#pragma once

#include <bit>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "supply.hpp"

namespace hoist::packing {

/// The running pods that ask for resources in about the same proportions, whatever their size. The sums are whole
/// numbers, so removing a pod undoes adding it exactly, and the order in which pods came leaves no trace.
struct Appetite {
  struct Part {
    const Supply* supply;
    Milli sum = 0;
  };

  /// `asks` must be those for which Mix::appetite_of returned this appetite.
  void add(std::span<const Ask> asks, int32_t delta) {
    pods += delta;
    for (size_t i = 0; i < parts.size(); ++i) parts[i].sum += Milli{asks[i].amount} * delta;
  }

  int64_t pods = 0;
  std::vector<Part> parts;
};

/// The pods that run in the cluster, other than those of DaemonSets. They stand for the pods that will come.
class Mix {
 public:
  using Proportions = std::vector<std::pair<std::string_view, int32_t>>;

  /// `asks` are sorted by name. The reference stays valid.
  Appetite& appetite_of(std::span<const Ask> asks) {
    const auto is_count = [](const Ask& ask) { return ask.supply->name() == "pods"; };
    const Ask* unit = nullptr;
    for (const Ask& ask : asks) {
      if (!is_count(ask) && (unit == nullptr || ask.supply->is_device())) unit = &ask;
    }
    Proportions proportions;
    for (const Ask& ask : asks) {
      const bool counts = unit != nullptr && !is_count(ask);
      const float ratio = counts ? static_cast<float>(ask.amount) / static_cast<float>(unit->amount) : 0;
      proportions.emplace_back(ask.supply->name().text(), std::bit_cast<int32_t>(ratio) >> dropped_bits);
    }
    const auto [entry, is_new] = appetites_.try_emplace(std::move(proportions));
    for (const Ask& ask : is_new ? asks : std::span<const Ask>()) entry->second.parts.push_back({ask.supply});
    return entry->second;
  }

  const std::map<Proportions, Appetite>& appetites() const { return appetites_; }

 private:
  /// A float's exponent and the bit after it make two buckets to a doubling.
  static constexpr int dropped_bits = 22;

  std::map<Proportions, Appetite> appetites_;
};

}  // namespace hoist::packing
