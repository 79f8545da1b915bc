#pragma once

#include <hoist/detail/victim_lists.hpp>
#include <hoist/replica_count.hpp>
#include <map>

namespace hoist::detail {

/// Requests of a batch that are alike in size and share a topology domain, and the nodes that they might get.
struct RequestGroup {
  SizeClass size;
  const uint32_t* domains;
  NodeSet nodes;
};

/// Groups the planner's requests, the largest pods first, since small ones fit into what large ones leave.
inline std::vector<RequestGroup> group_requests(const Cluster& cluster, Planner planner, PodSizes& sizes) {
  std::vector<std::pair<const uint32_t*, std::vector<uint32_t>>> by_domains;
  bool has_several_replica_groups = false;
  for (uint32_t request = 0; request < planner.size(); ++request) {
    const uint32_t* domains = planner.domains(request);
    auto known =
        std::find_if(by_domains.begin(), by_domains.end(), [=](const auto& each) { return each.first == domains; });
    if (known == by_domains.end()) known = by_domains.insert(known, {domains, {}});
    known->second.push_back(request);
    has_several_replica_groups = has_several_replica_groups || planner.kind(request) > 0;
  }
  // A request may have no node until another is placed, as when it has an affinity to that other.
  const auto nodes_of = [&](uint32_t request) {
    const Nodes nodes = planner.eviction_candidates(request);
    return nodes.empty() && has_several_replica_groups ? cluster.nodes() : nodes;
  };
  std::vector<RequestGroup> groups;
  for (const auto& [domains, requests] : by_domains) {
    for (const SizeClass& size : size_classes(cluster, planner, requests)) {
      groups.push_back({size, domains, nodes_of_any(cluster, planner, size.requests, nodes_of)});
    }
  }
  const auto size_of = [&](const RequestGroup& group) { return sizes(planner.pod(group.size.requests.front())); };
  std::stable_sort(groups.begin(), groups.end(), [&](const auto& a, const auto& b) { return size_of(a) > size_of(b); });
  return groups;
}

/// Estimates by arithmetic in which topology domains a batch could find room, and what the victims there would cost.
class DomainEstimates {
 public:
  /// `candidates` has each node's possible victims.
  DomainEstimates(Cluster cluster, const std::vector<Victims>& candidates, PodSizes& sizes)
      : cluster_(cluster), candidates_(candidates), sizes_(sizes) {}

  /// The nodes of each domain of `domains` that could hold the groups which share those domains, the most promising
  /// domain first. If `domains` is null, the whole cluster is one domain. Empty if some other group can find no room
  /// anywhere.
  std::vector<NodeSet> promising(const std::vector<RequestGroup>& groups, const uint32_t* domains) {
    std::map<uint32_t, NodeSet> all;
    cluster_.nodes().for_each([&](NodeId node) {
      const uint32_t domain = domains != nullptr ? domains[index(node)] : 1;
      if (domain != 0) all[domain].add(node);
    });
    for (const RequestGroup& group : groups) {
      if (group.domains != domains && !estimate(group, cluster_.nodes())) return {};
    }

    std::vector<std::pair<Estimate, uint32_t>> ranked;
    for (const auto& entry : all) {
      Estimate total{INT64_MIN, 0};
      const bool possible = std::all_of(groups.begin(), groups.end(), [&](const RequestGroup& group) {
        const auto part = group.domains == domains ? estimate(group, entry.second) : Estimate{INT64_MIN, 0};
        if (part) total = {std::max(total.first, part->first), total.second + part->second};
        return part.has_value();
      });
      if (possible) ranked.emplace_back(total, entry.first);
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<NodeSet> result;
    for (const auto& [cost, domain] : ranked) result.push_back(std::move(all[domain]));
    return result;
  }

 private:
  using Estimate = std::pair<int64_t, double>;  ///< the highest rank among the victims, and their size

  /// Supposes that nodes are emptied in the order of their cost for each pod that they would gain.
  std::optional<Estimate> estimate(const RequestGroup& group, Nodes nodes) {
    auto lacking = static_cast<int64_t>(group.size.requests.size());
    std::vector<std::pair<Estimate, int64_t>> offers;
    std::vector<PodId> leaving;
    nodes.for_each([&](NodeId node) {
      if (!group.nodes.contains(node)) return;
      const int64_t now = count_on_candidate(cluster_, group.size.demands, node);
      lacking -= now;
      Estimate cost{INT64_MIN, 0};
      leaving.clear();
      for (const Victim& victim : candidates_[index(node)]) {
        leaving.push_back(victim.pod);
        cost = {std::max(cost.first, victim.importance.rank), cost.second + static_cast<double>(sizes_(victim.pod))};
      }
      const int64_t gain = leaving.empty() ? 0 : count_on_candidate(cluster_, group.size.demands, node, leaving) - now;
      if (gain > 0) offers.emplace_back(Estimate{cost.first, cost.second / static_cast<double>(gain)}, gain);
    });
    std::sort(offers.begin(), offers.end());
    Estimate total{INT64_MIN, 0};
    for (const auto& [cost, gain] : offers) {
      if (lacking <= 0) break;
      total = {cost.first, total.second + cost.second * static_cast<double>(std::min(gain, lacking))};
      lacking -= gain;
    }
    return lacking <= 0 ? std::optional(total) : std::nullopt;
  }

  Cluster cluster_;
  const std::vector<Victims>& candidates_;
  PodSizes& sizes_;
};

}  // namespace hoist::detail
