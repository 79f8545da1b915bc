#pragma once

#include <hoist/abi/events.h>

#include <hoist/cluster.hpp>

namespace hoist {

/// A pod, or its reservation, came to or left a node.
struct PodEvent {
  PodState pod;
  NodeId node;
  uint32_t change;

  bool added() const { return (change & HOIST_EVENT_ADDED) != 0; }
  /// 1 or -1, for counting.
  int32_t delta() const { return added() ? 1 : -1; }
  /// Part of a trial, or of its undoing: count it, but act on nothing.
  bool tentative() const { return (change & HOIST_EVENT_TENTATIVE) != 0; }
  bool evicted() const { return (change & HOIST_EVENT_EVICTED) != 0; }
  /// Of a pod that leaves and returns because it or its node changed.
  bool updated() const { return (change & HOIST_EVENT_UPDATED) != 0; }
};

/// An object of a declared kind was added, changed or removed.
struct ObjectEvent {
  Value api_version;
  Value kind;
  Value name_space;  ///< null if the kind has no namespaces
  Value name;
  Value fields;  ///< null if it was removed
};

}  // namespace hoist
