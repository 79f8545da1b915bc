#pragma once

#include "manifest/editor.hpp"

/// What an API server does to a pod's draft without looking at any other object.
namespace hoist::manifest {

/// The scheduler's name, and each port's protocol and host port. No pod that was admitted lacks them.
Value default_names_and_ports(Editor& editor, Value draft);
/// Requests from limits, for each container and then for the pod.
Value default_requests(Editor& editor, Value draft);
/// Tolerations of nodes that are not ready or unreachable, for five minutes.
Value default_tolerations(Editor& editor, Value draft);
/// Turns matchLabelKeys and mismatchLabelKeys into requirements of their selectors.
Value merge_label_keys(Editor& editor, Value draft);

/// `draft` with `change(container)` for each container, init containers too.
template <class Change>
Value each_container(Editor& editor, Value draft, Change change) {
  return editor.each(editor.each(draft, {"spec", "containers"}, change), {"spec", "initContainers"}, change);
}

inline constexpr std::string_view required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr std::string_view preferred_terms = "preferredDuringSchedulingIgnoredDuringExecution";

}  // namespace hoist::manifest
