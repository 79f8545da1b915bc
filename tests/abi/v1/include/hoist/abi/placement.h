/* Extension point: the algorithm that plans a batch of requests together. batch.h says what a batch is.
 *
 * The last such plugin of a profile serves it. It places requests tentatively, and the plan is what stands when it
 * returns, in the order in which it was placed. The committer checks each placement on top of the earlier ones. Where
 * it refuses one, the algorithm is called again for what is left, and is no longer offered that node for that kind. */
#ifndef HOIST_ABI_PLACEMENT_H
#define HOIST_ABI_PLACEMENT_H

#include <hoist/abi/cluster.h>

#define HOIST_PLACEMENT "hoist.placement/1"

typedef struct hoist_request {
  hoist_pod_id pod;
  uint32_t kind; /* dense, from 0; requests of one kind are replicas, alike but for labels that number them */
} hoist_request;

/* The host's, until `plan` returns. `request` is an index into `requests`. Every answer takes the tentative placements
 * into account, with all of the profile's plugins. Should one of those fail, answers are empty and the attempt fails.
 */
typedef struct hoist_planner {
  uint32_t size;
  uint32_t count;
  const hoist_request* requests;
  uint32_t least;    /* a plan that places fewer is of no use */
  uint32_t attempts; /* how often a batch is planned before a refusal is final: 3, unless the algorithm changes it */
  void* context;

  /* The nodes that pass every Filter. The caller may remove some. The set holds until this is next called. */
  hoist_nodes* (*candidates)(void* context, uint32_t request);
  /* The node of `among`, which are candidates, that scores highest and that Commit would accept; or HOIST_NONE. It may
   * remove nodes that Commit would not accept. */
  hoist_node_id (*best)(void* context, uint32_t request, hoist_nodes* among);
  /* 1 if the node is a candidate, and Commit would accept the request there. */
  uint32_t (*fits)(void* context, uint32_t request, hoist_node_id node);
  /* 1 if no further placement can give the request a candidate: every node fails some Filter that sleeps through
   * HOIST_ON_POD_ADDED. It overwrites the set of `candidates`. */
  uint32_t (*exhausted)(void* context, uint32_t request);

  /* These two check nothing. Removing is cheapest in the reverse order of placing. */
  void (*place)(void* context, uint32_t request, hoist_node_id node);
  void (*remove)(void* context, uint32_t request);
  /* 1 if Commit would still accept a placed request, had it been placed last. */
  uint32_t (*holds)(void* context, uint32_t request);
} hoist_planner;

typedef struct hoist_placement {
  uint32_t size;
  hoist_status (*plan)(void* self, hoist_planner* planner);
} hoist_placement;

#endif
