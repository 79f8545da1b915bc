/* Extension point: the algorithm that chooses nodes for the pods of a batch together. batch.h says what a batch is.
 * If a profile lists several Placement plugins, the last is used.
 *
 * Each pod of the batch is a request. The algorithm places requests tentatively, and may remove them again. The plan
 * is the placements that remain when `plan` returns, in the order in which they were made. The committer checks each
 * placement on top of the earlier ones. If it refuses one, the host calls the algorithm again for the pods that are
 * left, and no longer offers that node to that pod's replica group.
 *
 * The algorithm's word is final: the host places no pod of a batch that the algorithm has not placed. After preemption
 * has chosen victims, the algorithm is called again with the victims tentatively gone. It may be called for a part of a
 * batch, and with only some of the nodes as candidates: one rack, or the node that a pod is nominated to. */
#ifndef HOIST_ABI_PLACEMENT_H
#define HOIST_ABI_PLACEMENT_H

#include <hoist/abi/cluster.h>

#define HOIST_PLACEMENT "hoist.placement/1"

typedef struct hoist_request {
  hoist_pod_id pod;
  /* The pod's replica group, numbered densely from 0. It is not a Kubernetes kind. The pods of one group are alike,
   * except for labels that number them, such as a Job's completion index. */
  uint32_t kind;
} hoist_request;

/* Belongs to the host, and is valid until `plan` returns. Each `request` argument is an index into `requests`. Every
 * answer comes from all of the profile's plugins, and takes the tentative placements into account. If one of those
 * plugins fails, later answers are empty and the attempt fails. */
typedef struct hoist_planner {
  uint32_t size;
  uint32_t count;
  const hoist_request* requests;
  uint32_t least; /* a plan that places fewer requests than this is of no use */
  /* How many times the batch is planned before a refusal at commit is final: 3, unless the algorithm changes it. */
  uint32_t attempts;
  void* context;

  /* Returns the nodes that pass every Filter for the request. The caller may remove nodes from the set. The set is
   * valid until the next call to `candidates` or `exhausted`. */
  hoist_nodes* (*candidates)(void* context, uint32_t request);
  /* Returns the node of `among` that scores highest and that every Commit plugin would accept, or HOIST_NONE.
   * `among` must contain only candidates. The function may remove from `among` the nodes that a Commit plugin would
   * veto. */
  hoist_node_id (*best)(void* context, uint32_t request, hoist_nodes* among);
  /* Returns 1 if the node is a candidate, and every Commit plugin would accept the request there. */
  uint32_t (*fits)(void* context, uint32_t request, hoist_node_id node);
  /* Returns 1 if placing more requests cannot give this request a candidate. That is so when every node fails some
   * Filter that sleeps through HOIST_ON_POD_ADDED. The function overwrites the set that `candidates` returned. */
  uint32_t (*exhausted)(void* context, uint32_t request);

  /* `place` and `remove` check nothing. Removing is cheapest in the reverse order of placing. */
  void (*place)(void* context, uint32_t request, hoist_node_id node);
  void (*remove)(void* context, uint32_t request);
  /* For a request that is placed: returns 1 if every Commit plugin would still accept it, had it been placed last.
   * Use it to learn whether a later placement broke the constraint of an earlier one. */
  uint32_t (*holds)(void* context, uint32_t request);

  /* Since 1.1. A Batch plugin's `arrange` and a PostFilter plugin's calls for a batch get a planner too. */

  /* Gives the reason why the plan falls short. The host copies it into the message of the pods that stay pending. */
  void (*refuse)(void* context, hoist_text reason);
  /* Sets totals[n] to the weighted sum of the profile's scores, for each node n of `among`, which must contain only
   * candidates. `totals` is a column. Scores are scaled over `among`. */
  void (*scores)(void* context, uint32_t request, const hoist_nodes* among, int32_t* totals);
  /* Has the next planner add some unplaced requests to the plan, and returns how many it placed. The next planner is
   * the Batch plugin's `arrange` for a PostFilter plugin, and otherwise the Placement plugin, which must not delegate.
   * If `among` is not NULL, only those nodes are candidates. A part that falls short of `least` may be left
   * standing. */
  uint32_t (*delegate)(void* context, const uint32_t* requests, uint32_t count, uint32_t least,
                       const hoist_nodes* among);
  /* The node that the request was nominated to before this attempt, or HOIST_NONE. */
  hoist_node_id (*nominated_node)(void* context, uint32_t request);
  /* The nodes where the request fits or where eviction may help. The set is valid until the next call. */
  hoist_nodes* (*eviction_candidates)(void* context, uint32_t request);
  /* See hoist_batch.domains. NULL if the request may go anywhere. */
  const uint32_t* (*domains)(void* context, uint32_t request);
  uint32_t flags; /* those of hoist_batch_terms */
  uint32_t padding;
} hoist_planner;

typedef struct hoist_placement {
  uint32_t size;
  hoist_status (*plan)(void* self, hoist_planner* planner);
} hoist_placement;

#endif
