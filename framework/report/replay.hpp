#pragma once

#include "report/page.hpp"

/// `summary` is that of `replay`.
namespace hoist::report {

/// Writes members of the open object.
void write_members(JsonWriter& json, const offline::Replay& replay, const offline::ReplaySummary& summary);
void write_tables(std::ostream& out, const offline::Replay& replay, const offline::ReplaySummary& summary,
                  Detail detail);
Page make_page(const offline::Replay& replay, const offline::ReplaySummary& summary,
               std::span<const model::NodeSpec> nodes);

}  // namespace hoist::report
