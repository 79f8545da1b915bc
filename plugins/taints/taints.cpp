#include "node_unschedulable.hpp"
#include "taint_toleration.hpp"

HOIST_PLUGINS(hoist::taints::NodeUnschedulable, hoist::taints::TaintToleration)
