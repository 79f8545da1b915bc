#pragma once

#include <hoist/abi/job.h>

#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <span>

namespace hoist {

/// The job that a pod belongs to: see abi/job.h. The default describes a pod that is a job by itself.
struct JobInfo {
  Value name{};  ///< for messages, such as "gang ml/train"
  /// The members that are on nodes and not terminating. The span is valid until the next commit.
  std::span<const PodId> members{};
  uint32_t spare = 0;       ///< how many members may be evicted while the others go on running
  uint32_t role = 0;        ///< tells the pod's role from the job's other roles
  uint32_t role_spare = 0;  ///< how many members of that role may be evicted; `spare` if the job has no roles
  Time evictable_from = 0;
  bool runs_forever = false;  ///< set by the host, from the Batch plugins' `runs_forever`
};

}  // namespace hoist
