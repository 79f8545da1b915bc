/* Extension point: judges a request once per attempt, before any node is looked at. Preemption does not repeat it. */
#ifndef HOIST_ABI_PRE_FILTER_H
#define HOIST_ABI_PRE_FILTER_H

#include <hoist/abi/filter.h>
#include <hoist/abi/shapes.h>

#define HOIST_PRE_FILTER "hoist.pre_filter/1"

/* Decisions. */
#define HOIST_GO_ON 0U
#define HOIST_REFUSE 1U
#define HOIST_REFUSE_UNLESS_EVICTING 2U /* PostFilter runs next */
#define HOIST_HOLD 3U                   /* refuse a pod that is not ready to be tried; `reason` is the whole message */

/* For `skips`: Filter and Commit would pass every node now, and after any eviction. The host may then ask less. */
#define HOIST_SKIP_IDLE 256U

/* Starts as zeros, but for `size`. What it points to must hold until the next call to the instance. */
typedef struct hoist_pre_filter_result {
  uint32_t size;
  uint32_t decision;
  /* For this attempt: HOIST_SKIP_FILTER, which must hold whatever other pods come or go, HOIST_SKIP_IDLE and
   * HOIST_SKIP_SCORE. */
  uint32_t skips;
  uint32_t node_count;
  const hoist_node_id* nodes; /* unless NULL, only these nodes are considered */
  hoist_text reason;          /* of a refusal */
} hoist_pre_filter_result;

typedef struct hoist_pre_filter {
  uint32_t size;
  uint32_t sleeps_through; /* HOIST_ON_ flags: changes that cannot lift a refusal */
  /* Leave nothing behind for Filter or Score: their results are shared between attempts. */
  hoist_status (*pre_filter)(void* self, const hoist_pod* pod, void* shape, hoist_pre_filter_result* result);
} hoist_pre_filter;

#endif
