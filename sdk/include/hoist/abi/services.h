/* Host extension: the clock, retrying pods, input files and parsing. For plugins that keep state of their own. */
#ifndef HOIST_ABI_SERVICES_H
#define HOIST_ABI_SERVICES_H

#include <hoist/abi/host.h>

#define HOIST_SERVICES "hoist.services/1"

typedef struct hoist_services {
  uint32_t size;
  /* Returns 1 where pods come and go, as in `hoist serve` and `hoist replay`. Returns 0 in a run that places all its
   * pods at one instant, as `hoist schedule` does. There, every delay counts as over, and no nomination is accepted. */
  uint32_t (*time_passes)(const hoist_host* host);
  hoist_time (*now)(const hoist_host* host);
  /* Retries a refused pod once the clock reaches `when`. 0 means as soon as possible. */
  void (*wake)(const hoist_host* host, hoist_pod_id pod, hoist_time when);
  /* Asks for a call to hoist_events.timer once the clock reaches `when`. */
  void (*set_timer)(const hoist_host* host, hoist_time when);
  /* Only during `create`. Returns the parsed file that the user gave under this name ("queues" for --queues), or
   * NULL. Sets `path` to the file's path, for messages. The path outlives the instance. */
  const hoist_value* (*input)(const hoist_host* host, hoist_text name, hoist_text* path);
  /* Parses one JSON or YAML document. On failure it sets `error`, which is valid until the next call. */
  hoist_status (*parse)(const hoist_host* host, hoist_text document, const hoist_value** result, hoist_text* error);

  /* Since 1.1. */

  /* Like `parse`, but every scalar other than null is a string, spelt as in the document. `parse` follows kubectl, for
   * which the unquoted YAML `007` is the number 7 and `no` is false. Use this function where they may be names. */
  hoist_status (*parse_as_written)(const hoist_host* host, hoist_text document, const hoist_value** result,
                                   hoist_text* error);
  /* Like `input`, but returns the file's text as a string value, to pass to `parse_as_written`. */
  const hoist_value* (*input_text)(const hoist_host* host, hoist_text name, hoist_text* path);
  /* Only during create. Narrows a declared kind to the objects of this name, in any namespace. Call it once for each
   * name. On a live cluster the host then needs no right to read the other objects of that kind. */
  void (*watch_by_name)(const hoist_host* host, hoist_text api_version, hoist_text kind, hoist_text name);
} hoist_services;

#endif
