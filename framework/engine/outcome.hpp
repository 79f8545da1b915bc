#pragma once

#include <hoist/ids.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/snapshot.hpp"

/// What the engine reports to its callers. The value pool owns the names, so a name outlives its pod or node.
namespace hoist::engine {

struct PodName {
  PodId id = no_pod;
  Value space;
  Value name;

  /// "namespace/name".
  std::string text() const { return std::string(space.text()).append("/").append(name.text()); }
};

/// A request that a plugin wants sent to the API server, or a field that it wants a binding to wait for.
struct ApiAction {
  /// All but the last have the values of HOIST_WRITE_. `patch` is a JSON merge patch.
  enum class Verb { patch, strategic_patch, json_patch, create, remove, await };

  Verb verb = Verb::patch;
  std::string api_version;
  std::string kind;
  std::string space;
  std::string name;
  std::string argument;  ///< the body, or the path of the field to wait for
  std::string subresource{};
  std::string uid{};  ///< this and `version` are preconditions
  std::string version{};
  bool if_exists = false;

  bool operator==(const ApiAction&) const = default;
};

/// An action that comes before a pod's binding, as in kube-scheduler's PreBind.
using PreBindAction = ApiAction;

/// Something that a pod gets on its node, such as a device: see hoist_details.
struct Detail {
  std::string list;
  std::vector<std::pair<std::string, std::string>> cells;
};

struct Placement {
  PodName pod;
  Value node;
  std::vector<PodName> victims;
  std::vector<std::pair<std::string, std::string>> annotations;
  std::vector<PreBindAction> pre_bind;
  /// For a nomination: the node is only held until its pods finish by themselves. No pod was evicted for this pod, nor
  /// for any other member of its gang.
  bool is_hold = false;
  std::vector<Detail> details;
  std::string bound_by{};  ///< the plugin that has taken the binding over, if any
  std::string failure{};   ///< a plugin failed in `apply`, so the pod must not be bound
};

/// Why a pod of a batch stays pending.
enum class Rejection : uint8_t {
  none,
  could_not_place,     ///< the algorithm found no node
  could_not_schedule,  ///< PreFilter or Commit refused it
};

/// YARN's name for a rejection. Empty for Rejection::none.
constexpr std::string_view code_of(Rejection rejection) {
  if (rejection == Rejection::none) return "";
  return rejection == Rejection::could_not_place ? "COULD_NOT_PLACE_ON_NODE" : "COULD_NOT_SCHEDULE_ON_NODE";
}

/// A pod that stays pending.
struct Unschedulable {
  PodName pod;
  std::string message;
  bool error = false;  ///< a plugin failed, rather than refused
  bool attempted = true;
  Rejection rejection = Rejection::none;
  /// Only on a live cluster: an autoscaler should consider a new node for the pod. It should not for a pod that is only
  /// held back, or whose quota would not let it use the node.
  bool needs_nodes = false;
};

struct Reason {
  std::string plugin;
  std::string text;
  std::vector<NodeId> nodes;  ///< ascending; a node has the reasons of only the first plugin that refused it
};

struct PluginScores {
  std::string plugin;
  int32_t weight = 1;
  std::vector<int32_t> scores;  ///< weighted, one for each of Explanation::feasible
};

/// What Filter and Score say about one pod, on the cluster as it is.
struct Explanation {
  PodName pod;
  std::string profile;
  std::vector<NodeId> feasible;
  NodeId winner = no_node;
  bool winner_was_nominated = false;  ///< the winner is the pod's nominated node, whatever the scores
  std::string winner_batch;           ///< if not empty, the plan for this batch chose the winner, whatever the scores
  std::vector<Detail> details;        ///< on the winner
  std::vector<PluginScores> scores;
  std::vector<Reason> rejected;
  std::string message;                  ///< if no node is feasible
  std::optional<Placement> preemption;  ///< if no node is feasible, and evictions would make room
};

struct PluginStats {
  /// Calls `visit(name, member)` for each counter below, under its name in the JSON output.
  template <class Visit>
  static void for_each_counter(const Visit& visit) {
    visit("pre_filter_calls", &PluginStats::pre_filter_calls);
    visit("filter_calls", &PluginStats::filter_calls);
    visit("nodes_filtered", &PluginStats::nodes_filtered);
    visit("score_calls", &PluginStats::score_calls);
    visit("nodes_scored", &PluginStats::nodes_scored);
  }

  PluginStats& operator+=(const PluginStats& other) {
    for_each_counter([&](const char* /*name*/, auto counter) { this->*counter += other.*counter; });
    seconds += other.seconds;
    return *this;
  }

  std::string name;
  uint64_t pre_filter_calls = 0;
  uint64_t filter_calls = 0;
  uint64_t nodes_filtered = 0;
  uint64_t score_calls = 0;
  uint64_t nodes_scored = 0;
  double seconds = 0;  ///< only with Options::time_plugins
};

struct Stats {
  uint64_t attempts = 0;
  uint64_t proposals_accepted = 0;
  uint64_t proposals_refused = 0;
  double commit_seconds = 0;         ///< estimated from a sample of the commits
  std::vector<PluginStats> plugins;  ///< every loaded plugin, once
};

/// How full the cluster is in one resource.
struct ResourceUse {
  std::string resource;
  int64_t allocatable = 0;
  int64_t requested = 0;
};

/// A figure that a plugin reports, such as a queue's usage: see hoist_measure.
struct Measure {
  std::string subject;
  std::string name;
  std::string quantity;
  std::string resource;
  int64_t amount = 0;
};

}  // namespace hoist::engine
