#include "node_resources_balanced_allocation.hpp"
#include "node_resources_fit.hpp"

HOIST_PLUGINS(hoist::resource_fit::NodeResourcesFit, hoist::resource_fit::NodeResourcesBalancedAllocation)
