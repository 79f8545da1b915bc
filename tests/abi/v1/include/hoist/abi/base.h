/* What every other header of the plugin ABI builds on.
 *
 * A library built against version 1.N works in every host of 1.N or later. Rules for the whole ABI:
 *  - A struct that starts with `size` may grow at its end. Its writer sets `size` to sizeof the struct, and its reader
 *    takes members past that size as zero. The layout of every other struct is fixed, and `padding` is 0.
 *  - Each extension point is a table of functions with an id, "name/revision". `self` is the plugin's instance, and
 *    `shape` what it compiled from the pod in question: see shapes.h.
 *  - An instance is called from one thread at a time, not always the same one. It calls the host only from inside
 *    such a call. With several workers, each has its own instance.
 *  - A pointer argument is borrowed until the call returns, unless its comment says otherwise.
 *  - No exception or longjmp crosses, in either direction. */
#ifndef HOIST_ABI_BASE_H
#define HOIST_ABI_BASE_H

#include <stddef.h>
#include <stdint.h>

#define HOIST_ABI_MAJOR 1U
#define HOIST_ABI_MINOR 0U

/* UTF-8, not necessarily ended by a zero. */
typedef struct hoist_text {
  const char* data;
  size_t size;
} hoist_text;

/* Ids are small and dense, so they can index arrays. That of a removed node or pod is used again. */
typedef uint32_t hoist_node_id;
typedef uint32_t hoist_pod_id;
#define HOIST_NONE 0xFFFFFFFFU

/* Nanoseconds since 1970, on the host's clock, which may be virtual. */
typedef int64_t hoist_time;

/* Before it returns HOIST_FAILED, a plugin gives the cause to hoist_host.fail. The pod in question stays pending. */
typedef int32_t hoist_status;
#define HOIST_OK 0
#define HOIST_FAILED 1

#endif
