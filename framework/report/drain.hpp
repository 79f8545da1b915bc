#pragma once

#include "offline/drain.hpp"
#include "report/page.hpp"

/// `result` is that of scheduling the displaced pods.
namespace hoist::report {

/// Writes members of the open object, beside those of the result.
void write_members(JsonWriter& json, const offline::Drain& drain);
void write_tables(std::ostream& out, const offline::Drain& drain, const offline::ScheduleResult& result, Detail detail);
/// `nodes` has the drained ones too.
Page make_page(const offline::Drain& drain, const offline::ScheduleResult& result,
               std::span<const model::NodeSpec> nodes, const offline::Occupancy& occupancy);

}  // namespace hoist::report
