#pragma once

#include <vector>

#include "loader/profile.hpp"

namespace hoist::inspect {

/// The scheduler name of a pod whose attempt does nothing but run trials on every node, and undo them.
inline constexpr const char* trials_scheduler = "hoist-check-rehearsal";

/// The profiles in which `plugin` is checked. Their only other rule keeps requests within each node's allocatable, so
/// that the cluster fills up and PostFilter has work. A placement algorithm is paired with a plugin that makes batches.
/// Any other plugin is paired with a simple algorithm, in case it makes batches.
std::vector<loader::Profile> test_profiles(const loader::PluginConfig& plugin, bool plans_batches);

/// That simple algorithm.
loader::PluginConfig fallback_algorithm();

}  // namespace hoist::inspect
