/* A plugin that counts pods, and filters by the `passes` of the file that includes it. That file may first define
 * DEPENDS, ABI_MAJOR and COUNT, which says how much a pod's event adds to the count. */
#ifndef FAULTY_SKELETON_H
#define FAULTY_SKELETON_H

#include <hoist/abi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifndef DEPENDS
#define DEPENDS HOIST_DEPENDS_ON_ANYTHING
#endif
#ifndef ABI_MAJOR
#define ABI_MAJOR HOIST_ABI_MAJOR
#endif
#ifndef COUNT
#define COUNT(change) ((change)&HOIST_EVENT_ADDED ? 1 : -1)
#endif

typedef struct books {
  const hoist_host* host;
  int pods;
} books;

static bool passes(const books* self, hoist_node_id node);

static inline uint32_t pods_on(const books* self, hoist_node_id node) {
  uint32_t count = 0;
  self->host->pods_on(self->host, node, &count);
  return count;
}

static hoist_status filter(void* self, void* shape, hoist_nodes* nodes) {
  (void)shape;
  for (uint32_t node = nodes->first * 64; node < nodes->end * 64; ++node) {
    const uint64_t bit = UINT64_C(1) << node % 64;
    if (nodes->words[node / 64] & bit && !passes(self, node)) nodes->words[node / 64] &= ~bit;
  }
  return HOIST_OK;
}

static hoist_status on_pod(void* self, const hoist_pod* pod, void* shape, hoist_node_id node, uint32_t change) {
  (void)pod, (void)shape, (void)node, (void)change;
  ((books*)self)->pods += COUNT(change);
  return HOIST_OK;
}

static hoist_status create(const hoist_host* host, void** self) {
  if (host->argument(host, (hoist_text){"sulk", 4}, (hoist_text){"Refuses to start.", 17}) != NULL) {
    host->fail(host, (hoist_text){"not today", 9});
    return HOIST_FAILED;
  }
  books* made = malloc(sizeof *made);
  if (made == NULL) return HOIST_FAILED;
  *made = (books){host, 0};
  *self = made;
  return HOIST_OK;
}

static const void* extension(void* self, const char* id) {
  (void)self;
  static const hoist_filter filter_table = {.size = sizeof filter_table, .depends = DEPENDS, .filter = filter};
  static const hoist_events events_table = {.size = sizeof events_table, .pod = on_pod};
  if (strcmp(id, HOIST_EVENTS) == 0) return &events_table;
  return strcmp(id, HOIST_FILTER) == 0 ? &filter_table : NULL;
}

static const hoist_plugin plugin = {sizeof plugin, 0, "Subject", "1.2", "Counts pods.", create, free, extension};
static const hoist_plugin* const plugins[] = {&plugin};
HOIST_EXPORT const hoist_library hoist_entry = {ABI_MAJOR, HOIST_ABI_MINOR, 1, plugins};

#endif
