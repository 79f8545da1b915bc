/* Extension point, since 1.1: promises about a plugin's other tables, which let the host skip work. No promise changes
 * a decision, and any member may be NULL. `--no-cache` uses none of them, so comparing the two outputs tests them.
 *
 * The host assumes nothing that a plugin has not promised here. A Filter may, for example, refuse a small pod on a node
 * where it passes a large one. */
#ifndef HOIST_ABI_BOUNDS_H
#define HOIST_ABI_BOUNDS_H

#include <hoist/abi/cluster.h>

#define HOIST_BOUNDS "hoist.bounds/1"

#define HOIST_MOST_SCORE_DOMAINS 9U

/* The lowest and highest raw score of some nodes, leaving out those with HOIST_NO_SCORE. If that is all of them, `min`
 * is above `max`. */
typedef struct hoist_score_range {
  uint32_t size; /* the host fills it in, and zeroes the rest */
  int32_t min;
  int32_t max;
  uint32_t has_gaps; /* 1 if some node has HOIST_NO_SCORE */
  /* Unless `label` is NULL, the same range for each of its domains. Where the score is mostly a matter of the zone,
   * this lets the host rule out more nodes. Each array has `domain_end` entries, the first for the nodes without the
   * label, and stays valid until the next call to the instance. The host ignores a label whose `domain_end` is above
   * HOIST_MOST_SCORE_DOMAINS. */
  const hoist_label* label;
  const int32_t* min_by_domain;
  const int32_t* max_by_domain;
} hoist_score_range;

typedef struct hoist_bounds {
  uint32_t size;

  /* Filter is nothing but arithmetic: a node passes exactly if it has each of these amounts free. `explain` gives the
   * same reasons for all nodes that lack the same resources. The array lives as long as the shape. A count of 0
   * promises nothing. */
  hoist_status (*filter_needs)(void* self, void* shape, const hoist_demand** needs, uint32_t* count);
  /* Removes from `nodes` those whose Filter result and reasons stay the same, whichever of the node's own pods with a
   * priority below `priority` are evicted. Removing too few is always safe. */
  hoist_status (*eviction_matters)(void* self, void* shape, int32_t priority, hoist_nodes* nodes);
  /* Sets `group` to a number for this preemptor. hoist_commit.protects gives the same answers for all preemptors with
   * the same number and priority, until the host next drops any of the plugin's cached results. That is when the plugin
   * calls `invalidate` or `drop_cached`, or gets an object and has not set HOIST_EVENTS_INVALIDATES_ITSELF. */
  hoist_status (*protection_group)(void* self, const hoist_pod* pod, void* shape, uint64_t* group);
  /* Sets `answer`, which starts as 0, to 1 if the plugin's Order takes the pods of this shape by age: the highest
   * priority first, then the earliest `created`, then `arrival`. All pods of other shapes must go before them. */
  hoist_status (*orders_by_age)(void* self, void* shape, uint32_t* answer);

  /* The next two let the host score only the few nodes that could win. `given` starts as 0. A plugin that leaves it so
   * is asked for all scores, as usual. */

  /* For a Score without a scale that does not depend on ANYTHING. Sets ceilings[n] to node n's score or slightly more,
   * for all nodes that the set's words cover. */
  hoist_status (*score_ceilings)(void* self, void* shape, const hoist_nodes* nodes, uint8_t* ceilings, uint32_t* given);
  /* For a Score with a scale. Gives the exact range of what `score` would write for the `feasible` nodes. */
  hoist_status (*score_range)(void* self, void* shape, const hoist_nodes* feasible, hoist_score_range* range,
                              uint32_t* given);
  /* Follows `score_range`, with no event between. Writes those same scores for some of the feasible nodes. */
  hoist_status (*score_in_range)(void* self, void* shape, const hoist_nodes* nodes, int32_t* scores);
} hoist_bounds;

#endif
