#pragma once

#include <filesystem>
#include <span>

#include "model/value_pool.hpp"

namespace hoist::manifest {

/// The descriptions of custom workloads in these files, as one list. Throws InputError if one is malformed.
Value read_descriptions(model::ValuePool& pool, std::span<const std::filesystem::path> files);

}  // namespace hoist::manifest
