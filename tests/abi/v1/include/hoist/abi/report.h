/* Extension point: a plugin's books, for tables, pages and metrics. */
#ifndef HOIST_ABI_REPORT_H
#define HOIST_ABI_REPORT_H

#include <hoist/abi/cluster.h>

#define HOIST_REPORT "hoist.report/1"

/* One figure: of the `subject` "queue" with the `name` "root.ml", the `quantity` "used" of "cpu" is 4000. */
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
  void (*add)(void* context, const hoist_measure* measure); /* copies it */
} hoist_measures;

/* Called between attempts. Either member may be NULL. */
typedef struct hoist_report {
  uint32_t size;
  hoist_status (*measure)(void* self, const hoist_measures* measures);
  /* Sets the `name` that the pod counts toward, if any. It must hold until the next call to the instance. */
  hoist_status (*account)(void* self, const hoist_pod* pod, void* shape, hoist_text* name);
} hoist_report;

#endif
