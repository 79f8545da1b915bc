#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "engine/scheduler.hpp"
#include "manifest/input.hpp"

namespace hoist::offline {

struct ScheduleResult {
  std::vector<engine::Placement> placements;         ///< in commit order
  std::vector<engine::Unschedulable> unschedulable;  ///< in order of arrival
  std::vector<engine::PodName> evictions;            ///< the evicted pods that are the victims of no placement
  std::vector<engine::PodName> not_recreated;        ///< under a Simulation: evicted pods that nothing makes again
  std::vector<engine::ResourceUse> resources;
  std::vector<engine::Measure> measures;
  engine::Stats stats;
  double load_seconds = 0;      ///< left for the caller, who did the loading
  double schedule_seconds = 0;  ///< with the reasons of the pods that stay pending

  /// The part of schedule_seconds spent committing, from 0 to 1.
  double commit_share() const { return std::min(1.0, stats.commit_seconds / schedule_seconds); }
};

/// Hears how many of the pods that were pending have been dealt with, from one thread at a time.
using OnProgress = std::function<void(size_t done, size_t total)>;

/// Every pod that was evicted, for a placement or otherwise.
std::vector<engine::PodName> all_evicted(const ScheduleResult& result);

/// What the placements change in other objects, as when they choose a claim's volume.
std::vector<manifest::Patch> patches_of(std::span<const engine::Placement> placements);

/// Adds the pods that admission refused to those that stay pending.
void add_refused(ScheduleResult& result, std::span<const manifest::Replica> refused);

/// Places every pending pod that fits, and says why the others do not.
ScheduleResult schedule(engine::Scheduler& scheduler, const OnProgress& progress = {});

}  // namespace hoist::offline
