#pragma once

#include "manifest/store/editor.hpp"

namespace hoist::manifest {

/// The body of a pod on a node, changed so that its spec asks for what the pod holds there. While a resize is under
/// way, that is the most of what the spec asks, what the kubelet has allocated, and what the containers have. `pod` is
/// the transient object.
Value with_held_resources(Editor& editor, Value body, Value pod);

}  // namespace hoist::manifest
