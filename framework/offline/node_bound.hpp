#pragma once

#include "manifest/input.hpp"

namespace hoist::offline {

/// The pod is there for its node's sake, and never moves to another.
inline bool is_node_bound(const manifest::PodFacts& facts) {
  return facts.is_static || facts.controller_kind == "DaemonSet";
}

}  // namespace hoist::offline
