#pragma once

#include <map>

#include "quota_usage.hpp"

namespace hoist::headroom {

/// Decides which unschedulable pods may ask an autoscaler for nodes: no more than their quotas have headroom for.
///
/// With headroom for three pods and ten that fit no node, the first three to ask are let through, and keep their places
/// until they start or are deleted. Nodes for the other seven would stand idle.
class NodeRequests {
 public:
  explicit NodeRequests(Cluster cluster) : cluster_(cluster) {}

  /// For a pod that is assigned to a queue.
  bool may_ask(PodState pod, const Shape& shape) {
    withdraw(pod.id());
    if (QuotaUsage::shortfall(pod, shape)) return false;
    if (pod.reserved() != no_node) return true;  // its nomination is counted as usage already
    if (!fits(shape)) {
      forget_departed();
      if (!fits(shape)) return false;
    }
    const auto is_limited = [](const Assignment::Charge& charge) { return !charge.quota->max.empty(); };
    if (std::ranges::none_of(shape.assignment.charges, is_limited)) return true;
    asking_[pod.id()] = {pod.arrival(), &shape};
    count(shape, 1);
    return true;
  }

  /// Call it when the tree is replaced, and the sums go with it.
  void forget() { asking_.clear(); }

 private:
  struct Entry {
    uint64_t arrival;
    const Shape* shape;
  };

  static void count(const Shape& shape, int sign) {
    for (const auto [quota, unused] : shape.assignment.charges) quota->asking_for_nodes.add(shape.requests, sign);
  }

  static bool fits(const Shape& shape) {
    for (const auto [quota, unused] : shape.assignment.charges) {
      for (const auto [resource, most] : quota->max) {
        const Amount* asked = find(shape.requests, resource);
        if (asked != nullptr && quota->used[resource] + quota->asking_for_nodes[resource] + asked->amount > most)
          return false;
      }
    }
    return true;
  }

  void withdraw(PodId pod) {
    if (const auto entry = asking_.extract(pod)) count(*entry.mapped().shape, -1);
  }

  /// No event tells of a pending pod's deletion, so the list is checked when it is in some pod's way.
  void forget_departed() {
    std::erase_if(asking_, [this](const auto& entry) {
      const auto& [id, asked] = entry;
      const bool waits = cluster_.has(id) && cluster_.pod(id).arrival() == asked.arrival &&
                         cluster_.pod(id).node() == no_node && cluster_.pod(id).reserved() == no_node;
      if (!waits) count(*asked.shape, -1);
      return !waits;
    });
  }

  Cluster cluster_;
  std::map<PodId, Entry> asking_;
};

}  // namespace hoist::headroom
