#include "balanced.hpp"
#include "fit.hpp"

HOIST_PLUGINS(hoist::resource_fit::NodeResourcesFit, hoist::resource_fit::NodeResourcesBalancedAllocation)
