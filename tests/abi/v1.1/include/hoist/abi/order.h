/* Extension point: says which pending pod is tried next. It stands where kube-scheduler has QueueSort, but the
 * plugin keeps the queue itself. One instance serves all profiles. */
#ifndef HOIST_ABI_ORDER_H
#define HOIST_ABI_ORDER_H

#include <hoist/abi/cluster.h>

#define HOIST_ORDER "hoist.order/1"

typedef struct hoist_order {
  uint32_t size;
  /* A pod is ready to be tried, for the first time or again. */
  hoist_status (*push)(void* self, const hoist_pod* pod, void* shape);
  /* Withdraws a pod that was pushed and has not been popped. */
  hoist_status (*erase)(void* self, const hoist_pod* pod, void* shape);
  /* Removes the next pod from the queue and sets `pod` to it, or to HOIST_NONE if the queue is empty. A failure here
   * ends the run, because there is no one pod to leave pending. */
  hoist_status (*pop)(void* self, hoist_pod_id* pod);
} hoist_order;

#endif
