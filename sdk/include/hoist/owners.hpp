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

/// Whether the pod's controller keeps it running for good, as a Deployment's or a StatefulSet's does. Nothing should
/// wait for such a pod to finish.
inline bool never_finishes(Value pod) {
  const auto owners = pod["metadata"]["ownerReferences"].items();
  return is_daemon(pod) || std::any_of(owners.begin(), owners.end(), [](Value owner) {
           const Value kind = owner["kind"];
           return kind == "ReplicaSet" || kind == "StatefulSet" || kind == "ReplicationController";
         });
}

/// The pod field to declare for `is_daemon` and `never_finishes`.
inline constexpr std::string_view owner_kinds_path = "metadata.ownerReferences.kind";

}  // namespace hoist
