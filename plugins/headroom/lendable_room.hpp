#pragma once

#include <hoist/column.hpp>
#include <map>

#include "shape.hpp"

namespace hoist::headroom {

/// For each node, what it would have free of a resource without the pods that might be reclaimed. Those are all but the
/// pods of leaves that are within their own guarantee. A search need not try a node where even that is too little.
class LendableRoom {
 public:
  explicit LendableRoom(Cluster cluster) : cluster_(cluster) {}

  /// Call this when the tree is replaced.
  void forget() { columns_.clear(); }

  /// Removes the nodes that could not have `wanted` free.
  void keep_with(const Queue& root, uint32_t number, Resource resource, int64_t wanted, Nodes nodes) {
    Rooms& rooms = columns_[number];
    safe_.clear();
    list_safe_leaves(root, number);
    std::ranges::sort(safe_);
    // A leaf that has become safe since leaves the figures too high, which only costs a trial.
    if (!std::ranges::includes(safe_, rooms.safe)) rooms.versions.clear();
    rooms.safe = safe_;
    rooms.versions.resize(cluster_.capacity());
    rooms.amounts.resize(cluster_.capacity());
    stale_.assign(cluster_.nodes());
    stale_.view().keep_where([now = cluster_.host()->cluster->versions, known = rooms.versions.data()](size_t n) {
      return now[n] != known[n];
    });
    stale_.view().for_each([&](NodeId node) {
      rooms.versions[index(node)] = cluster_.version(node);
      rooms.amounts[index(node)] = room_on(node, number, resource);
      has_young_pod(node) ? awaiting_time_.add(node) : awaiting_time_.remove(node);
    });
    nodes.keep_where([=, amounts = rooms.amounts.data()](size_t n) { return amounts[n] >= wanted; });
  }

  /// The nodes where `keep_with` has seen a pod that was too young to evict. The search must see such a pod, since that
  /// is how the preemptor gets woken in time.
  Nodes awaiting_time() const { return awaiting_time_; }

 private:
  struct Rooms {
    std::vector<const Queue*> safe;  ///< the figures count on none but these being safe
    Column<uint64_t> versions;
    Column<int64_t> amounts;
  };

  void list_safe_leaves(const Queue& queue, uint32_t number) {
    const Amount* promised = find(queue.guaranteed, number);
    if (queue.children.empty() && promised != nullptr && queue.running_use(number) <= promised->amount)
      safe_.push_back(&queue);
    for (const Queue* child : queue.children) list_safe_leaves(*child, number);
  }

  bool has_young_pod(NodeId node) const {
    const auto is_young = [this](PodId pod) { return cluster_.job(pod).evictable_from > cluster_.now(); };
    return cluster_.time_passes() && std::ranges::any_of(cluster_.pods_on(node), is_young);
  }

  int64_t room_on(NodeId node, uint32_t number, Resource resource) const {
    if (resource.requested(node) == max_amount) return max_amount;  // a sum that saturated says nothing
    int64_t room = resource.free(node);
    for (const PodId pod : cluster_.pods_on(node)) {
      const auto* shape = cluster_.shape<Shape>(pod);
      if (shape == nullptr || shape->assignment.application == nullptr) continue;
      const Amount* held = find(shape->requests, number);
      if (held != nullptr && !std::ranges::binary_search(safe_, &shape->assignment.leaf())) room += held->amount;
    }
    return room;
  }

  Cluster cluster_;
  std::map<uint32_t, Rooms> columns_;  ///< by the resource's number
  std::vector<const Queue*> safe_;
  NodeSet stale_;
  NodeSet awaiting_time_;
};

}  // namespace hoist::headroom
