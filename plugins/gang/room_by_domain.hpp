#pragma once

#include <hoist/replica_count.hpp>

#include "gang.hpp"

namespace hoist::gang {

/// Counts how many of some requests fit in each domain of each level, and chooses domains by those counts.
///
/// Requests may differ, as a launcher differs from its workers. The counts are of the size that the requests have most
/// of by resources, and the other sizes only rule domains out. A count is an upper bound, and the Placement plugin has
/// the last word.
class RoomByDomain {
 public:
  RoomByDomain(Cluster cluster, Planner planner, const Hierarchy& hierarchy, std::span<const uint32_t> requests,
               Nodes within)
      : cluster_(cluster), planner_(planner), levels_(hierarchy.levels) {
    std::vector<SizeClass> classes = size_classes(cluster, planner, requests);
    if (classes.size() > 1) {
      PodSizes sizes(cluster);
      const auto total = [&](const SizeClass& each) {
        return sizes(planner.pod(each.requests.front())) * std::ssize(each.requests);
      };
      std::ranges::stable_sort(classes, std::greater(), total);
    }
    constexpr size_t most_classes = 8;
    for (const SizeClass& each : std::span(classes).first(std::min(classes.size(), most_classes))) {
      tallies_.push_back(tally(each, within));
    }
  }

  /// How many requests of the main size there are, and how many of those fit in a domain.
  int64_t needed() const { return tallies_.front().needed; }
  int64_t room(size_t level, uint32_t domain) const { return tallies_.front().room[level][domain]; }

  /// The domains of a level that may hold all requests, the tightest first, so that large domains stay whole. Of
  /// equals, the one in the tighter domain above comes first. If `fewest_of` is a lower level, needing few of its
  /// domains counts before all that.
  std::vector<uint32_t> fitting(size_t level, int fewest_of) const {
    std::vector<std::tuple<size_t, int64_t, int64_t, uint32_t>> ranked;
    for (uint32_t domain = 1; domain < levels_[level]->domain_end(); ++domain) {
      const auto holds = [&](const Tally& each) { return each.room[level][domain] >= each.needed; };
      if (!std::ranges::all_of(tallies_, holds)) continue;
      const size_t parts =
          fewest_of > static_cast<int>(level) ? fewest(fewest_of, parts_of(level, {&domain, 1}, fewest_of)).size() : 0;
      const NodeId any = levels_[level]->members(domain).front();
      ranked.emplace_back(parts, room(level, domain), level > 0 ? room(level - 1, levels_[level - 1]->domain(any)) : 0,
                          domain);
    }
    std::ranges::sort(ranked);
    std::vector<uint32_t> domains;
    for (const auto& each : ranked) domains.push_back(std::get<3>(each));
    return domains;
  }

  /// The domain of a level with the most room, or 0 if none has any.
  uint32_t roomiest(size_t level) const {
    const std::vector<int64_t>& rooms = tallies_.front().room[level];
    const auto most = std::max_element(rooms.begin() + 1, rooms.end());
    return most != rooms.end() && *most > 0 ? static_cast<uint32_t>(most - rooms.begin()) : 0;
  }

  /// Kueue's descent. Of these domains it takes as few as hold the requests, then as few of their parts on the next
  /// level, and so on down. Returns the nodes of the last, or none if they hold too few.
  NodeSet narrow(size_t level, std::vector<uint32_t> domains) const {
    domains = fewest(level, std::move(domains));
    for (; level + 1 < levels_.size(); ++level) domains = fewest(level + 1, parts_of(level, domains, level + 1));
    NodeSet nodes;
    for (const uint32_t domain : domains) {
      for (const NodeId node : levels_[level]->members(domain)) nodes.add(node);
    }
    return nodes;
  }

 private:
  struct Tally {
    int64_t needed;
    std::vector<std::vector<int64_t>> room{};  ///< by level and domain
  };

  Tally tally(const SizeClass& size, Nodes within) const {
    // A request that has no node yet may get one when another is placed, as when it has an affinity to that other.
    const NodeSet nodes = nodes_of_any(cluster_, planner_, size.requests, [&](uint32_t request) {
      if (!planner_.candidates(request).empty() || planner_.exhausted(request)) return planner_.candidates(request);
      return cluster_.nodes();
    });
    nodes.view().keep(within);

    std::vector<std::pair<NodeId, int64_t>> counts;
    counts.reserve(nodes.view().count());
    nodes.view().for_each(
        [&](NodeId node) { counts.emplace_back(node, count_on_candidate(cluster_, size.demands, node)); });
    const int64_t most_on_a_node = can_share_a_node(size, counts) ? INT32_MAX : 1;

    Tally result{std::ssize(size.requests)};
    for (const Level* level : levels_) {
      std::vector<int64_t>& room = result.room.emplace_back(level->domain_end());
      for (const auto& [node, count] : counts) room[level->domain(node)] += std::min(count, most_on_a_node);
    }
    return result;
  }

  /// Anti-affinity and host ports often allow only one member on a node, whatever its resources. One try finds that
  /// out.
  bool can_share_a_node(const SizeClass& size, std::span<const std::pair<NodeId, int64_t>> counts) const {
    const auto roomiest = std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
    if (size.requests.size() < 2 || roomiest == counts.end() || roomiest->second < 2) return true;
    const NodeId node = roomiest->first;
    const uint32_t first = size.requests[0];
    const uint32_t other = size.requests[1];
    const auto is_replica = [&](uint32_t request) { return planner_.kind(request) == planner_.kind(first); };
    if (!std::ranges::all_of(size.requests, is_replica) || !planner_.fits(first, node)) return true;
    planner_.place(first, node);
    // A spread constraint refuses the second member too, but only until other nodes have caught up.
    const bool shares = planner_.fits(other, node) || spreads(first);
    planner_.remove(first);
    return shares;
  }
  bool spreads(uint32_t request) const {
    return !cluster_.shape<Shape>(planner_.pod(request))->fields["spec"]["topologySpreadConstraints"].empty();
  }

  /// The domains of the level `lower` that lie in these domains of `level`.
  std::vector<uint32_t> parts_of(size_t level, std::span<const uint32_t> domains, size_t lower) const {
    std::vector<uint32_t> parts;
    for (const uint32_t domain : domains) {
      for (const NodeId node : levels_[level]->members(domain)) {
        const uint32_t part = levels_[lower]->domain(node);
        if (part != 0 && (parts.empty() || parts.back() != part)) parts.push_back(part);
      }
    }
    std::ranges::sort(parts);
    parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
    return parts;
  }

  /// Takes the roomiest domains first. As soon as one could hold all that is left, it takes the tightest that can.
  std::vector<uint32_t> fewest(size_t level, std::vector<uint32_t> domains) const {
    std::ranges::stable_sort(domains, std::greater(), [&](uint32_t domain) { return room(level, domain); });
    std::vector<uint32_t> chosen;
    int64_t left = needed();
    for (auto next = domains.begin(); next != domains.end(); ++next) {
      if (room(level, *next) >= left) {
        const auto too_small =
            std::find_if(next, domains.end(), [&](uint32_t domain) { return room(level, domain) < left; });
        chosen.push_back(*std::min_element(next, too_small,
                                           [&](uint32_t a, uint32_t b) { return room(level, a) < room(level, b); }));
        return chosen;
      }
      chosen.push_back(*next);
      left -= room(level, *next);
    }
    return {};
  }

  Cluster cluster_;
  Planner planner_;
  std::vector<Level*> levels_;
  std::vector<Tally> tallies_;  ///< the main size first
};

}  // namespace hoist::gang
