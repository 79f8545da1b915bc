/* Extension point: work that is done once for all pods that look alike to a plugin.
 *
 * Pods that agree on a plugin's declared fields have one shape. Without this extension, the `shape` of every other
 * call is the `const hoist_value*` that `compile` would have been given. */
#ifndef HOIST_ABI_SHAPES_H
#define HOIST_ABI_SHAPES_H

#include <hoist/abi/value.h>

#define HOIST_SHAPES "hoist.shapes/1"

/* Calls that the host is to leave out. */
#define HOIST_SKIP_PRE_FILTER 1U
#define HOIST_SKIP_FILTER 2U
#define HOIST_SKIP_SCORE 4U
#define HOIST_SKIP_COMMIT 8U
#define HOIST_SKIP_POST_FILTER 16U
#define HOIST_SKIP_EVENTS 32U

typedef struct hoist_shapes {
  uint32_t size;
  /* `pod` is an object with only the declared fields. Sets `shape` to any address but NULL; the instance owns it until
   * destroy. `skips` starts as 0, and holds for good, so it must follow from `pod` alone. */
  hoist_status (*compile)(void* self, const hoist_value* pod, void** shape, uint32_t* skips);
} hoist_shapes;

#endif
