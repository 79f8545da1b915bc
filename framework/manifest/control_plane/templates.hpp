#pragma once

#include <deque>

#include "manifest/control_plane/control_plane.hpp"

namespace hoist::manifest {

/// Makes ever more copies of the pods and workloads in a file, each as if the others were not there.
class TemplateCopier {
 public:
  explicit TemplateCopier(ControlPlane& plane) : plane_(plane) {}

  Templates read(const std::filesystem::path& path);
  /// One more replica of a template, or all the pods of one more job.
  std::vector<Replica> next(size_t index);
  /// Takes back a pod that `next` made.
  void remove_pod(size_t index, Value space, Value name);

 private:
  /// The pods that one pod or workload adds to a job.
  struct Member {
    ReplicaTemplate source;
    int64_t replicas = 1;
  };
  struct State {
    Value kind;
    std::vector<Member> members;  ///< several only if they share a gang
    const ObjectRecord* custom_job = nullptr;
    Value gang;  ///< the name of the PodGroup that each job gets a copy of
    std::optional<Allowances> allowances;
    std::vector<Replica> first;
    size_t copies = 0;
  };

  void add(Value kind, Member member);
  void add_workload(const ObjectRecord& workload, const Ownership& ownership);
  void pad_to_min_member(State& state);
  const ObjectRecord* pod_group_of(const State& state) const;
  Pods make_pods(State& state);
  std::vector<Replica> make(State& state);

  ControlPlane& plane_;
  std::deque<State> states_;
};

}  // namespace hoist::manifest
