#pragma once

#include <iosfwd>

#include "offline/plan/plan.hpp"
#include "report/page.hpp"

namespace hoist::report {

void write_members(JsonWriter& json, const offline::planning::Plan& plan);
void write_tables(std::ostream& out, const offline::planning::Plan& plan, Detail detail);
/// Both occupancies follow the order of `plan.nodes`.
Page make_page(const offline::planning::Plan& plan, const offline::Occupancy& before, const offline::Occupancy& after);

}  // namespace hoist::report
