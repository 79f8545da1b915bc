#pragma once

#include <hoist/quantity.hpp>
#include <hoist/victim_search.hpp>
#include <span>
#include <vector>

#include "bounded_column.hpp"

namespace hoist::preemption {

using Needs = std::span<const hoist_demand>;

inline bool is_same(hoist_demand a, hoist_demand b) { return a.resource == b.resource && a.amount == b.amount; }

/// What could be evicted from each node, for all preemptors of one priority against which the same pods are protected.
/// With it, arithmetic tells which nodes are of no use and what the others would cost, whatever the preemptor's size.
///
/// A node is *simple* if none of those pods is in a job. Only then does the table have the search's exact victims. For
/// another node it lists more than may really go, so its figures are only bounds.
class VictimTable {
 public:
  /// Which pods of a node are taken for evicted.
  enum class Without { all, harmless, largest };

  explicit VictimTable(Cluster cluster) : cluster_(cluster) {}

  /// Brings the table up to date, and gives it a column for each need. The other functions then answer for these needs.
  void refresh(Needs needs, VictimPolicy& policy, VictimSearch& search) {
    if (!std::ranges::equal(needs, needs_, is_same)) ++needs_version_;
    needs_.assign(needs.begin(), needs.end());
    need_columns_.clear();
    for (const hoist_demand& need : needs) need_columns_.push_back(column_of(need.resource));
    if (versions_.size() != cluster_.capacity()) grow();
    stale_.assign(cluster_.nodes());
    stale_.view().keep_where(
        [now = cluster_.host()->cluster->versions, known = versions_.data()](size_t n) { return now[n] != known[n]; });
    stale_.view().for_each([&](NodeId node) { read(node, policy, search); });
    const hoist_nodes changed = stale_.view().raw();
    for (size_t block = changed.first; block < changed.end; ++block) {
      if (changed.words[block] != 0) sum_up(block);
    }
  }

  void forget(NodeId node) {
    if (index(node) < versions_.size()) versions_[index(node)] = 0;
  }

  Nodes with_victims() const { return with_victims_; }
  Nodes simple() const { return simple_; }
  Nodes awaiting_time() const { return awaiting_time_; }

  /// Keeps the nodes that would have enough for one need, or for all, without some of their pods. `harmless` are those
  /// that violate no budget, and `largest` is one pod that is as large in each resource as any.
  void keep_with_room_for(size_t need, Without without, Nodes nodes) {
    columns_[need_columns_[need]].room[static_cast<size_t>(without)].keep_at_least(needs_[need].amount, nodes);
  }
  void keep_with_room(Without without, Nodes nodes) {
    for (size_t need = 0; need < needs_.size(); ++need) keep_with_room_for(need, without, nodes);
  }

  /// Whether the cluster could hold so many pods with these needs, if every possible victim went.
  bool has_room_for_copies(int64_t count) {
    const NodeSet nodes(cluster_.nodes());
    keep_with_room(Without::all, nodes);
    nodes.view().for_each([&](NodeId node) {
      int64_t copies = count;
      for (size_t need = 0; need < needs_.size() && count > 0; ++need) {
        const int64_t amount = needs_[need].amount;
        if (amount > 0) copies = std::min(copies, columns_[need_columns_[need]].room[0][node] / amount);
      }
      count -= copies;
    });
    return count <= 0;
  }

  /// No possible victim on the node, or in the block, is less important than this.
  const Importance& least_important(NodeId node) const { return rows_[index(node)].least; }
  const Importance& least_important_in(size_t block) const { return block_leasts_[block]; }

  /// What VictimSearch would find on a simple node that has room, if nothing but the needs is in the way.
  const EvictionCost& cost_by_arithmetic(NodeId node) {
    KnownCost& known = costs_[index(node)];
    if (known.needs_version != needs_version_) known = {needs_version_, work_out_cost(node)};
    return known.cost;
  }
  /// That cost is still known from a preemptor of the same size.
  bool knows_cost(NodeId node) const { return costs_[index(node)].needs_version == needs_version_; }

 private:
  struct ResourceColumns {
    const hoist_resource* resource;
    std::array<BoundedColumn, 3> room{};  ///< by Without
  };
  struct Row {
    std::vector<Victim> victims;   ///< on a simple node, in the order in which the search puts them back
    std::vector<int64_t> amounts;  ///< for each victim, what it requests of each column's resource
    Importance least;
  };

  struct KnownCost {
    uint64_t needs_version = 0;
    EvictionCost cost;
  };

  static constexpr Importance above_all{INT64_MAX};
  static Importance lesser(const Importance& a, const Importance& b) {
    return std::tie(a.rank, b.since) <= std::tie(b.rank, a.since) ? a : b;
  }

  EvictionCost work_out_cost(NodeId node) {
    const Row& row = rows_[index(node)];
    spare_.clear();
    for (size_t need = 0; need < needs_.size(); ++need) {
      spare_.push_back(columns_[need_columns_[need]].room[0][node] - needs_[need].amount);
    }
    chosen_.clear();
    const int64_t* amounts = row.amounts.data();
    for (const Victim& victim : row.victims) {
      bool may_stay = true;
      for (size_t need = 0; need < spare_.size(); ++need) may_stay &= amounts[need_columns_[need]] <= spare_[need];
      for (size_t need = 0; need < spare_.size() && may_stay; ++need) spare_[need] -= amounts[need_columns_[need]];
      if (!may_stay) chosen_.push_back(victim);
      amounts += columns_.size();
    }
    return EvictionCost::of(chosen_);
  }

  size_t column_of(const hoist_resource* resource) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (columns_[column].resource == resource) return column;
    }
    columns_.push_back({resource});
    versions_.clear();
    return columns_.size() - 1;
  }

  void grow() {
    versions_.resize(cluster_.capacity());
    rows_.resize(cluster_.capacity());
    costs_.resize(cluster_.capacity());
    block_leasts_.resize(cluster_.capacity() / block_size, above_all);
    for (ResourceColumns& each : columns_) {
      for (BoundedColumn& room : each.room) room.resize(cluster_.capacity());
    }
  }

  void read(NodeId node, VictimPolicy& policy, VictimSearch& search) {
    versions_[index(node)] = cluster_.version(node);
    costs_[index(node)].needs_version = 0;
    Row& row = rows_[index(node)];
    row.victims.clear();
    row.least = above_all;
    bool is_simple = true;
    bool awaits_time = false;
    for (const PodId id : cluster_.pods_on(node)) {
      const PodState pod = cluster_.pod(id);
      if (!policy.may_evict(pod)) continue;
      const JobInfo job = pod.terminating() ? JobInfo{} : cluster_.job(id);
      awaits_time = awaits_time || job.evictable_from > cluster_.now();
      is_simple = is_simple && !job.name && job.members.empty() && !awaits_time;
      row.least = lesser(row.least, row.victims.emplace_back(Victim{id, node, policy.importance(pod)}).importance);
    }
    if (is_simple) search.rank(row.victims);
    for (Victim& victim : is_simple ? std::span<Victim>() : row.victims) {
      policy.start_budget_walk();  // only a budget that allows nothing is violated whoever else goes
      victim.violates_budget = policy.spend_budget(cluster_.pod(victim.pod));
    }
    is_simple = read_amounts(node, row) && is_simple;
    // The search must see a pod that is too young to evict, since that is how the preemptor gets woken in time.
    for (ResourceColumns& each : awaits_time ? std::span(columns_) : std::span<ResourceColumns>())
      each.room[0].set(node, INT64_MAX);
    awaits_time ? awaiting_time_.add(node) : awaiting_time_.remove(node);
    row.victims.empty() ? with_victims_.remove(node) : with_victims_.add(node);
    is_simple ? simple_.add(node) : simple_.remove(node);
  }

  /// Returns false if the node's requests add up to more than can be counted.
  bool read_amounts(NodeId node, Row& row) {
    row.amounts.assign(row.victims.size() * columns_.size(), 0);
    for (size_t number = 0; number < row.victims.size(); ++number) {
      for (const hoist_demand& demand : cluster_.demands(row.victims[number].pod)) {
        for (size_t column = 0; column < columns_.size(); ++column) {
          if (columns_[column].resource == demand.resource)
            row.amounts[number * columns_.size() + column] = demand.amount;
        }
      }
    }
    bool is_exact = true;
    for (size_t column = 0; column < columns_.size(); ++column) {
      const Resource resource(columns_[column].resource);
      const bool saturated = resource.requested(node) == max_amount;
      std::array<int64_t, 3> freed{};
      for (size_t number = 0; number < row.victims.size() && !saturated; ++number) {
        const int64_t amount = row.amounts[number * columns_.size() + column];
        freed = {freed[0] + amount, freed[1] + (row.victims[number].violates_budget ? 0 : amount),
                 std::max(freed[2], amount)};
      }
      for (size_t without = 0; without < freed.size(); ++without) {
        columns_[column].room[without].set(node, saturated ? INT64_MAX : resource.free(node) + freed[without]);
      }
      is_exact = is_exact && !saturated;
    }
    return is_exact;
  }

  void sum_up(size_t block) {
    Importance least = above_all;
    for (size_t n = block * block_size; n < (block + 1) * block_size; ++n) {
      if (with_victims_.contains(NodeId(n))) least = lesser(least, rows_[n].least);
    }
    block_leasts_[block] = least;
  }

  Cluster cluster_;
  std::vector<ResourceColumns> columns_;
  Column<uint64_t> versions_;  ///< of each node when it was read; no node that exists has version 0
  std::vector<Row> rows_;
  std::vector<Importance> block_leasts_;
  NodeSet with_victims_;
  NodeSet simple_;
  NodeSet awaiting_time_;

  std::vector<hoist_demand> needs_;
  uint64_t needs_version_ = 1;
  std::vector<KnownCost> costs_;  ///< by node
  std::vector<size_t> need_columns_;
  NodeSet stale_;
  std::vector<int64_t> spare_;
  std::vector<Victim> chosen_;
};

}  // namespace hoist::preemption
