#pragma once

#include <hoist/abi/host.h>

namespace hoist::engine {

/// The functions through which plugins call the host. Each instance has a copy, with its own `context` and `cluster`.
extern const hoist_host host_api;

}  // namespace hoist::engine
