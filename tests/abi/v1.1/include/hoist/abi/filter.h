/* Extension point: says which nodes may take a pod. The host calls the same function to scan all nodes, to refresh
 * its cache, in trials, and at commit. */
#ifndef HOIST_ABI_FILTER_H
#define HOIST_ABI_FILTER_H

#include <hoist/abi/cluster.h>

#define HOIST_FILTER "hoist.filter/1"

/* Values of `depends`: what the result for one shape on one node depends on. The host caches results unless they
 * depend on ANYTHING. A cached result may also depend on objects of declared kinds, and on any other state whose
 * changes the plugin reports through hoist_host.invalidate. */
#define HOIST_DEPENDS_ON_ANYTHING 0U
#define HOIST_DEPENDS_ON_NODE 1U
#define HOIST_DEPENDS_ON_NODE_AND_PODS 2U

/* Flags of `sleeps_through`: the changes to the cluster that cannot make a rejected pod schedulable. The host
 * retries the pod after any other change. They play the part of kube-scheduler's queueing hints. */
#define HOIST_ON_NODE_CHANGE 1U
#define HOIST_ON_POD_ADDED 2U
#define HOIST_ON_POD_REMOVED 4U
#define HOIST_ON_OBJECT_CHANGE 8U

/* Collects the reasons why nodes were rejected. One node may get several reasons. */
typedef struct hoist_reasons {
  uint32_t size;
  void* context;
  /* `eviction_may_help` is 1 if evicting pods from these nodes could remove the reason. That is kube-scheduler's
   * Unschedulable, and 0 is UnschedulableAndUnresolvable. The function copies its arguments. */
  void (*add)(void* context, hoist_text reason, const hoist_nodes* nodes, uint32_t eviction_may_help);
} hoist_reasons;

typedef struct hoist_filter {
  uint32_t size;
  uint32_t depends;
  uint32_t sleeps_through;
  /* Removes from `nodes` those that cannot take the pod. The result for a node must not depend on which other nodes
   * are in the set. */
  hoist_status (*filter)(void* self, void* shape, hoist_nodes* nodes);
  /* Gives the reasons why `nodes` were rejected, and is free to change the set. The host calls it only to write a
   * message or to find candidates for preemption. May be NULL. */
  hoist_status (*explain)(void* self, void* shape, hoist_nodes* nodes, const hoist_reasons* reasons);
} hoist_filter;

#endif
