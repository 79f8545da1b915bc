/* Extension point: accepts or vetoes the steps of a proposal, and prepares the binding.
 *
 * A proposal is the only way to change the cluster. The committer is the part of the host that checks a proposal
 * against the true state of the cluster, and then applies all of it or none.
 *
 * A proposal may place or nominate a pod other than the pod of the attempt. The committer then runs that other pod's
 * PreFilter too, with the proposal's evictions in place. It refuses the proposal if PreFilter does not admit that
 * pod, or if that pod belongs to a batch. So no proposal gets a pod past its scheduling gates, or starts part of a
 * gang. Nor may a proposal evict part of a job: see job.h. */
#ifndef HOIST_ABI_COMMIT_H
#define HOIST_ABI_COMMIT_H

#include <hoist/abi/cluster.h>

#define HOIST_COMMIT "hoist.commit/1"

/* The actions of a step:
 *  - PLACE binds a pending pod to the node.
 *  - RESERVE nominates a pending pod to the node, which holds its resources against pods of equal or lower priority.
 *  - EVICT evicts a pod from the node.
 *  - UNRESERVE clears a pod's nomination to the node.
 * EVICT and UNRESERVE free resources, and are called releases. */
#define HOIST_STEP_PLACE 1U
#define HOIST_STEP_RESERVE 2U
#define HOIST_STEP_EVICT 3U
#define HOIST_STEP_UNRESERVE 4U
/* Since 1.1. Records that a pending pod holds quota: see hoist_events.quota_hold. `node` is HOIST_NONE. If the pod
 * holds quota already, that hold ends and a new one begins. */
#define HOIST_STEP_HOLD_QUOTA 5U

/* A release with this flag happens even if the rest of the proposal is refused. When the committer runs the filters,
 * it does not count what such a release frees. */
#define HOIST_RELEASE_UNCONDITIONAL 1U

/* One step of a proposal. The steps are applied all or nothing, and the releases go first. */
typedef struct hoist_step {
  uint32_t action;
  uint32_t flags;
  hoist_pod_id pod;
  hoist_node_id node;
} hoist_step;

/* An object in the Kubernetes API. `name_space` is empty for a kind without namespaces. */
typedef struct hoist_reference {
  hoist_text api_version;
  hoist_text kind;
  hoist_text name_space;
  hoist_text name;
} hoist_reference;

/* Since 1.1. The verbs of a write. A strategic merge patch works only for Kubernetes' own kinds. */
#define HOIST_WRITE_MERGE_PATCH 0U
#define HOIST_WRITE_STRATEGIC_PATCH 1U
#define HOIST_WRITE_JSON_PATCH 2U
#define HOIST_WRITE_CREATE 3U
#define HOIST_WRITE_DELETE 4U

/* Since 1.1. One request to the Kubernetes API. */
typedef struct hoist_write {
  uint32_t size;
  uint32_t verb;
  hoist_reference object;
  /* JSON: the patch, or the new object, to which the host adds the kind and the name. Empty for a deletion. Deleting an
   * object that does not exist is no failure. */
  hoist_text body;
  /* Such as "status", or empty. If a merge patch without a subresource has a `status`, and the kind keeps its status
   * apart, the host sends that part to the subresource. */
  hoist_text subresource;
  /* Unless these two are empty, the server refuses a patch or a deletion if the object has another. */
  hoist_text uid;
  hoist_text resource_version;
  uint32_t if_exists; /* 1 if it is no failure that the object of a patch does not exist */
  uint32_t padding;
} hoist_write;

/* What a plugin may do before a pod is bound, as in kube-scheduler's PreBind. Each function copies its arguments. */
typedef struct hoist_binding {
  uint32_t size;
  void* context;
  /* Annotates the pod at once, so the event that adds the pod to its node already shows the annotation. */
  void (*annotate)(void* context, hoist_text key, hoist_text value);
  /* On a live cluster: sends a JSON merge patch for `object` before the binding. If the patch fails, the placement
   * is undone. */
  void (*patch)(void* context, const hoist_reference* object, hoist_text patch);
  /* On a live cluster: delays the binding until `object` has the field `path`. The plugin must have declared that
   * field. */
  void (*await)(void* context, const hoist_reference* object, hoist_text path);

  /* Since 1.1. */

  /* Like `patch`, for any write. The writes of all plugins are sent in order. If several give the same
   * `resource_version` for one object, each is sent with the version that the write before it produced. */
  void (*write)(void* context, const hoist_write* write);
  /* Returns what this binding has been annotated with so far, or NULL as `data`. Valid until the next `annotate`. */
  hoist_text (*annotation)(void* context, hoist_text key);
  /* On a live cluster: has hoist_commit.bind of this plugin bind the pod. Of several plugins, the first counts. */
  void (*take_over)(void* context);
} hoist_binding;

/* Since 1.1. The values of hoist_permit.decision. */
#define HOIST_PERMIT_ALLOW 0U
#define HOIST_PERMIT_WAIT 1U
#define HOIST_PERMIT_DENY 2U
#define HOIST_PERMIT_HAND_BACK 3U /* only for hoist_commit.bind */

/* Since 1.1. The host fills in `size`, and zeroes the rest. */
typedef struct hoist_permit {
  uint32_t size;
  uint32_t decision;
  hoist_text reason; /* why the pod waits or is denied; must stay valid until the next call to the instance */
  /* For HOIST_PERMIT_WAIT: the host gives the placement up this many nanoseconds after the plugin first said
   * to wait. */
  hoist_time timeout;
} hoist_permit;

/* Any member may be NULL. `pod` and `shape` are those of the step. */
typedef struct hoist_commit {
  uint32_t size;
  /* Called for each step that places or nominates a pod, with the releases and the earlier steps tentatively
   * applied. To veto the step, set `refusal`, which must stay valid until the next call to the instance.
   *
   * The committer's call is the one that decides. But the host also calls `accept` earlier, in trials and while it
   * plans a batch, so `accept` must change nothing. */
  hoist_status (*accept)(void* self, const hoist_step* step, const hoist_pod* pod, void* shape, hoist_text* refusal);
  /* Called for each placement of an accepted proposal, just before the pod's event. Update the plugin's own state
   * from events and not here, because the instances of other workers get only the events. After a call of
   * hoist_host.fail the placement stands offline, and its binding fails on a live cluster. */
  void (*apply)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, const hoist_binding* binding);
  /* Sets `spared` to 1 if `pod` may not evict `victim` merely because its priority is higher. The answer must depend
   * only on the two shapes and on objects of declared kinds. */
  hoist_status (*protects)(void* self, const hoist_pod* victim, void* victim_shape, const hoist_pod* pod, void* shape,
                           uint32_t* spared);

  /* Since 1.1. On a live cluster, a placed pod counts as being on its node, and goes through these stages:
   *
   *   apply -> permit -> the writes -> the awaited fields -> ready_to_bind -> the Binding -> post_bind
   *
   * If a stage fails, the host calls `unreserve`, takes the pod off the node, and tries the pod again after a backoff.
   *
   * While a plugin says to wait, the host asks it again several times a second, and the pod's status shows the node and
   * the reason. So an answer should follow from the plugin's state alone, and the plugin needs no list of waiting pods.
   * The instance that is asked may be a later one than the instance that saw `apply`. */

  /* The host also calls `permit` wherever it calls `accept` for a placement, and takes a denial for a veto. So `permit`
   * must change nothing. Offline, a pod that would have to wait is placed, with a warning. */
  hoist_status (*permit)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_permit* result);
  hoist_status (*ready_to_bind)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node,
                                hoist_permit* result);
  /* Called in place of the host's Binding, after hoist_binding.take_over. The pod has its annotations by then. ALLOW
   * says that the plugin has bound the pod, and HAND_BACK that the host is to. */
  hoist_status (*bind)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_permit* result);
  /* The host calls one of these two once for each `apply` on a live cluster, unless the process ends first. If the pod
   * or its node is deleted before the binding, `unreserve` comes just before that event. A failure is only logged. */
  hoist_status (*post_bind)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node);
  hoist_status (*unreserve)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, hoist_text cause);
} hoist_commit;

#endif
