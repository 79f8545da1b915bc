#pragma once

#include <algorithm>
#include <hoist/value.hpp>
#include <string_view>

namespace hoist {

/// Whether the pod belongs to its node, as a DaemonSet's pod or a static pod does. Such a pod never finishes, and could
/// not run elsewhere.
inline bool is_daemon(Value pod) {
  const auto owners = pod["metadata"]["ownerReferences"].items();
  return std::any_of(owners.begin(), owners.end(),
                     [](Value owner) { return owner["kind"] == "DaemonSet" || owner["kind"] == "Node"; });
}

/// The pod field to declare for `is_daemon`.
inline constexpr std::string_view owner_kinds_path = "metadata.ownerReferences.kind";

}  // namespace hoist
