#pragma once

#include "offline/compare.hpp"
#include "report/page.hpp"

/// `showings` is not empty, and all are of one input.
namespace hoist::report {

/// Writes members of the open object.
void write_members(JsonWriter& json, std::span<const offline::Showing> showings);
void write_tables(std::ostream& out, std::span<const offline::Showing> showings, Detail detail);
Page make_page(std::span<const offline::Showing> showings, std::span<const model::NodeSpec> nodes);

}  // namespace hoist::report
