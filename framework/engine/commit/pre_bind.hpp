#pragma once

#include "engine/cycle/attempt.hpp"
#include "engine/outcome.hpp"

namespace hoist::engine {

/// Calls each Commit plugin's `apply`, and adds what they ask for to `placement`. Returns the pod's body with their
/// annotations, or null if they made none that a plugin reads.
Value apply_plugins(View& view, const Attempt& attempt, NodeId node, Placement& placement);

}  // namespace hoist::engine
