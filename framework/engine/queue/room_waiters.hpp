#pragma once

#include <hoist/sorted_requests.hpp>
#include <optional>
#include <span>
#include <vector>

#include "model/cluster.hpp"

namespace hoist::engine {

/// The sleeping pods for which no node has room, even with evictions: see hoist_post_filter_result.awaits_room.
///
/// A departure would wake them all, and the first one or two would take what it freed. Instead, the pass that follows a
/// departure is a *scan*. Before each attempt, the backlog asks for the next of these pods that could fit, as the
/// cluster is now, on a node that has changed. The pods that the scan passes over would have failed, so decisions are
/// the same.
class RoomWaiters {
 public:
  using Place = hoist::Request;  ///< a pod and its place in the order

  explicit RoomWaiters(const model::Cluster& cluster) : cluster_(cluster) {}

  /// `needs` must stay valid until the pod is erased.
  void insert(const Place& pod, std::span<const hoist_demand> needs);
  void erase(const Place& pod);

  /// A pod has left its node, so the next pass must scan.
  void note_departure() {
    ++departures_;
    is_due_ = is_due_ || !runs_.empty();
  }
  bool is_due() const { return is_due_; }
  bool is_scanning() const { return is_scanning_; }
  /// Call this when a pass starts.
  void start_pass();
  /// Moves the scan on to the next pod that could fit, and returns it. If no such pod comes before `limit`, moves the
  /// scan to `limit` and returns no_pod. Without a limit, that ends the scan.
  PodId next_before(const std::optional<Place>& limit);

 private:
  struct Waiter {
    Place pod;
    std::span<const hoist_demand> needs;
    uint64_t departures = 0;  ///< when the pod fell asleep; only a later one wakes it
  };
  /// Neighbours in the order, which a scan can pass over together.
  struct Run {
    std::vector<Waiter> waiters;
    std::optional<std::vector<hoist_demand>> least{};  ///< what each of them needs at least
  };

  std::vector<Run>::iterator run_for(const Place& pod);
  static std::span<const hoist_demand> least_needs(Run& run);
  void list_changed_nodes();
  bool could_fit(std::span<const hoist_demand> needs, int32_t priority) const;

  const model::Cluster& cluster_;
  std::vector<Run> runs_;  ///< in order; none is empty
  uint64_t departures_ = 0;
  uint64_t departures_before_scan_ = 0;
  bool is_due_ = false;
  bool is_scanning_ = false;
  std::optional<Place> scanned_;  ///< the scan has dealt with this pod and all before it
  uint64_t changes_from_ = 0;     ///< in the cluster's journal: when the last scan that ended had started
  uint64_t scan_started_ = 0;
  std::optional<std::vector<NodeId>> changed_;  ///< nothing if they are too many to look at
};

}  // namespace hoist::engine
