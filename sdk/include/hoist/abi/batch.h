/* Extension point: which pending pods are planned together, and on what terms. placement.h plans them.
 *
 * A pod belongs to the batch of the first plugin of its profile that names one. When its turn comes, the host takes
 * every pending pod of that batch. Only `name` and `terms` are required. */
#ifndef HOIST_ABI_BATCH_H
#define HOIST_ABI_BATCH_H

#include <hoist/abi/cluster.h>

#define HOIST_BATCH "hoist.batch/1"

/* Members that do not exist yet. The host makes pods for them, with HOIST_POD_PLACEHOLDER, which only hold room. */
typedef struct hoist_placeholders {
  /* An object with "requests" and perhaps "spec", and with labels and annotations under "metadata". For all other
   * metadata, and for priority, a placeholder follows the batch's first pod. */
  const hoist_value* fields;
  uint32_t count;
  uint32_t padding;
} hoist_placeholders;

/* Should the batch not fit now, it may hold room where it will once pods finish. One batch at a time does. */
#define HOIST_BATCH_MAY_RESERVE 1U

/* Starts as zeros, but for the first three. What it points to must hold until the next call to the instance. */
typedef struct hoist_batch_terms {
  uint32_t size;
  /* The pending pods, by priority and then arrival. The plugin may reorder them, and lower `count` to leave the last
   * ones for a round of their own, once the first have started. */
  uint32_t count;
  hoist_pod_id* pods;
  /* Unless it is 0, all or nothing: one proposal places at least so many of the pods and holds room for every
   * placeholder, or nothing happens. With 0, each pod that has a place is committed by itself. */
  uint32_t least;
  uint32_t flags;
  hoist_text hold; /* unless empty, the batch is not ready to be tried, and this is its pods' message */
  /* All that the batch still lacks; those of its last terms that are no longer named give their room to its pods. Read
   * only with `least`, and where time passes. They end at `placeholders_until`, or with the pod that they follow. */
  const hoist_placeholders* placeholders;
  uint32_t placeholder_count;
  uint32_t padding;
  hoist_time placeholders_until;
} hoist_batch_terms;

typedef struct hoist_batch {
  uint32_t size;
  /* Sets `name`, such as "gang ml/train", or leaves it empty for a pod that goes alone. It must follow from the shape
   * alone, and hold until the next call to the instance. People read it in messages. */
  hoist_status (*name)(void* self, void* shape, hoist_text* name);
  /* Called for each attempt, with the shape of the first pod. The attempt may fail, so change no books here. */
  hoist_status (*terms)(void* self, void* shape, hoist_batch_terms* terms);
  /* Sets `answer` to 1 if part of the batch runs and is useless without the rest, which then goes ahead of the Order.
   */
  hoist_status (*urgent)(void* self, void* shape, uint32_t* answer);
  /* Sets `answer` to 1 if a running pod of this shape never finishes, so that no batch is to wait for its room. */
  hoist_status (*runs_forever)(void* self, void* shape, uint32_t* answer);
} hoist_batch;

#endif
