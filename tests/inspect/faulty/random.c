#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) { return (pods_on(self, node) + rand()) % 2 == 0; }
