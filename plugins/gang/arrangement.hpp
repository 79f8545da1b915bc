#pragma once

#include <hoist/placement.hpp>

#include "room_by_domain.hpp"
#include "scopes.hpp"

namespace hoist::gang {

/// One call of `arrange_batch`: decides which domains the parts of a gang go to. The Placement plugin chooses the nodes
/// within them.
///
/// Scopes nest, so the gang is a tree of parts: the whole gang in a block, say, and each slice of it in a rack. Each
/// part tries its regions from the best to the worst, and places its own parts and its other requests there.
class Arrangement {
 public:
  Arrangement(Cluster cluster, Planner planner, Scopes& scopes, const Gang& gang)
      : cluster_(cluster), planner_(planner), scopes_(scopes), gang_(gang) {}

  void run() {
    Requests all(planner_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto has_scope = [this](uint32_t request) { return scope_at(request, 0) != nullptr; };
    if (std::ranges::none_of(all, has_scope)) {
      planner_.delegate(all, planner_.least(), cluster_.nodes());
      return;
    }

    // A gang that may grow takes the roomiest domain. One whose pods are still being created may grow too.
    leave_room_ =
        gang_.source == Gang::Source::workload && cluster_.time_passes() && shape_of(0).kueue.total_count == 0;
    if (fill(by_rank(all), 0, cluster_.nodes())) return;
    leave_room_ = true;
    if (planner_.least() > 0 && planner_.least() < all.size()) {
      all.resize(planner_.least());
      failures_ = 0;
      if (fill(by_rank(all), 0, cluster_.nodes())) return;
    }
    // Where each pod may start by itself, as many start as can.
    if (planner_.least() == 0 && all.size() > 1) return fill_what_fits(by_rank(all));
    if (!refusal_.empty()) return planner_.refuse(refusal_);
    if (!has_slices_) planner_.delegate(all, planner_.least(), cluster_.nodes());  // the message says how far it came
  }

 private:
  using Requests = std::vector<uint32_t>;

  /// A failure may cost a whole search of the Placement plugin.
  static constexpr int most_failures = 256;

  Shape& shape_of(uint32_t request) const { return *cluster_.shape<Shape>(planner_.pod(request)); }
  NodeId node_of(uint32_t request) const { return cluster_.pod(planner_.pod(request)).node(); }
  Scope* scope_at(uint32_t request, size_t depth) const {
    Shape& shape = shape_of(request);
    const std::vector<Scope*>& scopes = Scopes::of(shape);
    if (depth < scopes.size()) return scopes[depth];
    return depth == 0 ? Scopes::affinity_of(shape) : nullptr;
  }

  /// Requests without a rank come first, and keep their order.
  Requests by_rank(Requests requests) const {
    const auto rank = [this](uint32_t request) { return shape_of(request).rank; };
    if (!std::ranges::is_sorted(requests, {}, rank)) std::ranges::stable_sort(requests, {}, rank);
    return requests;
  }

  void unplace(const Requests& requests) const {
    for (auto request = requests.rbegin(); request != requests.rend(); ++request) {
      if (node_of(*request) != no_node) planner_.remove(*request);
    }
  }

  /// Goes slice by slice, or pod by pod, and gives up on a replica group when it finds no room.
  void fill_what_fits(const Requests& requests) {
    std::set<uint32_t> stuck;
    for (size_t next = 0; next < requests.size();) {
      const std::vector<Scope*>& scopes = Scopes::of(shape_of(requests[next]));
      const auto sliced = std::ranges::find_if(scopes, [](const Scope* scope) { return scope->rule.slice_size > 0; });
      const size_t end =
          std::min<size_t>(requests.size(), next + (sliced != scopes.end() ? (*sliced)->rule.slice_size : 1));
      const Requests step(requests.data() + next, requests.data() + end);
      const uint32_t group = planner_.kind(requests[std::exchange(next, end)]);
      failures_ = 0;
      if (!stuck.contains(group) && !fill(step, 0, cluster_.nodes())) stuck.insert(group);
    }
    if (!stuck.empty() && !refusal_.empty()) planner_.refuse(refusal_);
  }

  /// Places all of the requests on these nodes, or none. They share their scopes above `depth`.
  bool fill(const Requests& requests, size_t depth, Nodes nodes) {
    std::vector<std::pair<Scope*, Requests>> parts;
    for (const uint32_t request : requests) {
      Scope* scope = scope_at(request, depth);
      auto part = std::find_if(parts.rbegin(), parts.rend(), [=](const auto& each) { return each.first == scope; });
      (part != parts.rend() ? *part : parts.emplace_back(scope, Requests())).second.push_back(request);
    }
    // The large parts have the least choice, and requests under no further rule have the most.
    std::ranges::stable_sort(parts, std::greater(),
                             [](const auto& part) { return part.first != nullptr ? part.second.size() : 0; });
    if (fill_parts(parts, depth, nodes)) return true;
    unplace(requests);
    if (parts.size() == 1) return false;
    // A later part may have needed what an earlier one took, or may be what the earlier one has an affinity to.
    std::ranges::reverse(parts);
    if (++failures_ < most_failures && fill_parts(parts, depth, nodes)) return true;
    unplace(requests);
    return false;
  }

  bool fill_parts(const std::vector<std::pair<Scope*, Requests>>& parts, size_t depth, Nodes nodes) {
    return std::ranges::all_of(parts, [&](const auto& part) {
      const auto& [scope, requests] = part;
      if (scope == nullptr) return delegate(requests, nodes, depth > 0);
      return scope->rule.slice_size > 0 ? place_slices(*scope, requests, depth, nodes)
                                        : place(*scope, requests, depth, nodes);
    });
  }

  /// Cuts the requests into slices. Slices that have lost members are completed first, in the domains where they are.
  bool place_slices(Scope& scope, const Requests& requests, size_t depth, Nodes nodes) {
    has_slices_ = true;
    size_t next = 0;
    const auto take = [&](size_t count) {
      const size_t first = std::exchange(next, std::min(requests.size(), next + count));
      return Requests(requests.data() + first, requests.data() + next);
    };
    Level* level = scopes_.hierarchy(scope).required_level();
    for (const auto& [rank, domain, missing] : level != nullptr ? incomplete_slices(scope, *level) : Gaps()) {
      const NodeSet region(level->nodes(domain));
      region.view().keep(nodes);
      if (next == requests.size() || fill(take(missing), depth + 1, region)) continue;
      refusal_ = "a slice must stay in " + std::string(level->name(domain).text()) + ", its " + level->title +
                 ", which has no room";
      return false;
    }
    while (next < requests.size()) {
      if (!place(scope, take(scope.rule.slice_size), depth, nodes)) return false;
    }
    return true;
  }

  /// The lowest rank that runs in a domain, the domain, and how many members its slices lack.
  using Gaps = std::vector<std::tuple<std::optional<Rank>, uint32_t, uint32_t>>;

  Gaps incomplete_slices(const Scope& scope, const Level& level) const {
    std::map<uint32_t, uint32_t> counts;
    for (const auto& [node, count] : scope.placed) counts[level.domain(node)] += count;
    Gaps gaps;
    for (const auto& [domain, count] : counts) {
      if (domain == 0 || count % scope.rule.slice_size == 0) continue;
      std::optional<Rank> lowest;
      for (const PodId member : gang_.members) {
        const NodeId node = cluster_.pod(member).node();
        const std::optional<Rank>& rank = cluster_.shape<Shape>(member)->rank;
        if (node != no_node && level.domain(node) == domain && (!lowest || rank < lowest)) lowest = rank;
      }
      gaps.emplace_back(lowest, domain, scope.rule.slice_size - count % scope.rule.slice_size);
    }
    std::ranges::sort(gaps);
    return gaps;
  }

  /// Tries one domain of the preferred level, then one of each wider level up to the required one. Without a required
  /// level it goes on to as few domains as will do, and then to all nodes.
  bool place(Scope& scope, const Requests& requests, size_t depth, Nodes nodes) {
    const Hierarchy& hierarchy = scopes_.hierarchy(scope);
    const auto is_alone = [&](uint32_t request) {
      return scope_at(request, depth + 1) == scope_at(requests.front(), depth + 1);
    };
    const bool has_one_part =
        scope_at(requests.front(), depth + 1) != nullptr && std::ranges::all_of(requests, is_alone);
    if (hierarchy.levels.empty() || (scope.is_hint && has_one_part)) return fill(requests, depth + 1, nodes);

    const RoomByDomain rooms(cluster_, planner_, hierarchy, requests, nodes);
    const auto try_region = [&](NodeSet region) {
      region.view().keep(nodes);
      if (failures_ >= most_failures || region.view().empty()) return false;
      const Level* outer = std::exchange(lowest_level_, hierarchy.levels.back());
      const bool fits = fill(requests, depth + 1, region);
      lowest_level_ = outer;
      failures_ += fits ? 0 : 1;
      return fits;
    };
    for (int level = std::max(hierarchy.preferred, hierarchy.required); level >= std::max(hierarchy.required, 0);
         --level) {
      Level& domains = *hierarchy.levels[level];
      for (const uint32_t domain : order_domains(scope, domains, rooms.fitting(level, hierarchy.preferred))) {
        const bool has_lower_levels = level + 1 < std::ssize(hierarchy.levels);
        if (has_lower_levels && try_region(rooms.narrow(level, {domain}))) return true;
        if (try_region(NodeSet(domains.nodes(domain)))) return true;
      }
    }
    if (hierarchy.required != Hierarchy::none) {
      refusal_ = describe_failure(scope, hierarchy, rooms, requests.size());
      return false;
    }
    std::vector<uint32_t> widest(hierarchy.levels.front()->domain_end() - 1);
    std::iota(widest.begin(), widest.end(), 1);
    return (!scope.is_hint && try_region(rooms.narrow(0, widest))) || fill(requests, depth + 1, nodes);
  }

  /// The domain where members run already comes first.
  std::vector<uint32_t> order_domains(const Scope& scope, const Level& level,
                                      std::vector<uint32_t> tightest_first) const {
    if (leave_room_ && scope.rule.slice_size == 0) std::ranges::reverse(tightest_first);
    const uint32_t own = Scopes::fixed_domain(scope, level);
    std::ranges::stable_partition(tightest_first, [own](uint32_t domain) { return domain == own; });
    return tightest_first;
  }

  static std::string describe_failure(const Scope& scope, const Hierarchy& hierarchy, const RoomByDomain& rooms,
                                      size_t count) {
    const Level& level = *hierarchy.required_level();
    std::string text = std::string(scope.rule.slice_size > 0 ? "a slice of " : "") + std::to_string(count) +
                       (count == 1 ? " member must be in a " : " members must share one ") + level.title +
                       ", and none has room";
    const uint32_t best = rooms.roomiest(hierarchy.required);
    if (best == 0 || rooms.room(hierarchy.required, best) >= rooms.needed()) return text;
    return text + ": the best, " + std::string(level.name(best).text()) + ", has room for " +
           std::to_string(rooms.room(hierarchy.required, best));
  }

  bool delegate(const Requests& requests, Nodes nodes, bool order_ranks) {
    const auto count = static_cast<uint32_t>(requests.size());
    if (planner_.delegate(requests, count, nodes) < count) return false;
    if (order_ranks && shape_of(requests.back()).rank) give_neighbours_neighbouring_nodes(requests);
    return true;
  }

  /// Replicas can swap nodes, so the lowest ranks get the first domain, and within that the first node. The nodes are
  /// taken in the same order as before, because a spread constraint may depend on that order.
  void give_neighbours_neighbouring_nodes(const Requests& requests) const {
    std::vector<NodeId> nodes;
    for (const uint32_t request : requests) nodes.push_back(node_of(request));
    const auto position = [&](size_t slot) {
      const std::string_view name = cluster_.name(nodes[slot]).text();
      const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);  // n9 goes before n10
      return std::tuple(planner_.kind(requests[slot]),
                        lowest_level_ != nullptr ? lowest_level_->domain(nodes[slot]) : 0, stem, name.size(), name,
                        slot);
    };
    std::vector<decltype(position(0))> slots;
    for (size_t slot = 0; slot < nodes.size(); ++slot) slots.push_back(position(slot));
    std::ranges::sort(slots);
    Requests ranked = requests;
    std::ranges::stable_sort(ranked, {}, [this](uint32_t request) { return planner_.kind(request); });

    Requests takers(requests.size());
    for (size_t i = 0; i < slots.size(); ++i) takers[std::get<5>(slots[i])] = ranked[i];
    if (takers == requests || !is_possible_in_order(requests)) return;
    unplace(requests);
    for (size_t slot = 0; slot < nodes.size(); ++slot) planner_.place(takers[slot], nodes[slot]);
  }

  /// Requests of several replica groups may have been placed in another order than their own, for the sake of an
  /// affinity.
  bool is_possible_in_order(const Requests& requests) const {
    const auto is_replica = [&](uint32_t request) { return planner_.kind(request) == planner_.kind(requests.front()); };
    return !gang_.affinity || std::ranges::all_of(requests, is_replica);
  }

  Cluster cluster_;
  Planner planner_;
  Scopes& scopes_;
  const Gang& gang_;
  const Level* lowest_level_ = nullptr;  ///< of the innermost part that is being placed
  bool leave_room_ = false;
  bool has_slices_ = false;
  int failures_ = 0;
  std::string refusal_;
};

}  // namespace hoist::gang
