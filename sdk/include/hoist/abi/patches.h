/* Host extension, since ABI 1.1: writing to objects in the Kubernetes API, such as a custom resource's status. Only
 * the host of a live cluster has it. For a write that a binding depends on, see hoist_binding instead. */
#ifndef HOIST_ABI_PATCHES_H
#define HOIST_ABI_PATCHES_H

#include <hoist/abi/commit.h>
#include <hoist/abi/host.h>

#define HOIST_PATCHES "hoist.patches/1"

typedef struct hoist_patches {
  uint32_t size;
  /* Asks for a JSON merge patch to `object`, or to its `subresource` if that is not empty. Copies its arguments.
   *
   * The host sends the patch while it is the leader, and tries again until the server accepts the patch or the object
   * is gone. A later request for the same object and subresource replaces this one, and an empty `patch` withdraws it.
   * A standby keeps its requests for the day that it leads, so withdraw a patch once the object no longer needs it. */
  void (*request)(const hoist_host* host, const hoist_reference* object, hoist_text subresource, hoist_text patch);
} hoist_patches;

#endif
