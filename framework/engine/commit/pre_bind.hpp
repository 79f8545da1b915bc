#pragma once

#include "engine/cycle/attempt.hpp"
#include "engine/outcome.hpp"

namespace hoist::engine {

/// Calls each Commit plugin's `apply`, and adds the plugins' annotations and PreBind actions to `placement`. Returns
/// the pod's body with the new annotations, or null if no plugin reads any of them.
Value apply_plugins(View& view, const Attempt& attempt, NodeId node, Placement& placement);

}  // namespace hoist::engine
