#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/runtime/profiles.hpp"

namespace hoist::engine {

/// A plugin that takes part in an attempt, with the shape that the plugin compiled from the pod.
struct Participant {
  bool runs(Point point) const { return (points & static_cast<uint32_t>(point)) != 0; }
  /// The plugin's PreFilter said that its Filter and Commit would pass every node, now and after any eviction.
  bool is_idle() const { return (points & HOIST_SKIP_IDLE) != 0; }
  bool may_veto() const {
    const hoist_commit& table = instance->tables().commit;
    return runs(Point::commit) && (table.accept != nullptr || table.permit != nullptr);
  }
  /// The amounts that the plugin's Filter checks, if it checks nothing else. Otherwise empty.
  std::span<const hoist_demand> filter_needs() const {
    const auto ask = instance->tables().bounds.filter_needs;
    const hoist_demand* needs = nullptr;
    uint32_t count = 0;
    if (ask != nullptr && runs(Point::filter) && !is_idle()) instance->call(ask, shape->compiled, &needs, &count);
    return {needs, count};
  }
  /// The shape under which the plugin's results are cached.
  Shape& cached_shape() const { return alike != nullptr ? *alike : *shape; }

  Instance* instance = nullptr;
  Shape* shape = nullptr;
  int32_t weight = 1;
  uint32_t points = 0;     ///< EnabledPlugin::points without those that the plugin skips, and perhaps HOIST_SKIP_IDLE
  Shape* alike = nullptr;  ///< see hoist_pre_filter_result
};

/// Feasible nodes that a Choice plugin removed.
struct StruckOff {
  const Instance* by = nullptr;
  std::string reason;
  NodeSet nodes;
  bool eviction_may_help = false;
};

/// One try at placing one pod, like kube-scheduler's CycleState: what PreFilter decided, and which plugins are left.
///
/// An attempt holds no counts of pods or resources. Those stay in the plugins, which follow every trial through events,
/// so one PreFilter serves the whole attempt, including preemption and the commit.
struct Attempt {
  static constexpr uint32_t any_change =
      HOIST_ON_NODE_CHANGE | HOIST_ON_POD_ADDED | HOIST_ON_POD_REMOVED | HOIST_ON_OBJECT_CHANGE;

  /// PreFilter lets the pod go on to Filter.
  bool admitted() const { return !failed && decision == HOIST_GO_ON; }
  /// PreFilter admitted the pod, or refused it for a reason that evictions might lift.
  bool reaches_nodes() const { return admitted() || (!failed && decision == HOIST_REFUSE_UNLESS_EVICTING); }
  bool allows(NodeId node) const { return narrowed_by.empty() || allowed.contains(node); }

  /// Ends the attempt because a plugin failed. An error never means "feasible".
  void fail(const PluginFailure& failure) {
    failed = true;
    reason = failure.what();
    wakes_on = any_change & ~HOIST_ON_POD_ADDED;
  }
  /// Call this before the attempt is used again after other pods were placed, since an idle plugin may now refuse.
  void forget_idle() {
    for (Participant& plugin : participants) plugin.points &= ~HOIST_SKIP_IDLE;
  }

  PodId pod = no_pod;
  const Profile* profile = nullptr;
  std::vector<Participant> participants;

  std::vector<const Instance*> narrowed_by;  ///< the plugins whose PreFilter named the only nodes to consider
  NodeSet allowed;                           ///< those nodes, unless `narrowed_by` is empty

  uint32_t decision = HOIST_GO_ON;
  bool failed = false;  ///< a plugin failed, and `reason` says how
  const Instance* refused_by = nullptr;
  std::string reason;
  /// Commit vetoed a node of this attempt. From then on Filter also drops the nodes that Commit would veto.
  bool was_vetoed = false;
  /// The HOIST_ON_ changes that could help the pod if it stays pending, like kube-scheduler's queueing hints.
  uint32_t wakes_on = 0;
  /// If not empty, no pod's coming or going can help until some node has room for these amounts: see RoomWaiters.
  std::span<const hoist_demand> awaited_room;
  Rejection rejection = Rejection::none;  ///< only for a pod of a batch

  const Shape* refused_shape = nullptr;  ///< that of `refused_by`
  std::vector<StruckOff> struck_off{};
  bool postponed = false;  ///< a Choice plugin awaits an answer, so the pod is not unschedulable
};

}  // namespace hoist::engine
