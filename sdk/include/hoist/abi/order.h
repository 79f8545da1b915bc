/* Extension point: which request is tried next. One instance serves all profiles. */
#ifndef HOIST_ABI_ORDER_H
#define HOIST_ABI_ORDER_H

#include <hoist/abi/cluster.h>

#define HOIST_ORDER "hoist.order/1"

typedef struct hoist_order {
  uint32_t size;
  /* A request is ready to be tried, for the first time or again. */
  hoist_status (*push)(void* self, const hoist_pod* pod, void* shape);
  /* A request that was pushed, and not yet popped, is withdrawn. */
  hoist_status (*erase)(void* self, const hoist_pod* pod, void* shape);
  /* Takes the next request out, or gives HOIST_NONE if it holds none. Failing ends the run: no pod is to blame. */
  hoist_status (*pop)(void* self, hoist_pod_id* pod);
} hoist_order;

#endif
