#include "dynamic_resources.hpp"
#include "scheduling_gates.hpp"

HOIST_PLUGINS(hoist::gates::SchedulingGates, hoist::gates::DynamicResources)
