#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/options.hpp"
#include "loader/library.hpp"
#include "loader/profile.hpp"
#include "model/field_set.hpp"

/// For the authors of plugins: starting one, and looking at what it does.
namespace hoist::inspect {

/// What a plugin says about itself when it is created.
struct PluginInfo {
  std::vector<std::string> points;                             ///< its extension points, such as "preFilter"
  std::vector<std::pair<std::string, std::string>> arguments;  ///< names and descriptions
  std::set<std::string> inputs;
  model::Interest interest;
  /// The node labels and resources that the plugin reads as columns. It may ask for more later, as pods name them.
  std::vector<std::string> labels;
  std::vector<std::string> resources;
  /// Such as "filter depends on the node". Empty if the host caches none of its results.
  std::vector<std::string> cache_dependencies;
  bool has_extension_point = true;
};

/// Each plugin of a library, with no arguments.
std::vector<loader::PluginConfig> plugins_of(const loader::Library& library);

/// Creates an instance, and destroys it. Throws InputError if the plugin does not start.
PluginInfo describe_plugin(model::ValuePool& pool, const loader::PluginConfig& plugin, const engine::Options& options);

}  // namespace hoist::inspect
