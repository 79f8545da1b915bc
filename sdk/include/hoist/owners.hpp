#pragma once

#include <algorithm>
#include <hoist/value.hpp>
#include <string_view>

namespace hoist {

/// It belongs to its node, as a DaemonSet's pod does, so it neither finishes nor could run elsewhere.
inline bool is_daemon(Value pod) {
  const auto owners = pod["metadata"]["ownerReferences"].items();
  return std::any_of(owners.begin(), owners.end(),
                     [](Value owner) { return owner["kind"] == "DaemonSet" || owner["kind"] == "Node"; });
}

/// What `is_daemon` reads.
inline constexpr std::string_view owner_kinds_path = "metadata.ownerReferences.kind";

}  // namespace hoist
