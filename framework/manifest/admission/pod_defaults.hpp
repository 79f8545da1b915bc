#pragma once

#include <hoist/quantity.hpp>
#include <string>

#include "manifest/store/editor.hpp"
#include "manifest/store/object_fields.hpp"

/// What an API server does to a pod's body without looking at any other object.
namespace hoist::manifest {

/// Defaults the scheduler's name, and each port's protocol and host port.
Value default_names_and_ports(Editor& editor, Value body);
/// Defaults requests to limits, for each container and then for the pod.
Value default_requests(Editor& editor, Value body);
/// Adds the five-minute tolerations of the not-ready and unreachable taints.
Value default_tolerations(Editor& editor, Value body);
/// Turns matchLabelKeys and mismatchLabelKeys into requirements of their selectors.
Value merge_label_keys(Editor& editor, Value body);

/// `body` with `change(container)` for each container, init containers too.
template <class Change>
Value each_container(Editor& editor, Value body, Change change) {
  return editor.each(editor.each(body, {"spec", "containers"}, change), {"spec", "initContainers"}, change);
}

std::string format_quantity(Milli quantity);

}  // namespace hoist::manifest
