#pragma once

#include <hoist/events.hpp>
#include <set>

#include "shape.hpp"

namespace hoist::headroom {

/// Chooses the next pod by walking down the tree. Each queue keeps a heap of its child queues or applications that have
/// pending pods. A change re-ranks only the path from one application to the root, and not until the next `pop`.
class FairOrder {
 public:
  /// `capacity` is the whole cluster's, and the caller keeps it current.
  explicit FairOrder(const Totals& capacity) : capacity_(capacity) {}

  void push(PodState pod, Shape& shape);
  void erase(PodState pod, const Shape& shape);
  PodId pop(Tree& tree);

  /// A pod of the application came to a node or left one, and not in a trial. Call it before QuotaUsage gets the event.
  void on_use(const PodEvent& event, Application& application);
  void on_capacity() { capacity_changed_ = true; }
  /// Forgets the tree, and returns the pods that were queued.
  std::vector<std::pair<PodId, Shape*>> take_all();

 private:
  void touch(Application& application);
  void refresh(Tree& tree);
  void rank_path(Application& application);
  void rank(Queue& queue);
  double share_of(const Queue& queue) const;

  const Totals& capacity_;
  Totals ranked_capacity_;
  bool capacity_changed_ = false;
  std::vector<Application*> stale_;
  /// Pods that are queued outside the tree: nominated pods, which have already had their turn, pods without a
  /// queue, and pods that go first.
  std::set<Request> ahead_;
  std::vector<Shape*> shapes_;  ///< by pod id; null for a pod that is not queued
};

}  // namespace hoist::headroom
