#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "loader/profile.hpp"

namespace hoist::loader {

struct LoadOptions {
  /// Searched for libraries before HOIST_PLUGIN_PATH and the bundled ones.
  std::vector<std::filesystem::path> plugin_dirs;
  /// Runs each library from a copy made now, so that its file may be overwritten, and a later load runs the new code.
  bool private_copies = false;
};

/// Reads profiles and loads the libraries that they name, each once. A source is a bundled name, a profile's file or a
/// KubeSchedulerConfiguration, which may hold several profiles. Throws InputError.
std::vector<Profile> load_profiles(std::span<const std::string> sources, const LoadOptions& options = {});

}  // namespace hoist::loader
