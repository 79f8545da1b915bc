#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace hoist::loader {

/// `plugin_dirs`, then the folders of HOIST_PLUGIN_PATH, then the bundled one. Throws InputError if one of
/// `plugin_dirs` is no folder.
std::vector<std::filesystem::path> library_search_path(std::span<const std::filesystem::path> plugin_dirs);

/// The libraries of a folder, sorted.
std::vector<std::filesystem::path> libraries_in(const std::filesystem::path& folder);

/// The file that a profile in the folder `base` means by `library`: a path, a file name there or on the search path,
/// or NAME for libNAME.so on the search path. Throws InputError if a name is not found.
std::filesystem::path find_library(const std::string& library, const std::filesystem::path& base,
                                   std::span<const std::filesystem::path> search_path);

}  // namespace hoist::loader
