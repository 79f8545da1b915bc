#pragma once

#include <string>
#include <vector>

#include "manifest/input.hpp"
#include "offline/occupancy.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// How one profile did with the input.
struct Showing {
  std::string profile;
  ScheduleResult result;
  size_t evicted = 0;
  /// Nodes with a pod that is neither a DaemonSet's nor static: those that could not simply be turned off.
  size_t nodes_used = 0;
  /// For each of `result.resources`: how much is free on nodes which, by requests alone, have room for none of the
  /// input's pending pods that ask for it, or have less of it than any pod that still waits for it asks.
  std::vector<int64_t> stranded;
  Occupancy occupancy;
};

/// Loads `input` into a new scheduler, and schedules it.
Showing try_profile(std::string profile, engine::Scheduler& scheduler, const manifest::Input& input,
                    const OnProgress& progress);

}  // namespace hoist::offline
