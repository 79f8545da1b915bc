#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "manifest/store/label_index.hpp"
#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// The name of the Deployment that controls a ReplicaSet, or of the CronJob that controls a Job; null if there is none.
/// If the input lacks that ReplicaSet or Job, the parent is guessed from the name: `web-5d4f8c` belongs to `web`.
Value parent_of(Editor& editor, const Kinds& kinds, const Store& store, Builtin child, Value space, Value name);

/// The node that a DaemonSet's pod is on, or is meant for.
Value node_of_daemon(const PodRecord& pod);

/// Which pods of the input belong to which workload, and so which pods are still to be made.
class Ownership {
 public:
  /// Only the pods that `store` has now are considered.
  Ownership(Editor& editor, const Kinds& kinds, const Store& store);

  /// The pods that the workload controls, directly or through ReplicaSets or Jobs, and the orphans that it would adopt.
  Pods pods_of(const ObjectRecord& workload) const;
  /// How many more pods the workload's controller would make beside `pods`. Not for a StatefulSet or a DaemonSet.
  int64_t missing(const ObjectRecord& workload, const Pods& pods) const;
  /// Whether the workload is being deleted, or is a ReplicaSet whose Deployment is in the input and makes the pods.
  bool makes_no_pods(const ObjectRecord& workload) const;

 private:
  /// Ids of a kind, a namespace and a name.
  using Owner = std::tuple<uint32_t, uint32_t, uint32_t>;

  Editor& editor_;
  const Kinds& kinds_;
  const Store& store_;
  std::map<Owner, Pods> owned_;
  LabelIndex orphans_;
  /// CronJobs with a Job that has not ended.
  std::set<Owner> running_;
};

}  // namespace hoist::manifest
