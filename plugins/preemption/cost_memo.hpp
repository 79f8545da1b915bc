#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/victim_policy.hpp>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "victim_table.hpp"

namespace hoist::preemption {

/// Why a node is no use, whoever is evicted.
using Obstacles = std::vector<std::string>;

/// What is known of each node from earlier preemptors. One eviction changes one node, and perhaps the budgets of pods
/// on a few more, so all the rest still holds.
class CostMemo {
 public:
  /// The result of a trial on one node.
  struct Entry {
    uint64_t node_version = 0;  ///< no node that exists has this one
    EvictionCost cost;
    const Obstacles* obstacles = nullptr;  ///< unknown until a message needs them
  };

  explicit CostMemo(Cluster cluster) : cluster_(cluster) {}

  /// Call this before each search. The results of the other functions hold until the next call.
  void catch_up(DisruptionBudgets& budgets) {
    const bool reselected = selectors_version_ != budgets.selectors_version();
    selectors_version_ = budgets.selectors_version();
    if (reselected || tables_.size() * cluster_.capacity() > most_entries) tables_.clear();
    if (reselected || trials_.size() * cluster_.capacity() > most_entries || obstacles_.size() > most_obstacles) {
      trials_.clear();
      obstacles_.clear();
    }
    budgets.take_changed_nodes([&](NodeId node) {
      for (auto& [key, table] : tables_) table.forget(node);
      for (auto& [key, entries] : trials_) {
        if (index(node) < entries.size()) entries[index(node)].node_version = 0;
      }
    });
  }

  /// Null if `protection_key` is 0.
  VictimTable* table(uint64_t protection_key, int32_t priority) {
    return protection_key == 0 ? nullptr : &tables_.try_emplace({protection_key, priority}, cluster_).first->second;
  }

  /// An entry for each node. Null if `memo_key` is 0, and for the first pod with that key, since most pods that need
  /// trials either have many replicas or none.
  Entry* trials(uint64_t memo_key, int32_t priority) {
    if (memo_key == 0 || std::exchange(newest_key_, std::max(newest_key_, memo_key)) < memo_key) return nullptr;
    std::vector<Entry>& entries = trials_[{memo_key, priority}];
    entries.resize(cluster_.capacity());
    return entries.data();
  }

  const Obstacles* intern(Obstacles obstacles) { return &*obstacles_.insert(std::move(obstacles)).first; }

 private:
  using Key = std::pair<uint64_t, int32_t>;
  static constexpr size_t most_obstacles = size_t{1} << 14;
  static constexpr size_t most_entries = size_t{1} << 19;

  Cluster cluster_;
  std::map<Key, VictimTable> tables_;
  std::map<Key, std::vector<Entry>> trials_;
  std::set<Obstacles> obstacles_;
  uint64_t selectors_version_ = 0;
  uint64_t newest_key_ = 0;
};

}  // namespace hoist::preemption
