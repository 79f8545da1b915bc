#pragma once

#include <iosfwd>

#include "engine/scheduler.hpp"
#include "offline/advice.hpp"
#include "report/json_writer.hpp"
#include "report/table.hpp"

/// `scheduler` is the one that gave the explanation, and names its nodes. `advice` may be null.
namespace hoist::report {

/// One element of `explain`'s "pods".
void write_json(JsonWriter& json, const engine::Scheduler& scheduler, const engine::Explanation& explanation,
                const offline::Advice* advice = nullptr);

/// The outcome, the best nodes with each plugin's score, and which plugin refused which nodes.
void write_tables(std::ostream& out, const engine::Scheduler& scheduler, const engine::Explanation& explanation,
                  const offline::Advice* advice, Detail detail);

}  // namespace hoist::report
