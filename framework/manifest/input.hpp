#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace hoist::manifest {

/// What commands ask about a pod, and the scheduler does not.
struct PodFacts {
  Value controller_kind;  ///< such as "ReplicaSet" or "DaemonSet"; null if nothing would make the pod again
  Value controller_name;
  /// The Deployment, Job or other workload that a user would name. Set only for pods that are pending in the input.
  Value workload_kind;
  Value workload_name;
  Value gang;               ///< the name of the PodGroup or task group that the pod belongs to, or null
  Value gang_group;         ///< the API group of that PodGroup; null for a task group
  Value required_topology;  ///< the node label of which Kueue is asked for one domain
  /// When its last container ended, or else when its deletion is due.
  Time finished = model::never;
  int32_t deletion_cost = 0;  ///< a ReplicaSet that shrinks deletes the cheapest pods first
  bool is_new =
      false;  ///< the cluster does not have the pod yet: it is a pending pod's manifest, or a workload made it
  bool from_manifest = false;  ///< the pod or its workload has no uid, so it is not from a dump
  bool is_static = false;      ///< a kubelet's mirror pod
  bool is_finished = false;    ///< Succeeded or Failed
  bool is_ready = false;       ///< healthy, as a disruption budget counts
  bool is_starting = false;    ///< on a node, and still in the phase Pending
};

/// A new pod, with the volume claims and other objects that controllers make for it.
struct Replica {
  model::PodSpec pod;
  PodFacts facts;
  std::vector<model::ObjectSpec> objects;
  /// If not empty, why a ResourceQuota or LimitRange keeps the API server from creating the pod.
  std::string refusal;
};

/// A pod that a new node gets as soon as it joins.
struct Daemon {
  Replica replica;  ///< pending, and tied to the node
  /// The index in Input::snapshot.pods before which a Reader would put the pod, if the node followed the input. None if
  /// a Reader would not make the pod: the input shows only the pods of its DaemonSet, or it is a static pod.
  std::optional<size_t> position;
};

/// All that a Reader read.
struct Input {
  model::Snapshot snapshot;
  std::vector<PodFacts> facts;  ///< one for each of `snapshot.pods`
  /// New pods that admission refuses. They are not in the snapshot.
  std::vector<Replica> refused;
  /// Without ReadOptions::bind_claims: what the volume controller would do with each new claim, by "namespace/name".
  std::map<std::string, std::string> claims_to_bind;
  /// Whole sentences that name a place. Users' text in them is escaped.
  std::vector<std::string> warnings;
  /// How many objects there were of each kind that nothing reads.
  std::map<std::string, size_t> skipped;
};

/// A pod or workload, from which more pods can be made.
struct Template {
  Value kind;
  Value name;
  model::PodSpec pod;  ///< the first replica; always pending
  PodFacts facts;
  /// If the pods start together, as those of a gang or a custom resource do: how many make one job. Otherwise 0.
  size_t job_size = 0;
};

struct Templates {
  std::vector<Template> templates;
  /// What else plugins read from the file, such as Services, and what its workloads bring, such as ReplicaSets.
  std::vector<model::ObjectSpec> objects;
  std::vector<std::string> warnings;
};

/// A workload of an apply, as its controller finds it.
struct AppliedWorkload {
  enum class Controller { deployment, stateful_set, daemon_set, other };
  struct Pod {
    Value name;
    size_t revision = 0;
    Value node;  ///< for a DaemonSet: the node that the pod is on or is meant for
  };

  Controller controller = Controller::other;
  Value kind;
  Value space;
  Value name;
  Value spec;         ///< after the apply: replicas, the strategy and the like, without defaults
  Value spec_before;  ///< null if the cluster did not have the workload
  /// The templates in use are numbered from 0, the oldest first.
  size_t revisions = 1;
  size_t update_revision = 0;   ///< the template after the apply
  size_t current_revision = 0;  ///< the template that a StatefulSet keeps below its partition
  std::vector<Pod> pods;        ///< those that it has before the apply
  /// For a DaemonSet: the nodes that should get a pod, and further nodes whose taints let a pod stay but not come.
  std::vector<Value> nodes;
  std::vector<Value> nodes_to_leave_alone;
  /// For Controller::other: the pods that the workload lacks, which are all made at once.
  std::vector<Replica> new_pods;
};

/// What `kubectl apply` changes.
struct Apply {
  std::vector<AppliedWorkload> workloads;
  std::vector<model::ObjectSpec> objects;  ///< new or changed
  std::vector<std::string> warnings;
};

/// Which pod of an applied workload to make.
struct PodOrder {
  size_t workload = 0;  ///< in Apply::workloads
  size_t revision = 0;
  int64_t ordinal = 0;  ///< for a StatefulSet
  Value node;           ///< for a DaemonSet
};

/// A change to an object that a scheduler asked for when it placed a pod, such as choosing a claim's volume.
struct Patch {
  std::string api_version;
  std::string kind;
  std::string space;
  std::string name;
  std::string json;  ///< a merge patch
};

struct ReadOptions {
  /// Keeps Succeeded and Failed pods in the snapshot. PodFacts::is_finished tells them apart.
  bool keep_finished = false;
  /// Input without a node is an error.
  bool require_nodes = true;
  /// Called every few thousand objects, with the count so far.
  std::function<void(size_t objects)> progress;
  /// The most pods that all workloads together may make.
  int64_t max_replicas = 1'000'000;
  /// If false, a pod past a ResourceQuota is admitted, with a warning.
  bool enforce_quotas = true;
  /// Binds the new claims that the volume controller would bind at once.
  bool bind_claims = true;
  /// Gives autoscaled workloads their maximum of replicas.
  bool autoscale_to_max = false;
  /// Descriptions of custom resources that make pods. A later file's description of a kind stands.
  std::vector<std::filesystem::path> workload_files;
};

}  // namespace hoist::manifest
