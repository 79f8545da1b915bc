#pragma once

#include "engine/carryover.hpp"
#include "engine/runtime/view.hpp"

/// Moves a Carryover out of one scheduler's view, and into another's.
namespace hoist::engine {

Carryover save_carryover(View& view);
/// Skips what concerns a pod that the view lacks. A plugin's failure is only logged: the plugin then starts afresh.
void restore_carryover(View& view, const Carryover& carryover);

}  // namespace hoist::engine
