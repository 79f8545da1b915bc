#pragma once

#include "offline/capacity.hpp"
#include "report/page.hpp"

namespace hoist::report {

/// Writes members of the open object.
void write_members(JsonWriter& json, std::span<const offline::Capacity> capacities);
void write_tables(std::ostream& out, std::span<const offline::Capacity> capacities);
/// `filled` has the nodes as each of `capacities` left them.
Page make_page(std::span<const offline::Capacity> capacities, std::span<const model::NodeSpec> nodes,
               std::span<const offline::Occupancy> filled);

}  // namespace hoist::report
