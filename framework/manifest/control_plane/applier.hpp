#pragma once

#include <set>
#include <vector>

#include "manifest/control_plane/control_plane.hpp"
#include "manifest/controllers/revisions.hpp"

namespace hoist::manifest {

/// Carries out `kubectl apply` on the store, and then makes pods as the controllers of a rollout ask for them.
class Applier {
 public:
  explicit Applier(ControlPlane& plane) : plane_(plane), given_(plane.editor) {}

  /// Call this before ControlPlane::start. Nodes join the cluster at once; all else waits for `apply`.
  void read(const std::filesystem::path& path, std::string_view default_namespace);
  /// Whether the apply takes over a workload of the cluster, so that only its own controller may make its pods.
  bool takes_over(const ObjectRecord& workload) const;

  Apply apply();
  Replica make_pod(const PodOrder& order);

 private:
  void warn_if_unscheduled(const ReplicaTemplate& source);
  struct Change {
    std::optional<ObjectRecord> live;
    const ObjectRecord* after = nullptr;
  };

  ObjectRecord merge(const ObjectRecord& live, ObjectRecord given);
  Value last_applied(const ObjectRecord& live, const ObjectRecord& given);
  ReplicaTemplate template_of(const Change& change, const Revision& revision, bool is_update);
  AppliedWorkload roll(const Change& change, const Ownership& ownership);
  AppliedWorkload expand(const ObjectRecord& workload, const Ownership& ownership);
  AppliedWorkload add_pod(PodRecord pod);

  ControlPlane& plane_;
  std::set<std::pair<Value, Value>> unscheduled_;  ///< the workloads that have had that warning
  Store given_;
  /// By workload, then revision.
  std::vector<std::vector<ReplicaTemplate>> templates_;
};

}  // namespace hoist::manifest
