#include "skeleton.h"

bool is_even(uint32_t number) { return number % 2 == 0; }

static bool passes(const books* self, hoist_node_id node) { return is_even(pods_on(self, node)); }
