/* Extension point: the last word on a proposal. The committer's call decides, on the true state of the cluster.
 * `accept` is also asked ahead of that, in plans and trials, so it must change nothing. */
#ifndef HOIST_ABI_COMMIT_H
#define HOIST_ABI_COMMIT_H

#include <hoist/abi/cluster.h>

#define HOIST_COMMIT "hoist.commit/1"

/* Actions. */
#define HOIST_STEP_PLACE 1U
#define HOIST_STEP_RESERVE 2U   /* hold room for a pending pod against pods of no higher priority */
#define HOIST_STEP_EVICT 3U     /* a release */
#define HOIST_STEP_UNRESERVE 4U /* a release */

/* A release with this flag happens even if the rest is refused. Filters do not count on it. */
#define HOIST_RELEASE_UNCONDITIONAL 1U

/* A proposal is a list of steps, applied all or nothing, releases first. */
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

/* What goes with a placement. Each function copies its arguments. */
typedef struct hoist_binding {
  uint32_t size;
  void* context;
  /* The pod has the annotation from now on, so the event that adds it shows it already. */
  void (*annotate)(void* context, hoist_text key, hoist_text value);
  /* On a live cluster: sends a JSON merge patch before the binding. If that fails, the placement is undone. */
  void (*patch)(void* context, const hoist_reference* object, hoist_text patch);
  /* On a live cluster: holds the binding back until the object has the field `path`, which the plugin declared. */
  void (*await)(void* context, const hoist_reference* object, hoist_text path);
} hoist_binding;

/* Any member may be NULL. `pod` and `shape` are those of the step. */
typedef struct hoist_commit {
  uint32_t size;
  /* Asked about each step that places or reserves, with the releases and the earlier steps tentatively applied. Also
   * asked in trials. Vetoes by setting `refusal`, which must hold until the next call to the instance. */
  hoist_status (*accept)(void* self, const hoist_step* step, const hoist_pod* pod, void* shape, hoist_text* refusal);
  /* Called for each placement of an accepted proposal, just before its event. Keep books in events, not here: the
   * instances of other workers see only those. */
  void (*apply)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, const hoist_binding* binding);
  /* Sets `spared` to 1 if outranking `victim` gives `pod` no right to evict it. Go by shapes and objects alone. */
  hoist_status (*protects)(void* self, const hoist_pod* victim, void* victim_shape, const hoist_pod* pod, void* shape,
                           uint32_t* spared);
} hoist_commit;

#endif
