/* Extension point, since 1.1: says which running pods form one job, so that preemption never leaves part of a job
 * running that is useless without the rest.
 *
 * Any plugin can read the answer through hoist_host.job, and hoist/victim_search.hpp chooses victims by it. The
 * committer enforces it: a proposal may evict a job's spare members, or else all of the job's members, and is refused
 * otherwise. The host asks the plugins of all loaded profiles in order, until one lists members or gives a name. */
#ifndef HOIST_ABI_JOB_H
#define HOIST_ABI_JOB_H

#include <hoist/abi/cluster.h>

#define HOIST_JOBS "hoist.jobs/1"

/* A flag of hoist_job, which the host sets from hoist_batch.runs_forever. */
#define HOIST_JOB_RUNS_FOREVER 1U

/* The job of one pod. The caller fills in `size`, and zeroes the rest. All zeros describe a pod that is a job by
 * itself. The description is that of the committed state: trials do not change it. */
typedef struct hoist_job {
  uint32_t size;
  uint32_t flags;
  const hoist_value* name; /* a string for messages, such as "gang ml/train"; set for pending members too */
  /* The members that are on nodes and not terminating. Among equals, the first is the last to be taken as spare. The
   * array must stay valid until the next event that is not tentative. */
  const hoist_pod_id* members;
  uint32_t member_count;
  uint32_t spare; /* how many of the members may be evicted while the others go on running */
  /* A job may need a minimum of each role, such as two parameter servers. `role` is any number that tells the pod's
   * role from the job's other roles, and `role_spare` is how many members of that role may be evicted. For a job
   * without roles, set `role_spare` to `spare`. */
  uint32_t role;
  uint32_t role_spare;
  hoist_time evictable_from; /* before this time the job has not run for long enough to be evicted */
} hoist_job;

typedef struct hoist_jobs {
  uint32_t size;
  /* Searches remember that a placed pod is a job by itself. If that changes, or its `evictable_from` does, without a
   * change to its node or to an object that the plugin reads, call `drop_cached` or `invalidate`. A plugin with
   * HOIST_EVENTS_INVALIDATES_ITSELF must do so for objects too. */
  hoist_status (*describe)(void* self, const hoist_pod* pod, void* shape, hoist_job* job);
} hoist_jobs;

#endif
