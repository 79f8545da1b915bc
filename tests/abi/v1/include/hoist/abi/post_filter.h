/* Extension point: what to do for a pod that no node can take. Plugins are asked in turn until one proposes. */
#ifndef HOIST_ABI_POST_FILTER_H
#define HOIST_ABI_POST_FILTER_H

#include <hoist/abi/commit.h>

#define HOIST_POST_FILTER "hoist.post_filter/1"

/* Starts as zeros, but for the first two. What it points to must hold until the next call to the instance. */
typedef struct hoist_post_filter_result {
  uint32_t size;
  uint32_t wants_note; /* 1 if a person will read the outcome */
  uint32_t step_count;
  /* The proposal. If it places or reserves the pod, the host adds the release of its own reservation. If no plugin
   * proposes anything, that ends too: to keep it, reserve the same node again. A proposal that
   * reserves anew for a pod that PreFilter refused is dropped. */
  const hoist_step* steps;
  hoist_text note; /* why there is none; it ends the pod's message */
} hoist_post_filter_result;

typedef struct hoist_post_filter {
  uint32_t size;
  /* May run trials: see trial.h. A proposal is not always used, so change no books here. */
  hoist_status (*post_filter)(void* self, const hoist_pod* pod, void* shape, hoist_post_filter_result* result);
} hoist_post_filter;

#endif
