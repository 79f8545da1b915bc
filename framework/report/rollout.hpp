#pragma once

#include "offline/rollout/rollout.hpp"
#include "report/page.hpp"

namespace hoist::report {

/// Writes members of the open object.
void write_members(JsonWriter& json, const offline::Rollout& rollout);
void write_tables(std::ostream& out, const offline::Rollout& rollout, Detail detail);
Page make_page(const offline::Rollout& rollout, std::span<const model::NodeSpec> nodes,
               const offline::Occupancy& occupancy);

}  // namespace hoist::report
