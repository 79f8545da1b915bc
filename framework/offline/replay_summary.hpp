#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "offline/occupancy.hpp"
#include "offline/replay.hpp"

namespace hoist::offline {

/// An amount over the time of a replay.
struct Curve {
  std::vector<double> means;  ///< over each of equal intervals
  double mean = 0;
  int64_t peak = 0;
};

/// By nearest rank, over the pods that the scheduler started.
struct Waits {
  Time p50 = 0;
  Time p90 = 0;
  Time p99 = 0;
  Time max = 0;
};

/// How some pods fared. The counts are of those that the scheduler had to place, and the use is that of all.
struct Cohort {
  size_t pods = 0;
  size_t started = 0;
  size_t evictions = 0;
  std::optional<Waits> waits;
  Curve pending;
  std::vector<Curve> use;  ///< one for each of Replay::resources
  bool is_parent = false;  ///< it includes other accounts
};

struct ReplaySummary {
  Time duration = 0;
  Cohort all;
  std::map<std::string, Cohort> accounts;  ///< with their ancestors, which the dots in their names tell
};

ReplaySummary summarise(const Replay& replay, size_t intervals);

/// The first moment at which the most pods ran, and what the nodes held then.
std::pair<Time, Occupancy> busiest_moment(const Replay& replay, std::span<const model::NodeSpec> nodes);

}  // namespace hoist::offline
