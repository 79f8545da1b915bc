/* Host extension: lets a PostFilter plugin ask "would the pod fit if these pods were gone?"
 *
 * A trial changes the worker's cluster itself, and sends tentative events to every plugin, the caller included. So
 * no plugin has to copy its state, and no copy can go stale. When `post_filter` returns, the host undoes whatever
 * changes remain. */
#ifndef HOIST_ABI_TRIAL_H
#define HOIST_ABI_TRIAL_H

#include <hoist/abi/filter.h>
#include <hoist/abi/host.h>

#define HOIST_TRIAL "hoist.trial/1"

/* Since 1.1. What the host can tell of `fits` without a trial, from the promises in bounds.h. Each statement about a
 * node holds whichever of that node's pods below some priority are removed. */
typedef struct hoist_outlook {
  uint32_t size;
  hoist_nodes refused; /* the pod does not fit */
  hoist_nodes decided; /* the pod does not fit now, and fits exactly when the node has the `needs` free */
  hoist_nodes steady;  /* `explain_others` gives the same reasons, and no pod is nominated to the node */
} hoist_outlook;

typedef struct hoist_trial {
  uint32_t size;
  /* `mark` returns a point in the trial, and `roll_back` undoes every change that was made since that point. */
  uint32_t (*mark)(const hoist_host* host);
  void (*roll_back)(const hoist_host* host, uint32_t point);
  void (*remove)(const hoist_host* host, hoist_pod_id pod);
  void (*add)(const hoist_host* host, hoist_pod_id pod, hoist_node_id node);

  /* The remaining functions are about the pod of the attempt: the pod that `post_filter` was called for. If another
   * plugin fails inside one of them, the whole attempt fails. */

  /* Returns 1 if the pod passes every Filter on `node`, and every Commit plugin would accept it there. */
  uint32_t (*fits)(const hoist_host* host, hoist_node_id node);
  /* Gives the reasons why the pod does not fit on `node`. */
  void (*explain)(const hoist_host* host, hoist_node_id node, const hoist_reasons* reasons);
  /* Returns the nodes where eviction may help. Call it before the trial changes anything. The set is valid until
   * `post_filter` returns. */
  const hoist_nodes* (*candidates)(const hoist_host* host);
  /* Returns a key under which the results of trials may be cached, or 0 if they may not be.
   *
   * Suppose that a later attempt, for any pod of the same priority, has the same key, and that
   * hoist_cluster.versions[n] has not changed. Then `fits` on node n gives the same answer as before, for any choice
   * of pods removed from n. So the second replica of a Deployment can reuse the victims that were found for the
   * first, on every node that has not changed since. */
  uint64_t (*memo_key)(const hoist_host* host);
  /* Returns 0 if a Commit plugin protects `victim` from preemption by priority: see hoist_commit.protects. The
   * victim may still be one that cannot go without the rest of its job: see job.h. A library that was built for ABI 1.0
   * gets 0 for every member of a job of several pods. */
  uint32_t (*may_evict)(const hoist_host* host, hoist_pod_id victim);
  /* Tentatively clears another pod's nomination. Only `roll_back` restores it. */
  void (*unreserve)(const hoist_host* host, hoist_pod_id pod);

  /* Since 1.1. These let a search rule nodes in or out by arithmetic. Call them while the trial has changed nothing.
   * What they return is valid until `post_filter` returns. Under `--no-cache`, and once the trial has any change, they
   * know nothing: there are no needs, the key is 0, and the sets are empty. */

  /* Returns amounts that a node must have free for the pod to fit. They may be fewer than the pod's requests, because
   * a profile need not check every resource. */
  const hoist_demand* (*needs)(const hoist_host* host, uint32_t* count);
  /* `may_evict` gives the same answers in all attempts with the same key and priority. So does hoist_host.job for a pod
   * that is in no job. */
  uint64_t (*protection_key)(const hoist_host* host);
  void (*outlook)(const hoist_host* host, int32_t priority, hoist_outlook* outlook);
  /* Like `explain` for many nodes at once, but only with the Filters whose rules are not among the `needs`. */
  void (*explain_others)(const hoist_host* host, const hoist_nodes* nodes, const hoist_reasons* reasons);
} hoist_trial;

#endif
