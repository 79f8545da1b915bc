#pragma once

#include <vector>

#include "engine/outcome.hpp"
#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// Appends what the plugin says that a pending pod would get on the node. A failure of the plugin is logged.
void add_details(View& view, Instance& instance, PodId pod, NodeId node, std::vector<Detail>& details);

}  // namespace hoist::engine
