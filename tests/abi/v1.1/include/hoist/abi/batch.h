/* Extension point: says which pending pods form a batch, and on what terms the batch may start. A batch is a set of
 * pods that are scheduled together, such as a gang. The algorithm that chooses their nodes is in placement.h.
 *
 * The host asks the Batch plugins of a pod's profile in order, and the first that gives a name decides the pod's
 * batch. When any pod of a batch is next to be scheduled, the host takes every pending pod of that batch with it. */
#ifndef HOIST_ABI_BATCH_H
#define HOIST_ABI_BATCH_H

#include <hoist/abi/placement.h>

#define HOIST_BATCH "hoist.batch/1"

/* A group of alike members that do not exist yet, such as the executors that a Spark driver will create. The host
 * makes `count` pods with HOIST_POD_PLACEHOLDER for them. A placeholder is nominated to a node, but never bound. */
typedef struct hoist_placeholders {
  /* The placeholder's fields: an object with "requests", and optionally with "spec" and with labels and annotations
   * under "metadata". All other metadata, and the priority, are copied from the batch's first pod. */
  const hoist_value* fields;
  uint32_t count;
  uint32_t padding;
} hoist_placeholders;

/* A flag of hoist_batch_terms. If the batch does not fit now, its pods may be nominated to nodes where they
 * will fit once running pods finish: see hoist_post_filter.hold_batch. */
#define HOIST_BATCH_MAY_RESERVE 1U

/* The host fills in `size`, `count` and `pods`, and zeroes the rest. Whatever the plugin points to must stay valid
 * until the next call to the instance. */
typedef struct hoist_batch_terms {
  uint32_t size;
  /* The batch's pending pods, by priority and then by arrival. The plugin may reorder them. It may also lower
   * `count`: the pods that are cut off get a round of their own, once the first `count` have started. */
  uint32_t count;
  hoist_pod_id* pods;
  /* Above 0, the batch is all or nothing: either one proposal places at least `least` of the pods and nominates
   * every placeholder, or nothing happens. With 0, each pod that finds a node is committed by itself. */
  uint32_t least;
  uint32_t flags;
  hoist_text hold; /* If not empty, the batch is not ready to be tried, and this text is the message of its pods. */
  /* The placeholders that the batch still needs. List all of them on every call. When an earlier one is missing from
   * the list, the host frees its node for the batch's real pods: that is how a Spark executor takes over the node
   * that was held for it.
   *
   * The host reads the list only if `least` is above 0 and time passes (see hoist_services.time_passes).
   * Placeholders end at `placeholders_until`, or when the pod that their metadata was copied from is removed. */
  const hoist_placeholders* placeholders;
  uint32_t placeholder_count;
  uint32_t padding;
  hoist_time placeholders_until;
} hoist_batch_terms;

/* `name` and `terms` are required. The other members may be NULL. */
typedef struct hoist_batch {
  uint32_t size;
  /* Sets `name` to the batch's name, such as "gang ml/train", or leaves it empty for a pod that is scheduled alone.
   * Users read the name in messages. It must depend on the shape alone, and stay valid until the next call to the
   * instance. Since 1.1, text after a zero byte tells two batches apart and is left out of messages. */
  hoist_status (*name)(void* self, void* shape, hoist_text* name);
  /* Called for each attempt to schedule the batch, with the shape of its first pod. The attempt may still fail, so
   * do not record here that the batch has started. */
  hoist_status (*terms)(void* self, void* shape, hoist_batch_terms* terms);
  /* Sets `answer` to 1 if part of the batch is running and is useless without the rest. The pending rest is then
   * tried ahead of the pods that the Order plugin would give. */
  hoist_status (*urgent)(void* self, void* shape, uint32_t* answer);
  /* Sets `answer` to 1 if a running pod of this shape never finishes, as a DaemonSet's pod does not. No batch then
   * waits for that pod's resources. */
  hoist_status (*runs_forever)(void* self, void* shape, uint32_t* answer);

  /* Since 1.1. */

  /* Plans the batch in place of the Placement plugin. The plugin decides where the batch's parts go, such as into which
   * rack, and calls hoist_planner.delegate to have the Placement plugin choose the nodes there. */
  hoist_status (*arrange)(void* self, void* shape, hoist_planner* planner);
  /* If pods of this shape must all be in one topology domain, sets `domains` to a column with each node's domain, or 0
   * for a node that is in none. Pods that get the same pointer share the domain. The column must stay valid until a
   * node or an object changes. It only guides the search for victims: a Filter must enforce the rule. */
  hoist_status (*domains)(void* self, void* shape, const uint32_t** domains);
  /* Called with the shape of a running pod that the host has just learned of, if its batch is urgent and has no
   * placeholders. That is how a Spark driver looks after a restart of the scheduler. The plugin sets only the
   * placeholders of `terms`, and the host nominates as many of them as fit. */
  hoist_status (*awaited)(void* self, void* shape, hoist_batch_terms* terms);
} hoist_batch;

#endif
