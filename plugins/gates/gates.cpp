#include "dynamic_resources.hpp"
#include "pod_group_gate.hpp"
#include "scheduling_gates.hpp"

HOIST_PLUGINS(hoist::gates::SchedulingGates, hoist::gates::PodGroupGate, hoist::gates::DynamicResources)
