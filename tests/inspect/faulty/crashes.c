#include <signal.h>

#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) { return pods_on(self, node) < 2 || raise(SIGSEGV); }
