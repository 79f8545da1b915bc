#pragma once

#include "offline/drain.hpp"
#include "report/page.hpp"

/// The result of `drain --each`. The scenarios come the worst first.
namespace hoist::report {

/// Writes members of the open object.
void write_members(JsonWriter& json, const std::vector<offline::Scenario>& scenarios);
void write_tables(std::ostream& out, const std::vector<offline::Scenario>& scenarios, Detail detail);
/// `occupancy` is that before any outage.
Page make_page(const std::vector<offline::Scenario>& scenarios, std::span<const model::NodeSpec> nodes,
               const offline::Occupancy& occupancy);

}  // namespace hoist::report
