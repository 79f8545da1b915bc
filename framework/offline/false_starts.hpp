#pragma once

#include <map>

#include "engine/scheduler.hpp"

namespace hoist::offline {

/// A gang may start early in a run and be evicted later in the same run, as when it borrows what another queue then
/// reclaims. Such a gang would never really have run, so the result shows neither its start nor its eviction.
class FalseStarts {
 public:
  /// Call this before the run.
  explicit FalseStarts(engine::Scheduler& scheduler);

  /// Removes the false starts from the run's output, and makes their pods pending again. Returns true if the scheduler
  /// should run once more.
  bool take_back(std::vector<engine::Placement>& placements, std::vector<engine::PodName>& evictions);

 private:
  using Name = std::pair<Value, Value>;

  engine::Scheduler& scheduler_;
  std::map<Name, model::PodSpec> members_;  ///< the members of jobs that were pending before the run
  std::vector<Value> nodes_;                ///< by pod: its node before the run
  int rounds_ = 0;
};

}  // namespace hoist::offline
