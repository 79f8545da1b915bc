/* Host extension: asking "what if" during PostFilter.
 *
 * A trial changes the cluster itself, with tentative events to every plugin, the caller included. So no plugin copies
 * state, and none goes stale. The host undoes whatever is left when the call returns. */
#ifndef HOIST_ABI_TRIAL_H
#define HOIST_ABI_TRIAL_H

#include <hoist/abi/filter.h>
#include <hoist/abi/host.h>

#define HOIST_TRIAL "hoist.trial/1"

typedef struct hoist_trial {
  uint32_t size;
  /* `roll_back` undoes all changes since the `mark` that gave `point`. */
  uint32_t (*mark)(const hoist_host* host);
  void (*roll_back)(const hoist_host* host, uint32_t point);
  void (*remove)(const hoist_host* host, hoist_pod_id pod);
  void (*add)(const hoist_host* host, hoist_pod_id pod, hoist_node_id node);

  /* The rest concern the pod of the attempt. Should another plugin fail in one, the attempt fails as a whole. */

  /* 1 if it passes every Filter on `node`, and every Commit plugin would accept it there. */
  uint32_t (*fits)(const hoist_host* host, hoist_node_id node);
  /* Why it does not. */
  void (*explain)(const hoist_host* host, hoist_node_id node, const hoist_reasons* reasons);
  /* The nodes where eviction may help. Call it before changing anything; it holds until PostFilter returns. */
  const hoist_nodes* (*candidates)(const hoist_host* host);
  /* 0, or a key for remembering trials. While it and hoist_cluster.versions[n] stay the same, so does `fits` on n for
   * any pod of the same priority, whichever of the pods on n are removed. */
  uint64_t (*memo_key)(const hoist_host* host);
  /* 0 if a Commit plugin protects `victim` from eviction on grounds of priority. */
  uint32_t (*may_evict)(const hoist_host* host, hoist_pod_id victim);
  /* Takes away the room that is held for another pod. Only `roll_back` returns it. */
  void (*unreserve)(const hoist_host* host, hoist_pod_id pod);
} hoist_trial;

#endif
