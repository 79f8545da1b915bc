#pragma once

#include "engine/cycle/phases.hpp"

namespace hoist::engine {

/// The Choice phase: lets plugins remove nodes from `feasible`, or postpone the attempt. See abi/choice.h. A failure is
/// recorded in the attempt, and leaves no node.
void run_choosers(PluginRunner& runner, Attempt& attempt, Feasible& feasible);

}  // namespace hoist::engine
