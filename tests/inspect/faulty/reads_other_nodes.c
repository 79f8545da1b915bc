#define DEPENDS HOIST_DEPENDS_ON_NODE_AND_PODS
#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) { return (self->pods + node) % 7 != 0; }
