/* Extension point: work that is done once for all pods that look alike to a plugin.
 *
 * Pods that agree on all the fields that a plugin declared have the same shape, as the replicas of a Deployment
 * usually do. `compile` turns those fields into whatever the plugin finds useful, and the host passes the result as
 * `shape` in every other call. If the plugin lacks this extension, `shape` is the `const hoist_value*` that
 * `compile` would have been given. */
#ifndef HOIST_ABI_SHAPES_H
#define HOIST_ABI_SHAPES_H

#include <hoist/abi/value.h>

#define HOIST_SHAPES "hoist.shapes/1"

/* Flags of `skips`: the calls that the host should leave out. */
#define HOIST_SKIP_PRE_FILTER 1U
#define HOIST_SKIP_FILTER 2U
#define HOIST_SKIP_SCORE 4U
#define HOIST_SKIP_COMMIT 8U
#define HOIST_SKIP_POST_FILTER 16U
#define HOIST_SKIP_EVENTS 32U

typedef struct hoist_shapes {
  uint32_t size;
  /* `pod` is an object with only the declared fields. Sets `shape` to any address but NULL. The instance owns the
   * shape until `destroy`. `skips` starts as 0. The host applies it to every pod of this shape from now on, so it
   * must depend on `pod` alone. */
  hoist_status (*compile)(void* self, const hoist_value* pod, void** shape, uint32_t* skips);
} hoist_shapes;

#endif
