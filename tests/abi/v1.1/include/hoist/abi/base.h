/* The types and rules that every other header of the plugin ABI builds on. docs/glossary.md sets the ABI's names
 * beside Kubernetes' words. The main difference: where a name says "reserve" or "reservation", read "nominate" or
 * "nomination", which is holding a node for a pod that is still pending.
 *
 * A library built against version 1.N works in every host of 1.N or later. These rules hold for the whole ABI:
 *  - A struct that starts with `size` may grow at its end. The writer sets `size` to sizeof the struct, and the
 *    reader treats members past that size as zero. The layout of every other struct is fixed. A `padding` member is
 *    0.
 *  - Each extension point is a table of functions with an id, "name/revision". In every function, `self` is the
 *    plugin's instance, and `shape` is what that instance compiled from the pod in question: see shapes.h.
 *  - The host calls an instance from one thread at a time, but not always from the same thread. The instance may
 *    call the host only from inside such a call, but see hoist_services.request_callback. With several workers,
 *    each worker has its own instance.
 *  - A pointer argument is valid only until the call returns, unless its comment says otherwise.
 *  - No exception or longjmp may cross the ABI, in either direction. */
#ifndef HOIST_ABI_BASE_H
#define HOIST_ABI_BASE_H

#include <stddef.h>
#include <stdint.h>

#define HOIST_ABI_MAJOR 1U
#define HOIST_ABI_MINOR 1U

/* UTF-8 text, which need not end with a zero byte. */
typedef struct hoist_text {
  const char* data;
  size_t size;
} hoist_text;

/* Ids are small and dense, so they can index arrays. The id of a removed node or pod is given to a later one. */
typedef uint32_t hoist_node_id;
typedef uint32_t hoist_pod_id;
#define HOIST_NONE 0xFFFFFFFFU

/* Nanoseconds since 1970, on the host's clock, which may be virtual. */
typedef int64_t hoist_time;

/* Before a plugin returns HOIST_FAILED, it passes the cause to hoist_host.fail. The pod in question stays pending. */
typedef int32_t hoist_status;
#define HOIST_OK 0
#define HOIST_FAILED 1

#endif
