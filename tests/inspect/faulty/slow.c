#include <time.h>

#include "skeleton.h"

static int64_t now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool passes(const books* self, hoist_node_id node) {
  for (const int64_t until = now() + 1500; now() < until;) {
  }
  return pods_on(self, node) % 2 == 0;
}
