#pragma once

#include <span>
#include <vector>

#include "engine/cycle/plugin_runner.hpp"

/// What the plugins' promises in abi/bounds.h say of an attempt, so that a search need not try every node.
namespace hoist::engine {

/// See hoist_outlook.
struct Outlook {
  NodeSet refused;
  NodeSet decided;
  NodeSet steady;
};

/// `is_fresh` says that no pod has been placed since the attempt's PreFilter ran, so that idle plugins are still idle.
void find_outlook(PluginRunner& runner, const Attempt& attempt, int32_t priority, bool is_fresh, Outlook& outlook);

/// The needs of a Filter that refuses every node by arithmetic alone. Empty if there is no such Filter.
std::span<const hoist_demand> needs_that_no_node_meets(PluginRunner& runner, const Attempt& attempt);

}  // namespace hoist::engine
