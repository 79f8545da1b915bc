#pragma once

#include "offline/drain.hpp"
#include "report/page.hpp"

namespace hoist::report {

/// Writes members of the open object: those of the drain's result, and its own.
void write_members(JsonWriter& json, const offline::Drain& drain);
/// Only the lists of pods whose fate is not a plain move.
void write_fates(JsonWriter& json, const offline::Drain& drain);
void write_tables(std::ostream& out, const offline::Drain& drain, Detail detail);
/// `nodes` has the drained ones too.
Page make_page(const offline::Drain& drain, std::span<const model::NodeSpec> nodes, offline::Occupancy occupancy);

}  // namespace hoist::report
