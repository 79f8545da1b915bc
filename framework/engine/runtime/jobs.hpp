#pragma once

#include <hoist/abi/job.h>

#include <span>

#include "engine/runtime/view.hpp"

/// Asks the plugins which pods form a job: see abi/job.h.
namespace hoist::engine {

/// If a plugin fails, the result describes a job that is never evictable.
hoist_job job_of(View& view, PodId pod);

/// Returns a victim whose job would be left running with too few members, or no_pod if there is none.
PodId find_partial_eviction(View& view, std::span<const PodId> victims);

}  // namespace hoist::engine
