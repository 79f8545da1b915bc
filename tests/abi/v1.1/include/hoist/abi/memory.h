/* Extension point, since 1.1: carries over to a new instance what events cannot rebuild, such as when a hold began.
 *
 * A long-running host replaces its instances when it reloads a library or a profile, and when it compacts its memory.
 * It calls `save` on the old instance, fills the new instance through events, and then calls `restore` on the new
 * instance for each note. A note belongs to a pod, and is dropped if that pod is gone. Notes do not outlast the
 * process, and the new instance may be of another version of the plugin. */
#ifndef HOIST_ABI_MEMORY_H
#define HOIST_ABI_MEMORY_H

#include <hoist/abi/cluster.h>

#define HOIST_MEMORY "hoist.memory/1"

typedef struct hoist_notes {
  uint32_t size;
  void* context;
  /* Copies its arguments. `content` may be any bytes. */
  void (*add)(void* context, hoist_pod_id pod, hoist_text key, hoist_text content);
} hoist_notes;

typedef struct hoist_memory {
  uint32_t size;
  hoist_status (*save)(void* self, const hoist_notes* notes);
  hoist_status (*restore)(void* self, const hoist_pod* pod, void* shape, hoist_text key, hoist_text content);
} hoist_memory;

#endif
