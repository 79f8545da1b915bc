/* Extension point, since 1.1: has the last word on a pod's feasible nodes. It stands where kube-scheduler calls its
 * extenders.
 *
 * Unlike a Filter, the plugin sees the pod itself and all of its feasible nodes at once. The host calls it only in a
 * real attempt, and never in a trial or for an explanation, so the call may have side effects. The price is that
 * nothing is cached, and that the committer refuses to place a member of a batch for which the plugin would run. */
#ifndef HOIST_ABI_CHOICE_H
#define HOIST_ABI_CHOICE_H

#include <hoist/abi/filter.h>

#define HOIST_CHOICE "hoist.choice/1"

/* A flag of `skips`: see shapes.h. */
#define HOIST_SKIP_CHOICE 64U

/* Belongs to the host, and is valid until `choose` returns. */
typedef struct hoist_shortlist {
  uint32_t size;
  uint32_t padding;
  void* context;
  /* The nodes that passed every Filter; never empty. The plugin removes nodes, and the best of the rest wins. If the
   * pod fits on its nominated node, that node is offered alone first. */
  hoist_nodes* nodes;
  /* Takes the reasons why nodes were removed, for the pod's message and for preemption. */
  const hoist_reasons* reasons;
  /* Sets totals[n] to the weighted sum of the profile's scores, for each node n that is still in `nodes`. `totals` is a
   * column. */
  void (*scores)(void* context, int32_t* totals);
  /* Ends the attempt without a result, because the plugin awaits an answer. The pod is not reported as unschedulable,
   * and sleeps until the plugin wakes it. Copies `reason`. */
  void (*postpone)(void* context, hoist_text reason);
} hoist_shortlist;

typedef struct hoist_choice {
  uint32_t size;
  hoist_status (*choose)(void* self, const hoist_pod* pod, void* shape, const hoist_shortlist* shortlist);
} hoist_choice;

#endif
