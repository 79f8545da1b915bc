/* Extension point: tells the plugin of every change to the cluster, whichever profile or scheduler made the change.
 * Any member of the table may be NULL.
 *
 * When an event arrives, the host's columns already show the change. An update of a node arrives as four stages: its
 * pods leave, the node is removed, the node is added again, and its pods return. So a pod is never on a node that
 * the plugin does not know. */
#ifndef HOIST_ABI_EVENTS_H
#define HOIST_ABI_EVENTS_H

#include <hoist/abi/cluster.h>

#define HOIST_EVENTS "hoist.events/1"

/* Flags of a `change`. */
#define HOIST_EVENT_ADDED 1U /* without this flag, the pod or nomination was removed */
/* The change is part of a trial, or undoes one. Update counts as for a real change, but do nothing else: wake no
 * pod, for example. */
#define HOIST_EVENT_TENTATIVE 2U
/* The pod was evicted by a commit. Together with HOIST_EVENT_TENTATIVE, the pod is a victim that a batch plans to
 * evict for one of its members, or that plan is being undone. */
#define HOIST_EVENT_EVICTED 4U
/* The pod or its node was only updated, so the pod leaves and then returns to the same node. Count both events, but
 * do not take them for a pod that ended and another that started. */
#define HOIST_EVENT_UPDATED 8U

/* Since 1.1, a flag of hoist_events. A change to an object neither drops the plugin's cached results nor wakes pods.
 * The plugin says what the change affects, through hoist_host.invalidate. */
#define HOIST_EVENTS_INVALIDATES_ITSELF 1U

typedef struct hoist_object {
  uint32_t size;
  const hoist_value* api_version; /* as the plugin declared it */
  const hoist_value* kind;
  const hoist_value* name_space; /* NULL if the kind has no namespace */
  const hoist_value* name;
  const hoist_value* fields; /* the declared fields; NULL if the object was removed */
} hoist_object;

typedef struct hoist_events {
  uint32_t size;
  /* A node was added or removed. `fields` has the declared fields, or is NULL if the node was removed. */
  hoist_status (*node)(void* self, hoist_node_id node, const hoist_value* fields);
  /* A pod came to `node` or left it. Handling a removal must exactly undo handling the addition, because trials are
   * rolled back that way. */
  hoist_status (*pod)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change);
  /* A pending pod was nominated to `node`, or that nomination ended. */
  hoist_status (*reservation)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change);
  /* An object of a declared kind was added, changed or removed. The host drops the plugin's cached results, unless
   * `flags` says otherwise. */
  hoist_status (*object)(void* self, const hoist_object* object);
  /* A timer is due: see hoist_services.set_timer. */
  hoist_status (*timer)(void* self, hoist_time now);
  /* Since 1.1. A pending pod began or ceased to hold quota. A proposal begins the hold, and the host ends it when the
   * pod is placed, nominated, updated or deleted. The host only keeps all workers' instances informed. What a hold
   * means for other pods is up to the plugin that keeps the quota. */
  hoist_status (*quota_hold)(void* self, const hoist_pod* pod, void* shape, uint32_t change);
  /* Since 1.1. Answers hoist_services.request_callback. Also called when the replica becomes the leader. */
  hoist_status (*callback)(void* self);
  uint32_t flags; /* since 1.1 */
  uint32_t padding;
} hoist_events;

#endif
