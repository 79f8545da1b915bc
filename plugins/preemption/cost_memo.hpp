#pragma once

#include <hoist/victim_policy.hpp>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace hoist::preemption {

/// Why a node is no use, whoever is evicted.
using Obstacles = std::vector<std::string>;

/// The cost of each node for pods that were tried before. One eviction changes one node, so the rest still hold.
class CostMemo {
 public:
  struct Entry {
    uint64_t node_version = 0;  ///< no node that exists has this one
    EvictionCost cost;
    const Obstacles* obstacles = nullptr;  ///< unknown until a message needs them
  };

  /// An entry for each node, or null if `key` is 0.
  Entry* table(uint64_t key, int32_t priority, uint64_t budgets_version, size_t capacity) {
    if (obstacles_.size() > most_obstacles) {
      tables_.clear();
      obstacles_.clear();
    }
    if (key == 0) return nullptr;
    const std::pair id(key, priority);
    const bool full = (tables_.size() + 1) * capacity > most_entries && !tables_.contains(id);
    if (std::exchange(budgets_version_, budgets_version) != budgets_version || full) tables_.clear();
    std::vector<Entry>& table = tables_[id];
    table.resize(capacity);
    return table.data();
  }

  /// The result holds until the next call to `table`, and for as long as an entry points to it.
  const Obstacles* intern(Obstacles obstacles) { return &*obstacles_.insert(std::move(obstacles)).first; }

 private:
  static constexpr size_t most_obstacles = size_t{1} << 14;
  static constexpr size_t most_entries = size_t{1} << 19;

  std::map<std::pair<uint64_t, int32_t>, std::vector<Entry>> tables_;
  std::set<Obstacles> obstacles_;
  uint64_t budgets_version_ = 0;
};

}  // namespace hoist::preemption
