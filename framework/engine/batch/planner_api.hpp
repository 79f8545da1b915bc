#pragma once

#include "engine/batch/plan.hpp"

/// The host's side of hoist_planner.
namespace hoist::engine {

inline constexpr uint32_t default_attempts = 3;

/// Has a Placement plugin add to `plan` those requests that are admitted and not yet placed. Returns how many attempts
/// it allows a batch. Throws PluginFailure.
uint32_t run_algorithm(Instance& algorithm, Plan& plan);

}  // namespace hoist::engine
