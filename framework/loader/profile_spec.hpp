#pragma once

#include <filesystem>
#include <hoist/value.hpp>
#include <set>
#include <string>
#include <vector>

#include "loader/profile.hpp"

namespace hoist::loader {

/// Keeps a weighted sum of scores far inside 32 bits.
inline constexpr int32_t max_weight = 100'000;

/// A plugin as a profile describes it, before its library is loaded.
struct PluginSpec {
  std::string name;
  std::string library;
  std::filesystem::path base;  ///< the folder of the file that named the library
  std::string place;           ///< where that file did so, for messages
  bool enabled = true;
  int32_t weight = 1;
  Value args;
  std::set<std::string, std::less<>> disabled;
  std::map<std::string, std::string> origins{};  ///< see PluginConfig
  /// Only while `library` is empty: the error to give if no library on the search path has the plugin.
  std::string if_unknown{};
  std::string unless{};  ///< the plugin is left out of a profile that enables the plugin of this name
};

struct ProfileSpec {
  std::string name;
  std::string scheduler_name;
  std::vector<std::filesystem::path> files;
  /// With those that are not enabled, which keep their place for a profile that enables them again.
  std::vector<PluginSpec> plugins;
  std::vector<Source> sources{};
};

}  // namespace hoist::loader
