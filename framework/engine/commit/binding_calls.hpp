#pragma once

#include "engine/runtime/profiles.hpp"

/// The calls that follow a placement on a live cluster: see hoist_commit. The pod must be on its node.
namespace hoist::engine {

/// The answers other than "allow". A plugin's failure is a denial. With `only`, no other plugin is asked.
std::vector<PermitAnswer> ask_permits(View& view, const Profile& profile, PodId pod, BindingStage stage,
                                      std::string_view only = {});
/// PostBind if `failure` is empty, and otherwise Unreserve, in reverse order.
void finish_binding(View& view, const Profile& profile, PodId pod, std::string_view failure);

}  // namespace hoist::engine
