#pragma once

#include <hoist/abi/host.h>

namespace hoist::engine {

class Instance;

/// The functions through which one instance calls the host.
hoist_host make_host(Instance& instance, const hoist_cluster& cluster);

}  // namespace hoist::engine
