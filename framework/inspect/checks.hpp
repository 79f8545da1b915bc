#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "engine/options.hpp"
#include "inspect/finding.hpp"
#include "loader/profile.hpp"
#include "manifest/reader.hpp"

namespace hoist::inspect {

/// The functions are called in the child process, and may throw InputError.
struct CheckPlan {
  std::filesystem::path library;
  std::vector<std::string> plugins;  ///< all of the library's if empty
  /// A plugin gets its arguments from the first of these profiles that names it.
  std::function<std::vector<loader::Profile>()> load_profiles;
  std::function<void(model::ValuePool&, engine::Options&)> read_inputs;
  /// Gives the reader the user's cluster. If it is null, clusters are generated.
  std::function<void(manifest::Reader&, const model::Interest&)> feed;
  double most_ns_per_node = 0;
  unsigned timeout_seconds = 0;  ///< of each check
};

/// Loads the library in a child process, and checks it and its plugins. docs/commands.md describes each check.
std::vector<Finding> check_library(const CheckPlan& plan);

}  // namespace hoist::inspect
