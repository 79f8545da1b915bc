#pragma once

#include <vector>

#include "manifest/input.hpp"
#include "model/field_set.hpp"
#include "offline/simulation.hpp"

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

/// How nodes go.
enum class Loss {
  removed,   ///< they are drained and then deleted
  cordoned,  ///< they are drained, and stay
  outage,    ///< they stay, unreachable, and no budget is asked
};

/// What losing nodes does.
struct Drain {
  Loss loss = Loss::removed;
  std::vector<Value> nodes;
  size_t displaced = 0;
  std::vector<engine::PodName> without_controller;  ///< displaced, and nothing would make them again
  std::vector<engine::PodName> gone;                ///< DaemonSet, static and terminating pods
  std::vector<engine::PodName> not_evicted;         ///< in an outage: they tolerate an unreachable node for ever
  /// In an outage: StatefulSets' pods, which are made again only once the node or the old pod is deleted by force.
  std::vector<engine::PodName> await_deletion;
  size_t already_pending = 0;   ///< left out; for the caller to set
  std::vector<Budget> budgets;  ///< those that stand in the way, the worst first
  ScheduleResult result;
};

/// The outage of the nodes that have one value of a label.
struct Scenario {
  std::string value;
  Drain drain;
};

/// Whether a budget that covers the pod must allow its eviction.
bool needs_allowance(Value budget, const manifest::PodFacts& facts);
/// Whether the pod stays for ever on a node that has failed.
bool stays_when_unreachable(Value pod);

/// What a drain reads of the input.
model::Interest drain_interest();

/// Takes the pending pods out of `input`, and returns them.
std::vector<manifest::Replica> take_pending(manifest::Input& input);

/// Takes `nodes` away, and places their pods again. The evictions of a drain use up the budgets among `objects`, which
/// preemption then sees.
Drain drain_nodes(Simulation& simulation, std::span<const model::ObjectSpec> objects, std::vector<Value> nodes,
                  Loss loss, const OnProgress& progress = {});

/// As `drain_nodes`, but the result stays in the simulation for the caller to take.
Drain lose_nodes(Simulation& simulation, std::span<const model::ObjectSpec> objects, std::vector<Value> nodes,
                 Loss loss, const OnProgress& progress);

/// Tries the outage of each group of nodes alone, from the simulation's mark. The worst come first.
std::vector<Scenario> try_outages(Simulation& simulation, const std::map<std::string_view, std::vector<Value>>& groups,
                                  const OnProgress& progress);

}  // namespace hoist::offline
