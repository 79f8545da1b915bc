/* Extension point: which nodes may take a pod. One body serves a full scan, a refresh, a trial and the commit. */
#ifndef HOIST_ABI_FILTER_H
#define HOIST_ABI_FILTER_H

#include <hoist/abi/cluster.h>

#define HOIST_FILTER "hoist.filter/1"

/* What a result for one shape and node depends on, besides objects of declared kinds and what the plugin reports
 * through hoist_host.invalidate. The host caches all but the first. */
#define HOIST_DEPENDS_ON_ANYTHING 0U
#define HOIST_DEPENDS_ON_NODE 1U
#define HOIST_DEPENDS_ON_NODE_AND_PODS 2U

/* Kinds of change. A refused pod is tried again after any that the refusing plugin does not sleep through. */
#define HOIST_ON_NODE_CHANGE 1U
#define HOIST_ON_POD_ADDED 2U
#define HOIST_ON_POD_REMOVED 4U
#define HOIST_ON_OBJECT_CHANGE 8U

/* Takes the reasons for refusals. A node may be given several. */
typedef struct hoist_reasons {
  uint32_t size;
  void* context;
  /* `eviction_may_help` is 1 if evicting pods from these nodes could lift the reason. Copies its arguments. */
  void (*add)(void* context, hoist_text reason, const hoist_nodes* nodes, uint32_t eviction_may_help);
} hoist_reasons;

typedef struct hoist_filter {
  uint32_t size;
  uint32_t depends;
  uint32_t sleeps_through;
  /* Clears the nodes that fail. A node's verdict must not depend on which others are in the set. */
  hoist_status (*filter)(void* self, void* shape, hoist_nodes* nodes);
  /* Says why `nodes`, which it may change, failed. Called only for messages and preemption. May be NULL. */
  hoist_status (*explain)(void* self, void* shape, hoist_nodes* nodes, const hoist_reasons* reasons);
} hoist_filter;

#endif
