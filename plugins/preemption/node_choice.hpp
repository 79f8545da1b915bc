#pragma once

#include <hoist/unavailable.hpp>
#include <hoist/victim_search.hpp>
#include <optional>

#include "cost_memo.hpp"

namespace hoist::preemption {

inline constexpr std::string_view no_victims = "No preemption victims found for incoming pod";

/// Chooses the node on which one preemptor evicts, or says why there is none.
///
/// The rule is a trial of the victim search on one node after another. The VictimTable gives the same result with few
/// trials: it rules out the nodes that cannot have room, passes over those that cannot beat the best so far, and knows
/// the cost wherever only resources are in the way. Under `--no-cache` there is no table.
class NodeChoice {
 public:
  NodeChoice(Cluster cluster, Trial trial, VictimPolicy& policy, VictimSearch& search, CostMemo& memo, PodState pod)
      : cluster_(cluster),
        trial_(trial),
        search_(search),
        memo_(memo),
        priority_(pod.priority()),
        arrival_(pod.arrival()),
        needs_(trial.needs()),
        table_(memo.table(trial.protection_key(), priority_)),
        open_(cluster.nodes()) {
    if (table_ == nullptr) return;
    table_->refresh(needs_, policy, search);
    table_->keep_with_room(Without::all, open_);
    lacks_room_ = open_.view().empty();
    open_.view().keep(table_->with_victims());
  }

  /// No node would have the pod's needs free, whoever is evicted.
  bool lacks_room() const { return lacks_room_; }

  /// Like kube-scheduler, it stops once it has compared enough nodes and one of them breaks no budget or gang. Where
  /// that starts at a random node, this starts at one that follows from the pod, so that runs repeat.
  NodeId cheapest(int64_t least_count, int64_t least_percent) {
    if (open_.view().empty()) return no_node;
    const Nodes candidates = trial_.candidates();
    const auto count = static_cast<int64_t>(candidates.count());
    wanted_ = std::max(least_count, count * least_percent / 100);
    open_.view().keep(candidates);
    if (table_ != nullptr) narrow_by_arithmetic();

    const hoist_nodes& set = candidates.raw();
    const size_t blocks = set.end - set.first;
    const size_t offset = count <= wanted_ ? 0 : (arrival_ * 0x9E3779B97F4A7C15U >> 32) % blocks;
    const auto enough = [&] { return wanted_ <= 0 && best_ != no_node && least_.violations == 0 && !least_.ends_job; };
    for (size_t step = 0; step < blocks && !enough(); ++step) compare_block(set.first + (offset + step) % blocks);
    return best_;
  }

  /// Follows a `cheapest` that found no node.
  void explain(Unavailable& message) {
    NodeSet rest(trial_.candidates());
    std::map<const Obstacles*, size_t> counts;
    if (table_ != nullptr) {
      const size_t all = rest.view().count();
      rest.view().keep(table_->with_victims());
      message.add(no_victims, all - rest.view().count());
      for (const NodeSet& alike : groups_with_same_obstacles(rest)) {
        counts[obstacles_on(alike.view().first())] += alike.view().count();
        rest.view().remove(alike);
      }
    }
    rest.view().for_each([&](NodeId node) { ++counts[remembered_obstacles_on(node)]; });
    for (const auto& [obstacles, count] : counts) {
      for (const std::string& reason : *obstacles) message.add(reason, count);
    }
  }

 private:
  using Without = VictimTable::Without;

  const Trial::Outlook& outlook() { return outlook_ ? *outlook_ : outlook_.emplace(trial_.outlook(priority_)); }

  void narrow_by_arithmetic() {
    known_.assign(outlook().refused);
    known_.view().remove(table_->awaiting_time());
    open_.view().remove(known_);
    for (NodeSet* set : {&known_, &harmless_, &single_}) set->assign(open_);
    known_.view().keep(outlook().decided);
    known_.view().keep(table_->simple());
    table_->keep_with_room(Without::harmless, harmless_);
    table_->keep_with_room(Without::largest, single_);
  }

  void compare_block(size_t block) {
    const uint64_t open = open_.view().block(block);
    if (open == 0) return;
    // A node counts as compared if it has victims. That is certain of the known nodes, and takes a trial for the
    // others.
    const uint64_t known = known_.view().block(block);
    wanted_ -= std::popcount(known);
    const uint64_t uncounted = wanted_ > 0 || table_ == nullptr ? open & ~known : 0;
    uint64_t promising = table_ != nullptr ? open & promising_in(block) : 0;
    for (uint64_t rest = uncounted | promising; rest != 0; rest &= (rest - 1) & (uncounted | promising)) {
      const uint64_t bit = rest & -rest;
      const NodeId node{static_cast<uint32_t>(block * block_size + std::countr_zero(rest))};
      const bool is_at_hand = (known & bit) != 0 && table_->knows_cost(node);
      if ((uncounted & bit) == 0 && !is_at_hand && !is_promising(node)) continue;
      const EvictionCost cost = (known & bit) != 0 ? table_->cost_by_arithmetic(node) : cost_by_trial(node);
      if (cost.count == 0) continue;
      wanted_ -= (known & bit) == 0 ? 1 : 0;
      if (best_ != no_node && !(cost < least_)) continue;
      std::tie(best_, least_) = std::pair(node, cost);
      if (table_ != nullptr) promising &= promising_in(block);
    }
  }

  /// Whether a node could cost less than the best so far. At best, its victims are as few as arithmetic allows, and
  /// each is as unimportant as its least important pod.
  bool could_win(const Importance& least, bool is_simple, bool is_harmless, bool takes_one) const {
    const int32_t count = takes_one ? 1 : 2;
    const EvictionCost at_best{.violations = is_harmless ? 0 : 1,
                               .count = count,
                               .essential = is_simple ? count : 0,
                               .rank_sum = count * (least.rank - INT32_MIN),
                               .top = least};
    return best_ == no_node || at_best < least_;
  }
  bool is_promising(NodeId node) const {
    return could_win(table_->least_important(node), table_->simple().contains(node), harmless_.contains(node),
                     single_.contains(node));
  }
  uint64_t promising_in(size_t block) const {
    const bool is_simple = (open_.view().block(block) & ~table_->simple().block(block)) == 0;
    const uint64_t harmless = harmless_.view().block(block);
    const uint64_t single = single_.view().block(block);
    uint64_t promising = 0;
    for (const bool is_harmless : {true, false}) {
      for (const bool takes_one : {true, false}) {
        const uint64_t nodes = (is_harmless ? harmless : ~harmless) & (takes_one ? single : ~single);
        if (nodes != 0 && could_win(table_->least_important_in(block), is_simple, is_harmless, takes_one))
          promising |= nodes;
      }
    }
    return promising;
  }

  /// The node's entry in the memo, after a trial if it was out of date. Null if there is no memo.
  CostMemo::Entry* tried(NodeId node) {
    if (!trials_) trials_ = memo_.trials(trial_.memo_key(), priority_);
    if (*trials_ == nullptr) return nullptr;
    CostMemo::Entry& entry = (*trials_)[index(node)];
    if (entry.node_version == cluster_.version(node)) return &entry;
    const EvictionCost cost = search_.on_node(node).value_or(EvictionCost{});
    return &(entry = {search_.depends_only_on_node() ? cluster_.version(node) : 0, cost});
  }

  /// Has no victims if the node is of no use.
  EvictionCost cost_by_trial(NodeId node) {
    const CostMemo::Entry* entry = tried(node);
    return entry != nullptr ? entry->cost : search_.on_node(node).value_or(EvictionCost{});
  }

  /// Sorts some of `nodes` into groups that lack the same resources, and are refused for the same other reasons.
  std::vector<NodeSet> groups_with_same_obstacles(Nodes nodes) {
    NodeSet alike(nodes);
    alike.view().keep(table_->simple());
    if (alike.view().empty()) return {};
    alike.view().keep(outlook().steady);
    std::vector<NodeSet> obstacles = trial_.refused_for_other_reasons(alike);
    NodeSet with_room;
    for (size_t need = 0; need < needs_.size(); ++need) {
      with_room.assign(alike);
      table_->keep_with_room_for(need, Without::all, with_room);
      if (with_room.view().count() < alike.view().count()) obstacles.emplace_back(alike).view().remove(with_room);
    }
    // A node without any of these obstacles may be vetoed for a reason of its own.
    std::vector<NodeSet> groups(1);
    for (const NodeSet& each : obstacles) groups[0].add(each);
    if (groups[0].view().empty()) return {};
    if (obstacles.size() == 1) return groups;
    for (const NodeSet& each : obstacles) {
      for (size_t i = 0, end = groups.size(); i < end; ++i) {
        if (!groups[i].view().intersects(each)) continue;
        NodeSet others(groups[i]);
        others.view().remove(each);
        if (others.view().empty()) continue;
        groups[i].view().keep(each);
        groups.push_back(std::move(others));
      }
    }
    return groups;
  }

  const Obstacles* remembered_obstacles_on(NodeId node) {
    CostMemo::Entry* entry = tried(node);
    if (entry == nullptr) return obstacles_on(node);
    return entry->obstacles != nullptr ? entry->obstacles : entry->obstacles = obstacles_on(node);
  }

  /// What keeps the pod off the node once all lesser pods are gone.
  const Obstacles* obstacles_on(NodeId node) {
    const Trial::Point start = trial_.mark();
    Obstacles found = search_.remove_candidates(node) ? trial_.why_not(node) : Obstacles{};
    // If nothing else is in the way, it is a job that can spare too few of its members.
    if (found.empty()) found.emplace_back(no_victims);
    trial_.roll_back(start);
    return memo_.intern(std::move(found));
  }

  Cluster cluster_;
  Trial trial_;
  VictimSearch& search_;
  CostMemo& memo_;
  int32_t priority_;
  uint64_t arrival_;
  Needs needs_;
  VictimTable* table_;
  std::optional<CostMemo::Entry*> trials_;
  std::optional<Trial::Outlook> outlook_;
  bool lacks_room_ = false;

  NodeSet open_;      ///< the nodes where evictions may make room
  NodeSet known_;     ///< those of them whose cost the table knows
  NodeSet harmless_;  ///< those where the victims may violate no budget
  NodeSet single_;    ///< those where one victim may do
  int64_t wanted_ = 0;
  NodeId best_ = no_node;
  EvictionCost least_;
};

}  // namespace hoist::preemption
