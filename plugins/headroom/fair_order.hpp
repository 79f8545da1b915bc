#pragma once

#include <hoist/events.hpp>
#include <set>

#include "shape.hpp"

namespace hoist::headroom {

/// Chooses the next request by walking down the tree. Each queue keeps those below it that have requests in a heap, and
/// a change moves only the path from its application to the root, when the next request is wanted.
class FairOrder {
 public:
  /// `capacity` is the whole cluster's, and stays current.
  explicit FairOrder(const Totals& capacity) : capacity_(capacity) {}

  void push(PodState pod, Shape& shape);
  void erase(PodState pod, const Shape& shape);
  PodId pop(Tree& tree);

  /// A pod of the application came to a node or left one, for good. Call it before the books change.
  void on_use(const PodEvent& event, Application& application);
  void on_capacity() { capacity_changed_ = true; }
  /// Forgets the tree, and gives back the requests that it held.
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
  /// Outside the tree: requests with room held, whose turn has come before, and those that have no queue.
  std::set<Request> ahead_;
  std::vector<Shape*> shapes_;  ///< by pod; null for one that is not here
};

}  // namespace hoist::headroom
