/* Extension point: admits or refuses a pod once in each attempt, before any node is looked at. Preemption does not
 * run PreFilter again. */
#ifndef HOIST_ABI_PRE_FILTER_H
#define HOIST_ABI_PRE_FILTER_H

#include <hoist/abi/filter.h>
#include <hoist/abi/shapes.h>

#define HOIST_PRE_FILTER "hoist.pre_filter/1"

/* The values of `decision`:
 *  - GO_ON admits the pod to Filter.
 *  - REFUSE leaves the pod pending.
 *  - REFUSE_UNLESS_EVICTING skips Filter and runs PostFilter, because evicting other pods could lift the refusal.
 *  - HOLD leaves pending a pod that is not ready to be tried, as a scheduling gate does. `reason` is then the whole
 *    message, with no count of nodes before it. */
#define HOIST_GO_ON 0U
#define HOIST_REFUSE 1U
#define HOIST_REFUSE_UNLESS_EVICTING 2U
#define HOIST_HOLD 3U

/* A flag for `skips`: this plugin's Filter and Commit would accept the pod on every node, both now and after any
 * eviction. The host may then leave out some calls to them. */
#define HOIST_SKIP_IDLE 256U

/* The host fills in `size`, and zeroes the rest. Whatever the plugin points to must stay valid until the next call
 * to the instance. */
typedef struct hoist_pre_filter_result {
  uint32_t size;
  uint32_t decision;
  /* The calls to leave out in this attempt: any of HOIST_SKIP_FILTER, HOIST_SKIP_IDLE and HOIST_SKIP_SCORE. Give
   * HOIST_SKIP_FILTER only if the filter would pass every node whichever other pods come or go. */
  uint32_t skips;
  uint32_t node_count;
  const hoist_node_id* nodes; /* unless NULL, only these nodes are considered */
  hoist_text reason;          /* why the pod was refused or held */
  /* Since 1.1. Unless NULL, a second shape, on which this plugin's Filter and Score now give the same results as on the
   * pod's own, on every node and after any eviction. The host caches the results under that shape, so pods that differ
   * only in the names of objects can share them. The instance owns the shape until `destroy`. The committer and trials
   * still ask about the pod's own shape. */
  void* alike;
} hoist_pre_filter_result;

typedef struct hoist_pre_filter {
  uint32_t size;
  uint32_t sleeps_through; /* HOIST_ON_ flags: the changes that cannot lift a refusal */
  /* Do not store anything here for Filter or Score to read: the host reuses their results in other attempts. */
  hoist_status (*pre_filter)(void* self, const hoist_pod* pod, void* shape, hoist_pre_filter_result* result);
} hoist_pre_filter;

#endif
