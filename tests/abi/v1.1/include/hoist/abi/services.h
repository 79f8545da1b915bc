/* Host extension: the clock, retrying pods, input files and parsing. For plugins that keep state of their own. */
#ifndef HOIST_ABI_SERVICES_H
#define HOIST_ABI_SERVICES_H

#include <hoist/abi/host.h>

#define HOIST_SERVICES "hoist.services/1"

/* Since 1.1. The values of hoist_services.role. */
#define HOIST_ROLE_OFFLINE 0U
#define HOIST_ROLE_STANDBY 1U /* on a live cluster, and not scheduling yet */
#define HOIST_ROLE_LEADER 2U

/* Since 1.1. The kind under which each of a profile's `sources` arrives, as an object with the source's name. Its field
 * `data` has a JSON document, or that of a .yaml file, and `text` has any other content. While a source cannot be
 * read, `error` says why, and the other fields stay as they were. */
#define HOIST_SOURCE_API_VERSION "hoist.dev/v1"
#define HOIST_SOURCE_KIND "Source"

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
  /* Only during `create`. Returns the parsed file that the user gave under this name (--input NAME=FILE, or
   * "queues" for --queues), or NULL. Sets `path` to the file's path, for messages. The path outlives the instance. */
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

  /* Like `parse`, but the result is freed by this instance's next call of the function, and is not interned with other
   * values. Use it for data that keeps changing, since whatever `parse` returns is kept for as long as the instance. */
  hoist_status (*parse_briefly)(const hoist_host* host, hoist_text document, const hoist_value** result,
                                hoist_text* error);
  /* hoist_host.invalidate, without waking any pod. */
  void (*drop_cached)(const hoist_host* host, const void* shape, hoist_node_id node);
  /* Retries the pending pods of `shape` that this plugin may have refused. NULL means every shape. */
  void (*wake_refused)(const hoist_host* host, const void* shape);
  /* Asks for one call of hoist_events.callback. This is the only function of the host that a plugin's own threads may
   * call, at any time until `destroy` returns. Requests that come before the call are answered together. */
  void (*request_callback)(const hoist_host* host);
  uint32_t (*role)(const hoist_host* host);
  /* Returns 1 while the events only tell a new instance what the cluster has already. */
  uint32_t (*replaying)(const hoist_host* host);
  /* Returns 1 if the plugin may do things that have effects outside the process: on a live cluster, and offline if the
   * user has allowed that. */
  uint32_t (*may_call_out)(const hoist_host* host);
  /* Returns a pod's metadata.uid, valid until this instance's next call of the function. It is empty offline. */
  hoist_text (*pod_uid)(const hoist_host* host, hoist_pod_id pod);
} hoist_services;

#endif
