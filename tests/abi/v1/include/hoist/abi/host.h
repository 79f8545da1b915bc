/* What the host offers every plugin. */
#ifndef HOIST_ABI_HOST_H
#define HOIST_ABI_HOST_H

#include <hoist/abi/cluster.h>

#define HOIST_LOG_DEBUG 0U
#define HOIST_LOG_INFO 1U
#define HOIST_LOG_WARNING 2U
#define HOIST_LOG_ERROR 3U

/* One for each instance, which it outlives. Pass it back as the first argument. */
typedef struct hoist_host hoist_host;
struct hoist_host {
  uint32_t size;
  void* context; /* the host's own */
  const hoist_cluster* cluster;

  /* A table of further services by `name/revision`, or NULL if this host lacks it. It outlives the instance. */
  const void* (*extension)(const hoist_host* host, const char* id);
  /* Gives the cause of the failure that the plugin is about to return. */
  void (*fail)(const hoist_host* host, hoist_text cause);
  void (*log)(const hoist_host* host, uint32_t level, hoist_text message);

  /* Only during hoist_plugin.create: these four declare what the plugin reads, and it sees nothing else.
   *
   * A path is keys joined by dots, and passes through arrays: "spec.containers.image". A key with dots goes in
   * brackets: "metadata.annotations[example.com/size]". All that lies below the path is included. Pods also have
   * "requests", and nodes "allocatable": whole numbers by resource name, in the units of hoist_resource. */
  void (*declare_pod_field)(const hoist_host* host, hoist_text path);
  void (*declare_node_field)(const hoist_host* host, hoist_text path);
  /* For any other kind, custom resources included: ("policy/v1", "PodDisruptionBudget", "spec.selector"). */
  void (*declare_object_field)(const hoist_host* host, hoist_text api_version, hoist_text kind, hoist_text path);
  /* Its value in the profile, or NULL. The host refuses a profile with an argument that was not asked for. */
  const hoist_value* (*argument)(const hoist_host* host, hoist_text name, hoist_text description);

  /* At any time. The results outlive the instance. The first call for a name or key visits every node. */
  const hoist_value* (*string)(const hoist_host* host, hoist_text text);
  const hoist_resource* (*resource)(const hoist_host* host, const hoist_value* name);
  const hoist_label* (*label)(const hoist_host* host, const hoist_value* key);

  /* The results hold until the cluster next changes, in a trial too. NULL for an id that is not in use. */
  const hoist_pod* (*pod)(const hoist_host* host, hoist_pod_id pod);
  const hoist_pod_id* (*pods_on)(const hoist_host* host, hoist_node_id node, uint32_t* count);
  const hoist_pod_id* (*reservations_on)(const hoist_host* host, hoist_node_id node, uint32_t* count);
  /* This plugin's shape for the pod, compiled if need be. NULL if that failed. Not from inside `compile`. */
  void* (*shape)(const hoist_host* host, hoist_pod_id pod);

  /* Says that cached results no longer hold for `shape` on `node`. NULL is every shape, HOIST_NONE every node. */
  void (*invalidate)(const hoist_host* host, const void* shape, hoist_node_id node);
};

#endif
