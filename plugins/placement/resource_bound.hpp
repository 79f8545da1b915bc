#pragma once

#include <hoist/replica_count.hpp>
#include <numeric>
#include <optional>

namespace hoist::placement {

/// Finds by arithmetic that a batch cannot fit. That spares a long search where requests of one size are in many
/// replica groups, as when each has a volume claim of its own.
class ResourceBound {
 public:
  ResourceBound(Cluster cluster, Planner planner) : cluster_(cluster), planner_(planner) {}

  /// No plan places more requests on these nodes. Call it while no request is placed.
  size_t most_placed(Nodes nodes) const {
    std::vector<uint32_t> all(planner_.size());
    std::iota(all.begin(), all.end(), 0);
    size_t most = all.size();
    for (const SizeClass& size : size_classes(cluster_, planner_, all)) {
      int64_t lacking = std::ssize(size.requests);
      nodes.for_each([&](NodeId node) { lacking -= lacking > 0 ? count_fitting(cluster_, size.demands, node) : 0; });
      if (lacking > 0 && resources_are_enforced(size)) most -= lacking;
    }
    return most;
  }

 private:
  /// A profile may overcommit nodes, or ignore a resource. So this fills the fullest candidate, and checks that the
  /// profile refuses one request more.
  bool resources_are_enforced(const SizeClass& size) const {
    std::optional<std::pair<int64_t, NodeId>> fullest;
    planner_.candidates(size.requests.front()).for_each([&](NodeId node) {
      const std::pair room(count_fitting(cluster_, size.demands, node), node);
      fullest = std::min(fullest.value_or(room), room);
    });
    if (!fullest) return false;
    const auto [room, node] = *fullest;
    int64_t placed = 0;
    while (placed <= room && placed < std::ssize(size.requests) && planner_.fits(size.requests[placed], node)) {
      planner_.place(size.requests[placed++], node);
    }
    const bool stopped_when_full = placed == room;
    while (placed > 0) planner_.remove(size.requests[--placed]);
    return stopped_when_full;
  }

  Cluster cluster_;
  Planner planner_;
};

}  // namespace hoist::placement
