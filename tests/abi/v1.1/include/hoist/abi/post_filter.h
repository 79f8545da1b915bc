/* Extension point: proposes what to do for a pod that no node can take, such as preempting other pods. The host asks
 * the profile's plugins in order, until one makes a proposal. */
#ifndef HOIST_ABI_POST_FILTER_H
#define HOIST_ABI_POST_FILTER_H

#include <hoist/abi/commit.h>
#include <hoist/abi/placement.h>

#define HOIST_POST_FILTER "hoist.post_filter/1"

/* The host fills in `size` and `wants_note`, and zeroes the rest. Whatever the plugin points to must stay valid
 * until the next call to the instance. */
typedef struct hoist_post_filter_result {
  uint32_t size;
  uint32_t wants_note; /* 1 if the host is writing the pod's message, and so will read `note` */
  uint32_t step_count;
  /* The proposal: see commit.h. These rules apply to the pod of the attempt:
   *  - If the proposal places or nominates the pod, the host itself clears the pod's earlier nomination.
   *  - If no plugin proposes anything, the pod's nomination ends too. To keep it, nominate the same node again.
   *  - If PreFilter refused the pod, the host drops a proposal that makes a new nomination.
   *
   * A proposal may also place or nominate another pod. The committer then runs that pod's PreFilter too, with the
   * proposal's evictions in place. It refuses the whole proposal if PreFilter does not admit that pod, or if that
   * pod belongs to a batch. */
  const hoist_step* steps;
  hoist_text note; /* why there is no proposal; the host appends it to the pod's message */
  /* Since 1.1. With no steps, 1 promises that no pod's coming or going leads to any, unless that pod's node then has
   * room for this pod: unless its free resources, with those of its pods of lower priority, cover hoist_trial.needs. If
   * every PostFilter says so, the host need not retry the pod after other departures. */
  uint32_t awaits_room;
  /* Since 1.1. Set it to 1 if no later plugin is to be asked, although this one has no proposal. */
  uint32_t is_final;
} hoist_post_filter_result;

typedef struct hoist_post_filter {
  uint32_t size;
  /* May run trials: see trial.h. The host does not use every proposal, so do not record here that anything happened.
   * Wait for the events. */
  hoist_status (*post_filter)(void* self, const hoist_pod* pod, void* shape, hoist_post_filter_result* result);

  /* Since 1.1. The next two are for a batch that starts all or nothing, and whose plan fell short.
   *
   * `planner` has the requests that the batch needs, all unplaced and with their nominations tentatively cleared. `pod`
   * and `shape` are those of its first pod of the lowest priority, which is also the pod that trial.h asks about. The
   * steps of the result mean one of two things:
   *  - Only releases: the batch is to start with those releases. If the plugin leaves standing a plan that it got from
   *    hoist_planner.delegate, the host uses that plan. Otherwise it asks the Placement plugin again.
   *  - Nominations or quota holds, perhaps with cleared nominations of other pods: the batch is to wait.
   * The host appends `note` to the batch's message, whatever `wants_note` says. */

  /* Called in place of `post_filter`. For a plugin without it, the host calls `post_filter` for each member in turn. */
  hoist_status (*post_filter_batch)(void* self, const hoist_pod* pod, void* shape, hoist_planner* planner,
                                    hoist_post_filter_result* result);
  /* Called where time passes, if no plugin could help a batch that PreFilter admitted. Only one plugin decides on
   * holds: the profile's first that has this member, other than the batch's own Batch plugin, or else that plugin. */
  hoist_status (*hold_batch)(void* self, const hoist_pod* pod, void* shape, hoist_planner* planner,
                             hoist_post_filter_result* result);
} hoist_post_filter;

#endif
