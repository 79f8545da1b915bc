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
} hoist_binding;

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
   * from events and not here, because the instances of other workers get only the events. */
  void (*apply)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, const hoist_binding* binding);
  /* Sets `spared` to 1 if `pod` may not evict `victim` merely because its priority is higher. The answer must depend
   * only on the two shapes and on objects of declared kinds. */
  hoist_status (*protects)(void* self, const hoist_pod* victim, void* victim_shape, const hoist_pod* pod, void* shape,
                           uint32_t* spared);
} hoist_commit;

#endif
