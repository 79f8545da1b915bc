#pragma once

#include "config.hpp"
#include "identity.hpp"

namespace hoist::headroom {

/// The path of the pod's leaf, which may have yet to be created. Empty if no rule accepts the pod.
///
/// Only configured queues count as existing. So the answer does not depend on which pods came before, and every worker,
/// and a scheduler that has just restarted, gives the same.
std::string choose_queue(const Config& config, const Identity& pod);

/// The message for a pod that has none.
std::string why_no_queue(const Config& config, const Identity& pod);

}  // namespace hoist::headroom
