#pragma once

#include "offline/plan/problem.hpp"

namespace hoist::offline::planning {

/// How many pods a plan fails, the worst kind of failure first.
struct Failures {
  size_t pending = 0;
  size_t in_outages = 0;
  /// Beyond those: the pods that stay pending or are evicted when the user checks the plan with `schedule` or `drain`.
  size_t in_check = 0;

  auto operator<=>(const Failures&) const = default;
};

struct Outcome {
  Failures failures;
  std::vector<Need> unmet;
  /// Counts that would hold the same placements for less: without the nodes that stayed empty, and also with cheaper
  /// types where those would do.
  Counts trimmed;
  Counts resized;
};

/// One run of the scheduler on a plan's nodes.
struct Run {
  manifest::Input input;
  std::unique_ptr<engine::Scheduler> scheduler;
  ScheduleResult result;
  std::vector<std::pair<Value, ScheduleResult>> outages;  ///< by the domain that fails
};

}  // namespace hoist::offline::planning
