#pragma once

#include <memory>
#include <span>

#include "engine/workers/worker.hpp"

namespace hoist::engine {

/// Makes attempts on a thread for each worker, until no request is ready. The first worker is the main one, and runs
/// on the calling thread. All views are alike before and after.
void run_in_parallel(std::span<const std::unique_ptr<Worker>> workers, Backlog& backlog, Listener& listener);

}  // namespace hoist::engine
