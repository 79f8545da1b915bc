/* Extension point: figures from a plugin's own state, such as quota usage, for tables, pages and metrics. */
#ifndef HOIST_ABI_REPORT_H
#define HOIST_ABI_REPORT_H

#include <hoist/abi/cluster.h>

#define HOIST_REPORT "hoist.report/1"

/* One figure. That the queue root.ml uses 4 cpus is {"queue", "root.ml", "used", "cpu", 4000}. */
typedef struct hoist_measure {
  hoist_text subject;
  hoist_text name; /* dots make a hierarchy */
  hoist_text quantity;
  hoist_text resource;
  int64_t amount; /* in the units of hoist_resource */
} hoist_measure;

typedef struct hoist_measures {
  uint32_t size;
  void* context;
  void (*add)(void* context, const hoist_measure* measure); /* copies the measure */
} hoist_measures;

/* Since 1.1. Collects what a pod gets on a node besides the node itself, such as devices, as rows of named lists. */
typedef struct hoist_details {
  uint32_t size;
  void* context;
  /* `cells` has `count` keys, each followed by its value. The function copies its arguments. */
  void (*add)(void* context, hoist_text list, const hoist_text* cells, uint32_t count);
} hoist_details;

/* Called between attempts. Any member may be NULL. */
typedef struct hoist_report {
  uint32_t size;
  hoist_status (*measure)(void* self, const hoist_measures* measures);
  /* Sets `name` to the hoist_measure.name that the pod counts toward, such as its queue, if there is one. The text
   * must stay valid until the next call to the instance. */
  hoist_status (*account)(void* self, const hoist_pod* pod, void* shape, hoist_text* name);
  /* Since 1.1. Called on a live cluster for a pod that stays pending. Set `answer`, which starts as 1, to 0 if an
   * autoscaler should not add a node for the pod, because the pod's quota would not let it use the node. */
  hoist_status (*may_ask_for_nodes)(void* self, const hoist_pod* pod, void* shape, uint32_t* answer);
  /* Since 1.1. Says what a pending pod would get on `node`, for the output of a command. Called just before
   * hoist_commit.apply, and for the best node of an explanation, so it must change nothing. */
  hoist_status (*details)(void* self, const hoist_pod* pod, void* shape, hoist_node_id node,
                          const hoist_details* details);
} hoist_report;

#endif
