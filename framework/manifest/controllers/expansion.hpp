#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "manifest/controllers/custom_workloads.hpp"
#include "manifest/controllers/ownership.hpp"

namespace hoist::manifest {

/// The most memory that the pods of all workloads together may take.
inline constexpr size_t max_expansion_bytes = size_t{1} << 30;

/// Makes the pods that workloads lack, all at once.
class Expander {
 public:
  Expander(Editor& editor, const Store& store, PodMaker& maker, CustomWorkloads& custom, Warnings& warnings,
           int64_t max_replicas)
      : editor_(editor),
        store_(store),
        maker_(maker),
        custom_(custom),
        warnings_(warnings),
        max_replicas_(max_replicas) {}

  /// Expands each workload of the store that is `wanted`. Returns every pod in input order; a workload's new pods come
  /// at the workload's own position.
  Pods expand_all(const Ownership& ownership, const std::function<bool(const ObjectRecord&)>& wanted);
  /// Returns the new pods, and puts those that the workload had into `existing`.
  Pods expand(const Ownership& ownership, const ObjectRecord& workload, Pods& existing);
  /// Throws InputError if `count` more pods of the workload would be past the limit for all workloads.
  void count_toward_limit(const ObjectRecord& workload, int64_t count);

  struct DaemonSet {
    const ObjectRecord* workload;
    size_t pods_before;  ///< how many unfinished pods would come before its pod for a further node
  };
  /// Those that `expand_all` met and that make pods, in input order.
  std::vector<DaemonSet> daemon_sets() const;

 private:
  /// The pods that one workload lacks. These are counted before any is made, so that too many are refused quickly.
  struct MissingPods {
    const ObjectRecord* workload = nullptr;
    Pods existing;
    ReplicaTemplate source;
    int64_t count = 0;         ///< for a StatefulSet, the ordinals to look at
    std::vector<Value> nodes;  ///< for a DaemonSet
    std::vector<PodSet> sets;  ///< for a custom workload
  };

  MissingPods find_missing(const Ownership& ownership, const ObjectRecord& workload);
  Pods make(MissingPods& missing, size_t most_bytes);
  void warn_of_unplayed_change(const ObjectRecord& workload, const Pods& pods);

  Editor& editor_;
  const Store& store_;
  PodMaker& maker_;
  CustomWorkloads& custom_;
  Warnings& warnings_;
  int64_t max_replicas_;
  int64_t total_ = 0;
  std::vector<DaemonSet> daemon_sets_;  ///< with positions in `ordered_`
  Pods ordered_;
};

}  // namespace hoist::manifest
