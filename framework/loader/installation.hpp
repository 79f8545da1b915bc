#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// The files that come with hoist. They are found relative to the running program, so an installation can be moved.
namespace hoist::loader {

/// The folder above the program's own.
const std::filesystem::path& installation_root();
std::filesystem::path bundled_plugin_dir();
std::filesystem::path bundled_data_dir();

/// Sorted.
std::vector<std::string> bundled_profile_names();
std::filesystem::path bundled_profile_file(const std::string& name);

}  // namespace hoist::loader
