/* Extension point: every change to the cluster, whichever profile or scheduler made it. Any member may be NULL.
 *
 * The host's columns already show a change when its event comes. A node that changes is removed and added again, and
 * its pods leave before and return after: no pod is ever on a node that the plugin does not know. */
#ifndef HOIST_ABI_EVENTS_H
#define HOIST_ABI_EVENTS_H

#include <hoist/abi/cluster.h>

#define HOIST_EVENTS "hoist.events/1"

/* Flags of a `change`. */
#define HOIST_EVENT_ADDED 1U     /* otherwise removed */
#define HOIST_EVENT_TENTATIVE 2U /* part of a trial, or of its undoing: count it, but act on nothing */
/* Removed by a commit. With HOIST_EVENT_TENTATIVE: a victim that a batch plans to evict for one of its members, or the
 * undoing of that. */
#define HOIST_EVENT_EVICTED 4U
/* The pod or its node only changed, so it leaves and returns to the same node. Count both, but it has not moved. */
#define HOIST_EVENT_UPDATED 8U

typedef struct hoist_object {
  uint32_t size;
  const hoist_value* api_version; /* as the plugin declared it */
  const hoist_value* kind;
  const hoist_value* name_space; /* NULL if the kind has no namespace */
  const hoist_value* name;
  const hoist_value* fields; /* the declared ones; NULL if the object was removed */
} hoist_object;

typedef struct hoist_events {
  uint32_t size;
  /* `fields` has the declared fields, or is NULL if the node was removed. */
  hoist_status (*node)(void* self, hoist_node_id node, const hoist_value* fields);
  /* A pod came to or left `node`. Removing must undo adding exactly: trials rely on it. */
  hoist_status (*pod)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change);
  /* Room on `node` is now held, or no longer held, for a pending pod. */
  hoist_status (*reservation)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change);
  /* An object of a declared kind was added, changed or removed. The host drops the plugin's cached results. */
  hoist_status (*object)(void* self, const hoist_object* object);
  /* See hoist_services.set_timer. */
  hoist_status (*timer)(void* self, hoist_time now);
} hoist_events;

#endif
