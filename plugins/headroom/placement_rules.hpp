#pragma once

#include "config.hpp"
#include "identity.hpp"

namespace hoist::headroom {

/// The path of the pod's leaf queue, which may not have been created yet. Empty if no rule accepts the pod.
///
/// Only configured queues count as existing, and not those that rules created for earlier pods. So the answer does not
/// depend on the order of pods: every worker gives the same answer, and so does a scheduler that has just restarted.
std::string choose_queue(const Config& config, const Identity& pod);

/// The message for a pod that no rule accepts.
std::string why_no_queue(const Config& config, const Identity& pod);

}  // namespace hoist::headroom
