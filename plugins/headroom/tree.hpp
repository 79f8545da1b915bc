#pragma once

#include <deque>
#include <hoist/sorted_requests.hpp>
#include <map>
#include <tuple>

#include "config.hpp"
#include "identity.hpp"
#include "standings.hpp"

namespace hoist::headroom {

struct Application;
struct Queue;

/// What a queue uses, or a user or group within one, and the most that it may.
struct Quota {
  std::string owner;             ///< as messages name it
  const Queue* queue = nullptr;  ///< null for a user or group
  Amounts max;
  int64_t max_applications = 0;

  Totals used;
  /// These two are kept only where there is a limit on applications.
  int64_t applications = 0;
  std::map<const Application*, int64_t> pods_by_application;
  std::vector<PodId> refused;  ///< to wake when it frees something
};

/// An application or a queue, as it competes with its siblings. FairOrder keeps all but the first two members.
struct Contender {
  Queue* parent = nullptr;
  bool is_application = false;
  int32_t priority = 0;  ///< as its parent sees it
  uint32_t place = unranked;
  uint32_t place_by_priority = unranked;
};

/// Creation, start and arrival: lower is older.
using Age = std::tuple<Time, Time, uint64_t>;

inline Age age_of(PodState pod) { return {pod.created(), pod.started(), pod.arrival()}; }

struct Application : Contender {
  Totals used;
  int64_t running = 0;           ///< pods on nodes, whatever trials do
  Age originator;                ///< the oldest of those since there were none
  std::vector<PodId> held_back;  ///< by a limit on applications; to wake when it runs

  SortedRequests requests;
  std::pair<Time, uint64_t> submitted;
  Total pending_change = 0;  ///< that its queues have yet to hear of
  bool stale = false;
};

struct Queue : Contender {
  /// A priority from below, as the parent sees it.
  int32_t outward(int32_t inner) const {
    const int64_t sum = int64_t{policy.priority_fence ? 0 : inner} + policy.priority_offset;
    return static_cast<int32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
  }
  const Queue& root() const { return parent == nullptr ? *this : parent->root(); }
  /// What its pods hold that run, and will go on running.
  Total firm(uint32_t resource) const { return quota.used[resource] - reserved[resource] - terminating[resource]; }

  Standings<Contender, &Contender::place> line;
  Standings<Contender, &Contender::place_by_priority> by_priority;  ///< only if `line` is not by priority first
  Total pending = 0;  ///< the sum of all that the requests below it ask for
  uint32_t number = 0;
  Policy policy;
  Amounts guaranteed;
  Quota quota;
  Totals reserved;        ///< a part of its use
  Totals terminating;     ///< another
  int64_t preempted = 0;  ///< victims that have yet to leave

  std::string path;
  size_t depth = 0;
  const QueueConfig* config = nullptr;  ///< null if a placement rule created it
  std::vector<Queue*> children;
  std::map<std::string, Application> applications;
  std::map<std::string, Quota> limits;  ///< by owner
};

/// Where a pod counts.
struct Seat {
  struct Charge {
    Quota* quota;
    int64_t* pods;  ///< the application's, if the quota counts applications
  };

  Queue& leaf() const { return *application->parent; }

  Application* application = nullptr;  ///< null if no rule accepts the pod
  std::vector<Charge> charges;         ///< users and groups, and then queues from the leaf up
};

/// The queues of one configuration, with those that placement rules create.
class Tree {
 public:
  explicit Tree(std::shared_ptr<const Config> config);

  const Config& config() const { return *config_; }
  Queue& root() { return queues_.front(); }
  const Queue& root() const { return queues_.front(); }
  std::deque<Queue>& queues() { return queues_; }

  /// Creates the pod's queue, application and quotas as needed.
  Seat seat(const Identity& pod);

 private:
  Queue& add(const std::string& path, Queue* parent, const Settings& settings);
  Queue& find_or_create(const std::string& path, bool is_leaf);

  std::shared_ptr<const Config> config_;
  std::deque<Queue> queues_;
  std::unordered_map<std::string, Queue*> created_;
};

}  // namespace hoist::headroom
