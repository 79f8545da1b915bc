#pragma once

#include <hoist/abi/plugin.h>

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace hoist::loader {

/// One plugin of a profile, with its library loaded.
struct PluginConfig {
  std::string name;
  std::filesystem::path library;
  /// Keeps the library loaded. Members that an older library lacks are zero.
  std::shared_ptr<const hoist_plugin> plugin;
  /// A JSON object in one canonical spelling, so that equal arguments are equal strings.
  std::string args = "{}";
  int32_t weight = 1;
  /// Extension points that the profile turns off, by id, such as HOIST_SCORE.
  std::set<std::string, std::less<>> disabled;
};

/// A profile with `extends` resolved.
struct Profile {
  std::string name;
  std::string scheduler_name;
  /// The files that it came from: its own first, then those that it extends.
  std::vector<std::filesystem::path> files;
  /// In the order in which they run.
  std::vector<PluginConfig> plugins;
};

}  // namespace hoist::loader
