/* How the host finds plugins in a library. */
#ifndef HOIST_ABI_PLUGIN_H
#define HOIST_ABI_PLUGIN_H

#include <hoist/abi/host.h>

/* The plugin keeps state for the whole cluster, such as quotas. All profiles then share one instance, and must give
 * it the same arguments. Without this flag, profiles share an instance only if their arguments happen to be equal. */
#define HOIST_PLUGIN_SHARED 1U

/* Describes one plugin. The struct is static data of the library, and its strings end with a zero byte. */
typedef struct hoist_plugin {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* version;
  const char* description;
  /* Makes an instance, which is `self` in all later calls. The cluster is empty at this point, and events then fill
   * it. The host may replace an instance at any time, so keep no state that events could not rebuild. */
  hoist_status (*create)(const hoist_host* host, void** self);
  /* Frees the instance and its shapes. It must not call the host. */
  void (*destroy)(void* self);
  /* Returns the table for an extension point by its id, "name/revision", or NULL. Called right after `create`. */
  const void* (*extension)(void* self, const char* id);
} hoist_plugin;

/* The first two members keep their place in every major version. */
typedef struct hoist_library {
  uint32_t abi_major;
  uint32_t abi_minor;
  uint32_t plugin_count;
  const hoist_plugin* const* plugins;
} hoist_library;

/* A library exports one symbol: `HOIST_EXPORT const hoist_library hoist_entry = {...};`. */
#define HOIST_ENTRY_SYMBOL "hoist_entry"
#ifdef __cplusplus
#define HOIST_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define HOIST_EXPORT __attribute__((visibility("default")))
#endif

#endif
