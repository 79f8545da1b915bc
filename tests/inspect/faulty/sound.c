/* No fault: each of the others differs from this in one way. */
#define DEPENDS HOIST_DEPENDS_ON_NODE_AND_PODS
#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) { return pods_on(self, node) % 2 == 0; }
