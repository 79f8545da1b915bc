#pragma once

#include <hoist/plugin.hpp>

#include "search.hpp"

namespace hoist::placement {

class BacktrackingPlacement {
 public:
  static constexpr auto description =
      "Plans a batch by the profile's scores, and backtracks where that leaves pods out.";

  explicit BacktrackingPlacement(Setup& setup)
      : cluster_(setup.cluster()),
        attempts_(read_attempts(setup)),
        steps_(setup.argument("steps", "The budget of a search, in looks at up to 512 nodes; 20,000 by default.")
                   .integer(20'000, 0, INT32_MAX)) {}

  void plan(Planner planner) const {
    constexpr size_t nodes_per_step = 512;
    planner.set_attempts(attempts_);
    Search(cluster_, planner, steps_ / static_cast<int64_t>(cluster_.node_count() / nodes_per_step + 1)).run();
  }

 private:
  Cluster cluster_;
  uint32_t attempts_;
  int64_t steps_;
};

}  // namespace hoist::placement
