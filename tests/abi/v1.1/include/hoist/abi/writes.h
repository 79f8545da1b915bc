/* Host extension, since ABI 1.1: writing to the Kubernetes API at any time. Only the host of a live cluster has it, and
 * only the leader sends anything. For a write that a binding depends on, see hoist_binding.write instead. */
#ifndef HOIST_ABI_WRITES_H
#define HOIST_ABI_WRITES_H

#include <hoist/abi/commit.h>
#include <hoist/abi/host.h>

#define HOIST_WRITES "hoist.writes/1"

/* Each function copies its arguments. */
typedef struct hoist_writes {
  uint32_t size;
  /* Asks for one write. Writes are sent in order, and again while the server does not answer. One that the server
   * refuses is logged and dropped. A standby drops them all. */
  void (*send)(const hoist_host* host, const hoist_write* write);
  /* Asks for a patch that states how an object should be, such as a custom resource's status.
   *
   * The host tries again until the server accepts the patch or the object is gone. A later call for the same object and
   * subresource replaces this one, and an empty `body` withdraws it. A standby keeps these patches for the day that it
   * leads, so withdraw a patch once the object no longer needs it. */
  void (*keep)(const hoist_host* host, const hoist_write* write);
  /* Records an event about `object`. `reason` is one word, such as "Approved". A standby drops the event. */
  void (*event)(const hoist_host* host, const hoist_reference* object, hoist_text reason, hoist_text note,
                uint32_t is_warning);
} hoist_writes;

#endif
