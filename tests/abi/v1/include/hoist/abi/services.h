/* Host extension: time, waking pods, and input files. For plugins that keep books of their own. */
#ifndef HOIST_ABI_SERVICES_H
#define HOIST_ABI_SERVICES_H

#include <hoist/abi/host.h>

#define HOIST_SERVICES "hoist.services/1"

typedef struct hoist_services {
  uint32_t size;
  /* 1 where pods come and go. 0 in a run that places what it has at one instant: there every delay counts as over,
   * and no reservation is accepted. */
  uint32_t (*time_passes)(const hoist_host* host);
  hoist_time (*now)(const hoist_host* host);
  /* Has a refused pod tried again once the clock reaches `when`; 0 is as soon as may be. */
  void (*wake)(const hoist_host* host, hoist_pod_id pod, hoist_time when);
  /* Has hoist_events.timer called once the clock reaches `when`. */
  void (*set_timer)(const hoist_host* host, hoist_time when);
  /* Only during create. The file that the user gave under this name ("queues" for --queues), or NULL. Sets `path`,
   * which outlives the instance, for messages. */
  const hoist_value* (*input)(const hoist_host* host, hoist_text name, hoist_text* path);
  /* Reads one JSON or YAML document. On failure, sets `error`, which holds until the next call. */
  hoist_status (*parse)(const hoist_host* host, hoist_text document, const hoist_value** result, hoist_text* error);
} hoist_services;

#endif
