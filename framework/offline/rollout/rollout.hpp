#pragma once

#include <vector>

#include "manifest/reader.hpp"
#include "offline/rollout/outcome.hpp"
#include "offline/simulation.hpp"

namespace hoist::offline {

struct Rollout {
  std::vector<WorkloadOutcome> workloads;
  /// What the scheduler did from the apply on. Its unschedulable pods are those of the applied workloads, and the pods
  /// that were evicted and fit nowhere.
  ScheduleResult result;
  /// What it did before, with the pods that the input left pending.
  ScheduleResult before;
  size_t already_pending = 0;  ///< pods of other workloads that were pending before the apply, and still are
  ExtraRequests extra;
  std::vector<std::string> warnings;

  bool succeeds() const {
    return result.unschedulable.empty() && std::ranges::all_of(workloads, &WorkloadOutcome::is_complete);
  }
};

/// Lets the cluster come to rest, applies what `reader` was given to apply, and plays the controllers and the scheduler
/// until they rest again.
Rollout play_rollout(Simulation& simulation, manifest::Reader& reader, const OnProgress& progress);

}  // namespace hoist::offline
