#pragma once

#include "offline/plan/trials.hpp"

namespace hoist::offline::planning {

/// The pods that the plan `counts` fails, each with the reason why more nodes would not help. `run` is the plan's, with
/// its outages. Its scheduler is used up.
std::vector<engine::Unschedulable> why_unmet(Problem& problem, Trials& trials, const Counts& counts, Run& run);

}  // namespace hoist::offline::planning
