#pragma once

#include <vector>

#include "loader/profile.hpp"

namespace hoist::inspect {

/// The scheduler name of a pod whose attempt does nothing but run trials on every node, and undo them.
inline constexpr const char* rehearsal_scheduler = "hoist-check-rehearsal";

/// Profiles in which `plugin` is the only rule, but for one that keeps requests within each node's room. That one makes
/// the cluster fill up, and so gives PostFilter work. A plugin that plans batches is given some, and any other is
/// given an algorithm for those that it may make.
std::vector<loader::Profile> profiles_around(const loader::PluginConfig& plugin, bool plans_batches);

}  // namespace hoist::inspect
