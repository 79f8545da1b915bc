#pragma once

#include <vector>

#include "manifest/store/label_index.hpp"
#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// One template that a Deployment, StatefulSet or DaemonSet has had, and its pods.
struct Revision {
  Value name;  ///< of the ReplicaSet or ControllerRevision
  /// What holds the template: that object, or the live workload. Null if the input has neither.
  const ObjectRecord* source = nullptr;
  Pods pods;
};

struct History {
  std::vector<Revision> revisions;  ///< the oldest first
  size_t update = 0;                ///< the template after the apply
  size_t current = 0;               ///< the template that a StatefulSet's pods had before its update began
};

/// Sorts a workload's active `pods` into revisions. `workload` is as the apply leaves it, and `live`, which may be
/// null, as it was before. A template that equals an earlier one takes up that revision; any other gets a new one.
History find_history(Editor& editor, const Kinds& kinds, const Store& store, const ObjectRecord& workload,
                     const ObjectRecord* live, const Pods& pods);

}  // namespace hoist::manifest
