#pragma once

#include <map>
#include <set>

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
  /// What a pod had before the run.
  struct Origin {
    Value node;
    Value job;
  };

  Origin origin_of(const engine::PodName& pod) const;
  void keep_evicted_jobs_together(std::vector<engine::Placement>& placements, const std::set<Name>& false_starts) const;

  engine::Scheduler& scheduler_;
  std::map<Name, model::PodSpec> members_;  ///< the members of jobs that were pending before the run
  std::vector<Origin> origins_;             ///< by pod
  int rounds_ = 0;
};

}  // namespace hoist::offline
