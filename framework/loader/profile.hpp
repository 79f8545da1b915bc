#pragma once

#include <hoist/abi/plugin.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace hoist::loader {

/// One plugin of a profile, with its library loaded.
struct PluginConfig {
  std::string name;
  std::filesystem::path library;
  /// Members that an older library lacks are zero.
  std::shared_ptr<const hoist_plugin> plugin;
  /// A JSON object in one canonical spelling, so that equal arguments are equal strings.
  std::string args = "{}";
  int32_t weight = 1;
  /// Extension points that the profile turns off, by id, such as HOIST_SCORE.
  std::set<std::string, std::less<>> disabled;
  /// The file that the code was loaded from: `library`, or a private copy of it.
  std::filesystem::path loaded_from{};
  /// The file that last set each of "enabled", "library", "position", "weight", "disable" and "args.NAME".
  std::map<std::string, std::string> origins{};
  uint32_t abi_minor = HOIST_ABI_MINOR;  ///< that the library was built for
};

/// Data from outside the cluster, which is read again and again.
struct Source {
  bool operator==(const Source& other) const {
    return name == other.name && url == other.url && file == other.file && period == other.period;
  }

  std::string name;
  std::string url;  ///< either this or `file` is empty
  std::filesystem::path file;
  std::chrono::nanoseconds period{};
  std::string origin;  ///< the file that describes the source
};

/// A profile with `extends` resolved.
struct Profile {
  std::string name;
  std::string scheduler_name;
  /// The files that it came from: its own first, then those that it extends.
  std::vector<std::filesystem::path> files;
  /// In the order in which they run.
  std::vector<PluginConfig> plugins;
  std::vector<Source> sources{};
};

/// Those of all the profiles, each once.
inline std::map<std::string, Source> sources_of(const std::vector<Profile>& profiles) {
  std::map<std::string, Source> sources;
  for (const Profile& profile : profiles) {
    for (const Source& source : profile.sources) sources.emplace(source.name, source);
  }
  return sources;
}

}  // namespace hoist::loader
