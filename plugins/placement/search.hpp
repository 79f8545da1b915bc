#pragma once

#include <hoist/plugin.hpp>
#include <numeric>
#include <set>

#include "draft.hpp"
#include "resource_bound.hpp"

namespace hoist::placement {

/// Looks for the plan that places the most requests, in stages that end as soon as there is nothing left to gain:
///  1. Dives, each request on its best node. Replica groups that were left over go first in the next dive.
///  2. Dives that start on a node which no dive has used, since the first choice often fixes the rack or the zone.
///  3. Backtracking, the replica group with the fewest nodes first, which gives up a branch once some replica group is
///  out of nodes.
///  4. Backtracking that goes on regardless, since a later placement may bring nodes back, and a part has its worth.
/// A step is one look at the nodes for one request. The first two dives are made whatever they cost.
class Search {
 public:
  Search(Cluster cluster, Planner planner, int64_t steps)
      : cluster_(cluster), planner_(planner), draft_(planner), steps_(steps), ceiling_(planner.size()) {
    for (uint32_t request = 0; request < planner.size(); ++request) {
      if (replica_groups_.size() <= planner.kind(request)) replica_groups_.resize(planner.kind(request) + 1);
      ReplicaGroup& replica_group = replica_groups_[planner.kind(request)];
      replica_group.requests.push_back(request);
      ++replica_group.most;
    }
  }

  void run() {
    if (lacks_resources(cluster_.nodes())) return;
    NodeSet offered;
    for (ReplicaGroup& replica_group : replica_groups_) {
      const Nodes nodes = planner_.candidates(replica_group.requests.front());
      replica_group.starts_with_nodes = !nodes.empty();
      offered.add(nodes);
      if (!replica_group.starts_with_nodes && planner_.exhausted(replica_group.requests.front()))
        limit(replica_group, 0);
    }
    dive_in_several_orders(steps_ * 3 / 4, offered);
    dive_from_other_nodes(steps_ * 3 / 4);
    backtrack(true, steps_ / 2);
    backtrack(false, 0);
    if (draft_.moves().size() == best_.size()) return;
    draft_.clear();
    for (const Move move : best_) draft_.push(move);
  }

 private:
  using Order = std::vector<uint32_t>;

  struct ReplicaGroup {
    std::vector<uint32_t> requests;
    size_t most = 0;                 ///< no plan places more of them
    bool starts_with_nodes = false;  ///< it needs no other request to be there first
    bool was_placed = false;         ///< some of it, in some dive
    size_t placed = 0;               ///< while backtracking, which takes them in order
    NodeSet tried;                   ///< every plan with one more of them there has been seen
  };

  /// Checking that a draft holds takes a step for so many of its moves.
  static constexpr size_t checks_per_step = 8;

  bool unbeatable() const { return ceiling_ < planner_.least() || best_.size() >= ceiling_; }
  /// A gang that can start is worth other orders for its further members, but not the dearer stages.
  bool settled() const { return unbeatable() || (planner_.least() > 0 && best_.size() >= planner_.least()); }

  void limit(ReplicaGroup& replica_group, size_t most) {
    if (most < replica_group.most) ceiling_ -= std::exchange(replica_group.most, most) - most;
  }

  /// False if the draft is no better than an earlier one.
  bool remember() {
    if (draft_.moves().size() <= best_.size()) return false;
    best_ = draft_.moves();
    return true;
  }

  /// With few replica groups a dive is cheap, and tells more about what is in the way.
  bool lacks_resources(Nodes nodes) const {
    constexpr size_t few_groups = 8;
    if (replica_groups_.size() <= few_groups || planner_.least() == 0) return false;
    const size_t most = ResourceBound(cluster_, planner_).most_placed(nodes);
    if (most >= planner_.least()) return false;
    planner_.refuse("the nodes have resources for at most " + std::to_string(most) + " of the " +
                    std::to_string(planner_.least()) + " members that it needs");
    return true;
  }

  /// The first request that the dive left out can gain no node by further placements, as it could under an affinity.
  bool is_out_of_nodes() const {
    uint32_t request = 0;
    while (request < planner_.size() && draft_.has(request)) ++request;
    return request < planner_.size() && std::ranges::all_of(replica_groups_, &ReplicaGroup::starts_with_nodes) &&
           planner_.exhausted(request);
  }

  /// `offered` are the nodes that any request had at the start.
  void dive_in_several_orders(int64_t steps_to_keep, Nodes offered) {
    Order order(replica_groups_.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::set<Order> seen; seen.insert(order).second;) {
      draft_.clear();
      dive(order);
      if (unbeatable() || (seen.size() > 1 && steps_ <= steps_to_keep)) return;
      std::ranges::stable_partition(
          order, [this](uint32_t replica_group) { return was_crowded_out(replica_groups_[replica_group]); });
      if (seen.size() == 1 && !settled() && is_out_of_nodes()) {
        draft_.clear();
        if (lacks_resources(offered)) ceiling_ = 0;
        if (unbeatable()) return;
      }
    }
  }

  bool was_crowded_out(const ReplicaGroup& replica_group) const {
    const auto placed =
        std::ranges::count_if(replica_group.requests, [this](uint32_t request) { return draft_.has(request); });
    return (replica_group.starts_with_nodes || replica_group.was_placed) &&
           static_cast<size_t>(placed) < replica_group.most;
  }

  void dive_from_other_nodes(int64_t steps_to_keep) {
    if (best_.empty()) return;
    const uint32_t first = best_.front().request;
    const Order order = best_order_;
    while (!settled() && steps_ > steps_to_keep) {
      draft_.clear();
      const Nodes nodes = planner_.candidates(first);
      nodes.remove(used_);
      const NodeId node = planner_.best(first, nodes);
      if (node == no_node) return;
      push({first, node});
      dive(order);
    }
  }

  void dive(const Order& order) {
    fill(order);
    // Checking costs half a dive, and where nothing has broken so far it is unlikely to rescue a draft that is no
    // better.
    if (!has_broken_ && draft_.moves().size() <= best_.size()) return;
    if (draft_.drop_broken()) {
      has_broken_ = true;
      fill(order);
      draft_.drop_broken();
    }
    if (remember()) best_order_ = order;
  }

  /// Goes over the replica groups again for as long as that places more, since one may need another to be there first.
  void fill(const Order& order) {
    for (size_t before = SIZE_MAX; before != draft_.moves().size() && draft_.moves().size() < ceiling_;) {
      before = draft_.moves().size();
      for (const uint32_t replica_group : order) fill(replica_groups_[replica_group]);
    }
  }

  /// A replica group that has the cluster to itself, and whose every placement tells only on its own node, shows how
  /// many of it fit at best. That spares a batch which merely lacks capacity all further search.
  void fill(ReplicaGroup& replica_group) {
    bool shows_its_limit = draft_.moves().empty();
    size_t offered = 0;
    for (const uint32_t request : replica_group.requests) {
      if (draft_.has(request)) continue;
      --steps_;
      const Nodes nodes = planner_.candidates(request);
      if (shows_its_limit) {
        const size_t before = std::exchange(offered, nodes.count());
        shows_its_limit =
            draft_.moves().empty() || before - offered == (nodes.contains(draft_.moves().back().node) ? 0 : 1);
      }
      const NodeId node = planner_.best(request, nodes);
      if (node == no_node) {
        if (shows_its_limit && (replica_groups_.size() == 1 || planner_.exhausted(request)))
          limit(replica_group, draft_.moves().size());
        return;
      }
      push({request, node});
      replica_group.was_placed = true;
    }
  }

  void push(Move move) {
    draft_.push(move);
    used_.add(move.node);
  }

  void backtrack(bool strict, int64_t steps_to_keep) {
    // A search that cannot even come as far as the dives did has nothing to find.
    const auto steps_to_draw_level =
        static_cast<int64_t>(best_.size() + best_.size() * best_.size() / 2 / checks_per_step);
    if (settled() || steps_ - steps_to_keep <= steps_to_draw_level) return;
    draft_.clear();
    for (ReplicaGroup& replica_group : replica_groups_) {
      replica_group.placed = 0;
      replica_group.tried.clear();
    }
    std::vector<std::vector<Move>> path(1);  // the moves that were tried at each depth
    while (!path.empty() && steps_ > steps_to_keep && !settled()) {
      const Move move = next_move(strict);
      if (move.node == no_node) {
        for (const Move tried : path.back()) replica_group_of(tried).tried.remove(tried.node);
        path.pop_back();
        if (!path.empty()) retract();
        continue;
      }
      path.back().push_back(move);
      draft_.push(move);
      ++replica_group_of(move).placed;
      steps_ -= static_cast<int64_t>(draft_.moves().size() / checks_per_step);
      if (draft_.holds()) {
        remember();
        path.emplace_back();
      } else {
        retract();
      }
    }
  }

  /// The best untried node of the replica group that has the fewest, or no_node. If `strict`, a replica group that
  /// starts with nodes is taken never to gain any.
  Move next_move(bool strict) {
    ReplicaGroup* chosen = nullptr;
    size_t fewest = SIZE_MAX;
    for (ReplicaGroup& replica_group : replica_groups_) {
      if (replica_group.placed == replica_group.most) continue;
      --steps_;
      const Nodes nodes = planner_.candidates(replica_group.requests[replica_group.placed]);
      nodes.remove(replica_group.tried);
      const size_t count = nodes.count();
      if (count == 0 && strict && replica_group.starts_with_nodes) return {0, no_node};
      if (count == 0 || count >= fewest) continue;
      chosen = &replica_group;
      fewest = count;
      nodes_.assign(nodes);
    }
    if (chosen == nullptr) return {0, no_node};
    const uint32_t request = chosen->requests[chosen->placed];
    return {request, planner_.best(request, nodes_)};
  }

  /// Takes back the last move, for good as far as its siblings are concerned.
  void retract() {
    const Move move = draft_.moves().back();
    draft_.pop();
    --replica_group_of(move).placed;
    replica_group_of(move).tried.add(move.node);
  }

  ReplicaGroup& replica_group_of(Move move) { return replica_groups_[planner_.kind(move.request)]; }

  Cluster cluster_;
  Planner planner_;
  Draft draft_;
  int64_t steps_;
  size_t ceiling_;  ///< the sum of the replica groups' `most`
  std::vector<ReplicaGroup> replica_groups_;
  std::vector<Move> best_;
  Order best_order_;
  bool has_broken_ = false;  ///< in some dive, a placement broke an earlier one
  NodeSet used_;             ///< by some dive
  NodeSet nodes_;
};

}  // namespace hoist::placement
