/* A scorer in plain C11: prefers the nodes that cost least, by a label. */
#include <hoist/abi.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(literal) ((hoist_text){literal, sizeof(literal) - 1})

typedef struct cheapest {
  const hoist_label* price; /* the host keeps it current */
} cheapest;

/* A node whose label is missing, or is no whole number, gets 0. */
static int32_t cents(const hoist_value* label) {
  if (label == NULL) return HOIST_NO_SCORE;
  char* end = NULL;
  const long number = strtol(label->text, &end, 10);
  return end != label->text && *end == '\0' && number >= 0 && number <= INT32_MAX ? (int32_t)number : HOIST_NO_SCORE;
}

static hoist_status score(void* self, void* shape, const hoist_nodes* nodes, int32_t* scores) {
  (void)shape;
  const hoist_label* price = ((const cheapest*)self)->price;
  for (uint32_t node = nodes->first * 64; node < nodes->end * 64; ++node) {
    if (nodes->words[node / 64] >> node % 64 & 1) scores[node] = cents(price->values[price->domains[node]]);
  }
  return HOIST_OK;
}

static hoist_status create(const hoist_host* host, void** self) {
  cheapest* made = malloc(sizeof *made);
  if (made == NULL) {
    host->fail(host, TEXT("out of memory"));
    return HOIST_FAILED;
  }
  made->price = host->label(host, host->string(host, TEXT("example.com/cents-per-hour")));
  *self = made;
  return HOIST_OK;
}

static const void* extension(void* self, const char* id) {
  (void)self;
  /* The host caches the prices, and scales them so that the cheapest feasible node gets 100. */
  static const hoist_score table = {
      .size = sizeof table, .depends = HOIST_DEPENDS_ON_NODE, .scale = HOIST_SCALE_MIRRORED, .score = score};
  return strcmp(id, HOIST_SCORE) == 0 ? &table : NULL;
}

static const hoist_plugin plugin = {.size = sizeof plugin,
                                    .name = "Cheapest",
                                    .version = "1.0",
                                    .description = "Prefers the nodes that cost least.",
                                    .create = create,
                                    .destroy = free,
                                    .extension = extension};
static const hoist_plugin* const plugins[] = {&plugin};

HOIST_EXPORT const hoist_library hoist_entry = {HOIST_ABI_MAJOR, HOIST_ABI_MINOR, 1, plugins};
