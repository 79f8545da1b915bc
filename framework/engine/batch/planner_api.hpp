#pragma once

#include "engine/batch/plan.hpp"

/// The host's side of hoist_planner.
namespace hoist::engine {

inline constexpr uint32_t default_most_plans = 3;

/// Has a Placement plugin add to `plan` the requests that are admitted and not yet placed. Returns how often the plugin
/// wants a batch planned before a refusal at commit is final. Throws PluginFailure.
uint32_t run_algorithm(Instance& algorithm, Plan& plan);

}  // namespace hoist::engine
