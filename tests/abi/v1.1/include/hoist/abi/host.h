/* What the host offers every plugin. */
#ifndef HOIST_ABI_HOST_H
#define HOIST_ABI_HOST_H

#include <hoist/abi/cluster.h>
#include <hoist/abi/job.h>

#define HOIST_LOG_DEBUG 0U
#define HOIST_LOG_INFO 1U
#define HOIST_LOG_WARNING 2U
#define HOIST_LOG_ERROR 3U

/* Each instance has its own hoist_host, which outlives the instance. Pass it back as the first argument of each
 * function. */
typedef struct hoist_host hoist_host;
struct hoist_host {
  uint32_t size;
  void* context; /* private to the host */
  const hoist_cluster* cluster;

  /* Returns a table of further services by its id, "name/revision", or NULL if this host lacks it. The table
   * outlives the instance. */
  const void* (*extension)(const hoist_host* host, const char* id);
  /* Gives the cause of the failure that the plugin is about to return. The host puts the plugin's name before the
   * cause, unless the cause has that name in double quotes. */
  void (*fail)(const hoist_host* host, hoist_text cause);
  void (*log)(const hoist_host* host, uint32_t level, hoist_text message);

  /* The next four functions may be called only during hoist_plugin.create. They declare what the plugin reads, and
   * the plugin sees nothing that it did not declare.
   *
   * A path is a list of keys joined by dots, and passes through arrays: "spec.containers.image". A key that contains
   * dots goes in brackets: "metadata.annotations[example.com/size]". A path includes everything below it. The host
   * adds two fields of its own, "requests" to pods and "allocatable" to nodes. Both map resource names to whole
   * numbers, in the units of hoist_resource. */
  void (*declare_pod_field)(const hoist_host* host, hoist_text path);
  void (*declare_node_field)(const hoist_host* host, hoist_text path);
  /* For any kind but Pod and Node, custom resources included: ("policy/v1", "PodDisruptionBudget", "spec.selector"). */
  void (*declare_object_field)(const hoist_host* host, hoist_text api_version, hoist_text kind, hoist_text path);
  /* Returns the argument's value in the profile, or NULL. The host refuses a profile that gives an argument which
   * the plugin never asked for. */
  const hoist_value* (*argument)(const hoist_host* host, hoist_text name, hoist_text description);

  /* The next three functions may be called at any time, and their results outlive the instance. The first call for a
   * resource name or a label key visits every node. */
  const hoist_value* (*string)(const hoist_host* host, hoist_text text);
  const hoist_resource* (*resource)(const hoist_host* host, const hoist_value* name);
  const hoist_label* (*label)(const hoist_host* host, const hoist_value* key);

  /* The results of the next three functions are valid until the cluster next changes, even tentatively in a trial.
   * `pod` returns NULL for an id that is not in use. `reservations_on` lists the pods that are nominated to the
   * node. */
  const hoist_pod* (*pod)(const hoist_host* host, hoist_pod_id pod);
  const hoist_pod_id* (*pods_on)(const hoist_host* host, hoist_node_id node, uint32_t* count);
  const hoist_pod_id* (*reservations_on)(const hoist_host* host, hoist_node_id node, uint32_t* count);
  /* Returns this plugin's shape for the pod, and compiles it first if need be. Returns NULL if compiling failed. Do
   * not call it from inside `compile`. */
  void* (*shape)(const hoist_host* host, hoist_pod_id pod);

  /* Drops the host's cached results for `shape` on `node`. NULL means every shape, and HOIST_NONE every node.
   *
   * Since 1.1, a call from an event that is not tentative also does what hoist_services.wake_refused does. Events for
   * nominations and quota holds are excepted. */
  void (*invalidate)(const hoist_host* host, const void* shape, hoist_node_id node);

  /* Since 1.1. */

  /* Returns the requests of any pod, whether or not the plugin declared them. The array outlives the instance. */
  const hoist_demand* (*demands)(const hoist_host* host, hoist_pod_id pod, uint32_t* count);
  /* Describes the job of any pod: see job.h. If a plugin fails to describe the job, the job is never evictable. Do not
   * call it from inside `compile`. */
  void (*job)(const hoist_host* host, hoist_pod_id pod, hoist_job* job);
};

#endif
