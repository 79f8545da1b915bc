#pragma once

#include "engine/scheduler.hpp"

/// What commands do about the data that plugins ask for.
namespace hoist::cli {

/// Warns of each declared path that no object can have.
void warn_of_impossible_paths(const engine::Scheduler& scheduler);

/// Adds the object of each source that `interest` reads and `snapshot` lacks. A file is read now. So is a URL if
/// `may_fetch`, and otherwise its object has only an error, and the user is warned.
void add_sources(const std::map<std::string, loader::Source>& sources, const model::Interest& interest, bool may_fetch,
                 model::ValuePool& pool, model::Snapshot& snapshot);

}  // namespace hoist::cli
