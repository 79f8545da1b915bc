#pragma once

#include <hoist/abi/events.h>

#include <hoist/cluster.hpp>

namespace hoist {

/// A pod came to a node or left it. In `on_reservation`, a pod's nomination to a node began or ended.
struct PodEvent {
  PodState pod;
  NodeId node;
  uint32_t change;

  bool added() const { return (change & HOIST_EVENT_ADDED) != 0; }
  /// 1 or -1, for counting.
  int32_t delta() const { return added() ? 1 : -1; }
  /// The change is part of a trial, or undoes one. Update counts as for a real change, but do nothing else.
  bool tentative() const { return (change & HOIST_EVENT_TENTATIVE) != 0; }
  bool evicted() const { return (change & HOIST_EVENT_EVICTED) != 0; }
  /// The pod or its node was only updated, so the pod leaves and then returns to the same node.
  bool updated() const { return (change & HOIST_EVENT_UPDATED) != 0; }
};

/// An object of a declared kind was added, changed or removed.
struct ObjectEvent {
  Value api_version;
  Value kind;
  Value name_space;  ///< null if the kind has no namespaces
  Value name;
  Value fields;  ///< the declared fields; null if the object was removed
};

}  // namespace hoist
