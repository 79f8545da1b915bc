#pragma once

#include "tree.hpp"

namespace hoist::headroom {

struct Shape {
  Pod fields;
  Identity identity;
  Amounts demands;
  Total bulk = 0;  ///< the sum of its demands

  Seat seat{};
  uint64_t tree_version = 0;  ///< of the tree that `seat` points into
};

/// It belongs to its node, as a DaemonSet's pod does, so it neither finishes nor could run elsewhere.
inline bool is_daemon(Value pod) {
  const auto owners = pod["metadata"]["ownerReferences"].items();
  return std::any_of(owners.begin(), owners.end(),
                     [](Value owner) { return owner["kind"] == "DaemonSet" || owner["kind"] == "Node"; });
}

inline constexpr std::string_view owner_kinds_path = "metadata.ownerReferences.kind";

}  // namespace hoist::headroom
