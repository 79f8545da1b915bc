#define COUNT(change) ((change)&HOIST_EVENT_ADDED ? 1 : 0)
#include "skeleton.h"

static bool passes(const books* self, hoist_node_id node) { return (self->pods + node) % 7 != 0; }
