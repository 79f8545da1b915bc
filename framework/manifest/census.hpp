#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "manifest/label_index.hpp"
#include "manifest/store.hpp"

namespace hoist::manifest {

/// Which pods of the input belong to which workload, and so which pods are still to be made.
class Census {
 public:
  /// Counts the pods that `store` has now.
  Census(Editor& editor, const Kinds& kinds, const Store& store);

  /// Those that it controls, directly or through ReplicaSets or Jobs, and those with no controller that it selects.
  Pods pods_of(const ObjectRecord& workload) const;
  /// How many more pods its controller would make, given its `pods`. Not for a StatefulSet or a DaemonSet.
  int64_t missing(const ObjectRecord& workload, const Pods& pods) const;
  /// It is being deleted, or a Deployment in the input speaks for it.
  bool is_idle(const ObjectRecord& workload) const;

 private:
  /// Ids of a kind, a namespace and a name.
  using Owner = std::tuple<uint32_t, uint32_t, uint32_t>;

  Value parent_of(Role role, Role parent, Value space, Value name) const;

  Editor& editor_;
  const Kinds& kinds_;
  const Store& store_;
  std::map<Owner, Pods> owned_;
  LabelIndex orphans_;
  /// CronJobs with a Job that has not ended.
  std::set<Owner> running_;
};

}  // namespace hoist::manifest
