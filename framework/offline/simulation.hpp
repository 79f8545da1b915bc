#pragma once

#include <hoist/abi/cluster.h>

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "manifest/input.hpp"
#include "model/value_pool.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// Names a pod of a Simulation for good. A PodId does not: it changes when the pod is evicted and made again.
enum class PodHandle : uint32_t {};

/// Whether a controller makes the pod again if it is evicted.
inline bool comes_back(const model::PodSpec& pod, const manifest::PodFacts& facts) {
  return facts.controller_kind && !facts.is_static && (pod.flags & HOIST_POD_TERMINATING) == 0;
}

/// A scheduler, with the controllers' most basic rule around it: an evicted pod that has a controller is made again.
/// A change can be tried and then rolled back, at a cost that depends on the change and not on the cluster's size.
class Simulation : engine::Listener {
 public:
  struct Pod {
    model::PodSpec spec;
    manifest::PodFacts facts;
    PodId id = no_pod;         ///< no_pod if the pod is gone
    bool is_left_out = false;  ///< `take_result` does not list the pod among the unschedulable ones
    uint32_t evictions = 0;

    bool runs() const { return id != no_pod && spec.node; }
    bool is_pending() const { return id != no_pod && !spec.node; }
    engine::PodName name() const { return {id, spec.space, spec.name}; }
  };

  /// `scheduler` must have loaded `input`, and nothing else. The handles of the input's pods are their indices.
  Simulation(engine::Scheduler& scheduler, model::ValuePool& pool, const manifest::Input& input);

  engine::Scheduler& scheduler() { return scheduler_; }
  model::ValuePool& pool() { return pool_; }
  size_t pod_count() const { return pods_.size(); }
  const Pod& operator[](PodHandle pod) const { return pods_[static_cast<size_t>(pod)]; }
  std::vector<PodHandle> pods_on(Value node) const;

  PodHandle add(const manifest::Replica& replica);
  void remove(PodHandle pod);
  /// Deletes the pods, and then makes each again under its own name.
  void recreate(std::span<const PodHandle> pods);
  void leave_out(PodHandle pod, bool is_left_out) { pods_[static_cast<size_t>(pod)].is_left_out = is_left_out; }
  /// These three are for nodes and objects that the input has.
  void set_node(const model::NodeSpec& node);
  void remove_node(Value name);
  void set_budget(const model::ObjectSpec& budget);

  /// Schedules until nothing more fits. Returns whether any pod was placed or evicted.
  bool settle(const OnProgress& progress = {});
  /// The placements and evictions since the last call, and the pods that are pending now. Only if `with_totals` is set
  /// does it have the figures that take a pass over the cluster.
  ScheduleResult take_result(bool with_totals = true);

  /// Remembers the present state. No pod may be pending, and none may be added until the last `roll_back`.
  void mark();
  /// Returns to the mark, which stays.
  void roll_back();

 private:
  void placed(engine::Placement&& placement) override;
  void nominated(engine::Placement&& nomination) override;
  void evicted(const engine::PodName& pod) override;

  Pod& change(PodHandle pod);
  void enter(PodHandle pod);
  void lose(const engine::PodName& victim);
  void restore_order(Value node);

  struct Mark {
    std::unordered_map<Value, std::vector<PodHandle>> pods_on;
    /// What was changed since, as it was.
    std::map<PodHandle, Pod> pods;
    std::vector<model::NodeSpec> nodes;
    bool budgets_changed = false;
  };

  engine::Scheduler& scheduler_;
  model::ValuePool& pool_;
  std::deque<Pod> pods_;
  std::vector<PodHandle> handles_;  ///< by PodId
  std::vector<model::ObjectSpec> budgets_;
  std::vector<PodHandle> victims_;
  ScheduleResult result_;
  const OnProgress* progress_ = nullptr;
  std::optional<Mark> mark_;
};

}  // namespace hoist::offline
