#pragma once

#include <algorithm>
#include <hoist/cluster.hpp>
#include <hoist/placement.hpp>
#include <numeric>
#include <span>
#include <vector>

/// Counts by arithmetic how many pods fit, so that a search over a batch need not try every node. A count looks only at
/// resource requests, so it is an upper bound: the plugins still decide each placement.
namespace hoist {

using Demands = std::span<const hoist_demand>;

/// How many pods with these demands the node has resources for, once the pods `leaving` have left it.
inline int64_t count_fitting(const Cluster& cluster, Demands demands, NodeId node,
                             std::span<const PodId> leaving = {}) {
  int64_t count = INT32_MAX;
  for (const auto [resource, amount] : demands) {
    int64_t free = Resource(resource).free(node);
    for (const PodId pod : leaving) {
      for (const hoist_demand& held : cluster.demands(pod)) {
        if (held.resource == resource && __builtin_add_overflow(free, held.amount, &free)) free = INT64_MAX;
      }
    }
    if (free < amount) return 0;
    // Dividing is slow, and most resources have room for more than the scarcest one.
    int64_t needed = 0;
    if (__builtin_mul_overflow(count, amount, &needed) || needed > free) count = free / amount;
  }
  return count;
}

inline bool has_all(Demands demands, NodeId node) {
  return std::all_of(demands.begin(), demands.end(),
                     [node](hoist_demand each) { return Resource(each.resource).allocatable(node) > 0; });
}

/// Like `count_fitting`, for a node that the filters have not ruled out. If such a node has none at all of a resource,
/// something else provides that resource, as devices do that a DeviceClass backs.
inline int64_t count_on_candidate(const Cluster& cluster, Demands demands, NodeId node,
                                  std::span<const PodId> leaving = {}) {
  if (const int64_t count = count_fitting(cluster, demands, node, leaving); count > 0 || has_all(demands, node)) {
    return count;
  }
  int64_t count = INT32_MAX;
  for (const hoist_demand& each : demands) {
    if (has_all({&each, 1}, node)) count = std::min(count, count_fitting(cluster, {&each, 1}, node, leaving));
  }
  return count;
}

/// Measures pods against each other: a pod's size is the sum of its shares of the cluster's resources.
class PodSizes {
 public:
  explicit PodSizes(Cluster cluster) : cluster_(cluster) {}

  /// A whole number, so that equal sums compare equal in any order.
  int64_t operator()(PodId pod) {
    double share = 0;
    for (const auto [resource, amount] : cluster_.demands(pod)) {
      share += std::min(1.0, static_cast<double>(amount) / total(resource));
    }
    return static_cast<int64_t>(share * 0x1p40) + 1;
  }

 private:
  double total(const hoist_resource* resource) {
    for (const auto& [known, sum] : totals_) {
      if (known == resource) return sum;
    }
    const double sum = std::accumulate(resource->allocatable, resource->allocatable + cluster_.capacity(), 0.0);
    return totals_.emplace_back(resource, std::max(sum, 1.0)).second;
  }

  Cluster cluster_;
  std::vector<std::pair<const hoist_resource*, double>> totals_;
};

/// The requests of a batch that ask for the same resources.
struct SizeClass {
  Demands demands;
  std::vector<uint32_t> requests;
};

inline bool same_demands(Demands a, Demands b) {
  const auto same = [](hoist_demand x, hoist_demand y) { return x.resource == y.resource && x.amount == y.amount; };
  return a.data() == b.data() || std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
}

/// In the order in which `requests` first has them.
inline std::vector<SizeClass> size_classes(const Cluster& cluster, Planner planner,
                                           std::span<const uint32_t> requests) {
  std::vector<SizeClass> classes;
  for (const uint32_t request : requests) {
    const Demands demands = cluster.demands(planner.pod(request));
    const auto known = std::find_if(classes.rbegin(), classes.rend(),
                                    [&](const SizeClass& each) { return same_demands(each.demands, demands); });
    (known != classes.rend() ? *known : classes.emplace_back(SizeClass{demands, {}})).requests.push_back(request);
  }
  return classes;
}

/// The union of `nodes_of(request)` over the requests, asking once for each replica group. Where there are many replica
/// groups, as when each pod has its own volume, it is cheaper to add to one group's nodes all that have its resources.
template <class NodesOf>
NodeSet nodes_of_any(const Cluster& cluster, Planner planner, std::span<const uint32_t> requests,
                     const NodesOf& nodes_of) {
  constexpr size_t most_groups = 8;
  std::vector<uint32_t> firsts;
  for (const uint32_t request : requests) {
    const auto same_group = [&](uint32_t first) { return planner.kind(first) == planner.kind(request); };
    if (std::none_of(firsts.begin(), firsts.end(), same_group)) firsts.push_back(request);
    if (firsts.size() <= most_groups) continue;
    NodeSet nodes(cluster.nodes());
    nodes.view().keep_if(
        [demands = cluster.demands(planner.pod(request))](NodeId node) { return has_all(demands, node); });
    nodes.add(nodes_of(request));
    return nodes;
  }
  NodeSet nodes;
  for (const uint32_t request : firsts) nodes.add(nodes_of(request));
  return nodes;
}

}  // namespace hoist
