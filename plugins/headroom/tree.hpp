#pragma once

#include <deque>
#include <hoist/patience.hpp>
#include <hoist/sorted_requests.hpp>
#include <map>
#include <tuple>

#include "config.hpp"
#include "identity.hpp"
#include "indexed_heap.hpp"

namespace hoist::headroom {

struct Application;
struct DeviceClaim;
struct Queue;

/// The usage and the limits of a queue, or of a user or group within a queue.
struct Quota {
  std::string owner;             ///< as messages name it, such as "queue root.ml"
  const Queue* queue = nullptr;  ///< null for a user or group
  Amounts max;
  int64_t max_applications = 0;

  Totals used;
  /// `applications` and `pods_by_application` are counted only if max_applications is set.
  int64_t applications = 0;
  std::map<const Application*, int64_t> pods_by_application;
  std::map<const DeviceClaim*, int64_t> pods_by_claim;
  std::vector<PodId> refused;  ///< pods to wake when this quota frees something

  // The rest is kept only if `max` is set, and only where time passes.
  Totals permanent;  ///< the part of `used` that is for pods that never finish
  Patience::Start last_start;
  const Amounts* last_requests = nullptr;  ///< of the pod of `last_start`
  Totals asking_for_nodes;                 ///< see NodeRequests
};

/// An application or a queue, as it is ranked among its siblings. FairOrder maintains `priority` and the positions.
struct TreeEntry {
  Queue* parent = nullptr;
  bool is_application = false;
  int32_t priority = 0;  ///< as its parent sees it
  uint32_t position = unranked;
  uint32_t position_by_priority = unranked;
};

/// A pod's creation time, start time and arrival. Lower is older.
using Age = std::tuple<Time, Time, uint64_t>;

inline Age age_of(PodState pod) { return {pod.created(), pod.started(), pod.arrival()}; }

struct Application : TreeEntry {
  Totals used;
  int64_t running = 0;           ///< pods on nodes; trials do not change the count
  Age originator;                ///< the oldest pod that has run since `running` was last 0
  std::vector<PodId> held_back;  ///< pods refused for maxapplications, to wake when the application starts

  SortedRequests requests;
  std::pair<Time, uint64_t> submitted;
  Total pending_change = 0;  ///< the change that is not yet added to its queues' `pending`
  bool stale = false;
};

struct Queue : TreeEntry {
  /// The priority of a pod or child of this queue, as the parent sees it: after the fence and the offset.
  int32_t priority_for_parent(int32_t inner) const {
    const int64_t sum = int64_t{policy.priority_fence ? 0 : inner} + policy.priority_offset;
    return static_cast<int32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
  }
  bool has_guarantee() const { return !guaranteed.empty() || (parent != nullptr && parent->has_guarantee()); }
  const Queue& root() const { return parent == nullptr ? *this : parent->root(); }
  /// The usage of the queue's pods that are running and not terminating.
  Total running_use(uint32_t resource) const {
    return quota.used[resource] - nominated[resource] - terminating[resource];
  }

  IndexedHeap<TreeEntry, &TreeEntry::position> ordered;
  /// Kept only if `ordered` does not sort by priority first.
  IndexedHeap<TreeEntry, &TreeEntry::position_by_priority> by_priority;
  Total pending = 0;  ///< the sum of the requests of all queued pods below this queue
  uint32_t number = 0;
  Policy policy;
  Amounts guaranteed;
  Quota quota;
  Totals nominated;       ///< the part of quota.used that is for nominated pods
  Totals terminating;     ///< the part of quota.used that is for terminating pods
  int64_t preempted = 0;  ///< how many victims are still terminating
  /// For a leaf: how many pods of each priority are running or nominated. Trials do not change the counts.
  std::map<int32_t, int64_t> pods_by_priority;
  /// For a leaf that is under some guarantee: how many running pods request each amount of each resource.
  std::map<std::pair<uint32_t, int64_t>, int64_t> pods_by_request;

  std::string path;
  size_t depth = 0;
  const QueueConfig* config = nullptr;  ///< null if a placement rule created it
  std::vector<Queue*> children;
  std::map<std::string, Application> applications;
  std::map<std::string, Quota> limits;  ///< the quotas of users and groups, by owner
};

/// The application, the leaf queue and the quotas that a pod is charged to.
struct Assignment {
  struct Charge {
    Quota* quota;
    int64_t* pods;  ///< the application's pods in this quota; null unless the quota limits applications
  };

  Queue& leaf() const { return *application->parent; }

  Application* application = nullptr;  ///< null if no rule accepts the pod
  std::vector<Charge> charges;         ///< users and groups, and then queues from the leaf up
};

/// The queues of one configuration, together with those that its placement rules create.
class Tree {
 public:
  explicit Tree(std::shared_ptr<const Config> config);

  const Config& config() const { return *config_; }
  Queue& root() { return queues_.front(); }
  const Queue& root() const { return queues_.front(); }
  std::deque<Queue>& queues() { return queues_; }

  /// Creates the pod's queue, application and quotas as needed.
  Assignment assign(const Identity& pod);

 private:
  Queue& add(const std::string& path, Queue* parent, const Settings& settings);
  Queue& find_or_create(const std::string& path, bool is_leaf);

  std::shared_ptr<const Config> config_;
  std::deque<Queue> queues_;
  std::unordered_map<std::string, Queue*> created_;
};

}  // namespace hoist::headroom
