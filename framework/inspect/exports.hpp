#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hoist::inspect {

/// The symbols that a shared library defines for others, sorted, less those that linkers add to every library. The
/// system must have loaded the file. Throws if its section headers are gone or damaged.
std::vector<std::string> exported_symbols(const std::filesystem::path& library);

}  // namespace hoist::inspect
