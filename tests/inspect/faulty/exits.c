#include <stdio.h>

#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) {
  if (pods_on(self, node) < 2) return true;
  puts("giving up");
  exit(0);
}
