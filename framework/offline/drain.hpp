#pragma once

#include <vector>

#include "manifest/input.hpp"
#include "model/field_set.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// A PodDisruptionBudget that covers displaced pods.
struct Budget {
  /// Ordered by how much it stands in the way.
  enum class Effect {
    none,
    delays,      ///< some evictions must wait for replacements to be ready
    blocks,      ///< it allows no eviction, or too few replacements come
    overlapping  ///< another budget covers one of its pods too, and the API server evicts no such pod
  };

  std::string name;  ///< "namespace/name"
  int64_t allowed = 0;
  std::vector<engine::PodName> pods;  ///< whose eviction it must allow
  size_t not_replaced = 0;            ///< of them: they fit nowhere, or have no controller
  Effect effect = Effect::none;
};

/// What taking nodes away does, beside the placements of their pods.
struct Drain {
  std::vector<Value> nodes;
  std::vector<engine::PodName> without_controller;  ///< displaced, and nothing would make them again
  std::vector<engine::PodName> gone;                ///< DaemonSet, static and terminating pods
  size_t already_pending = 0;                       ///< left out
  std::vector<Budget> budgets;
};

/// What `start_drain` reads of the input.
model::Interest drain_interest();

/// Takes `nodes` out of `input`, so that its pending pods are just those which they displace. Their evictions use up
/// its budgets, which preemption then sees.
Drain start_drain(model::ValuePool& pool, manifest::Input& input, std::vector<Value> nodes);

/// Keeps the budgets that stand in the way, the worst first. `result` is that of scheduling the changed input.
void finish_drain(Drain& drain, const ScheduleResult& result);

}  // namespace hoist::offline
