#include "manifest/store/kinds.hpp"

#include <array>
#include <hoist/suggest.hpp>

#include "manifest/store/gangs.hpp"

namespace hoist::manifest {
namespace {

using Scope = KindInfo::Scope;

struct BuiltinInfo {
  std::string_view group;
  std::string_view name;
  Scope scope;
  Builtin builtin = Builtin::other;
  std::string_view version = "v1";
};

constexpr std::array builtins{
    BuiltinInfo{"", "Node", Scope::cluster, Builtin::node},
    BuiltinInfo{"", "Pod", Scope::name_space, Builtin::pod},
    BuiltinInfo{"", "Namespace", Scope::cluster, Builtin::name_space},
    BuiltinInfo{"", "Service", Scope::name_space, Builtin::service},
    BuiltinInfo{"", "LimitRange", Scope::name_space, Builtin::limit_range},
    BuiltinInfo{"", "PersistentVolume", Scope::cluster, Builtin::volume},
    BuiltinInfo{"", "PersistentVolumeClaim", Scope::name_space, Builtin::claim},
    BuiltinInfo{"", "ReplicationController", Scope::name_space, Builtin::replication_controller},
    BuiltinInfo{"", "ConfigMap", Scope::name_space},
    BuiltinInfo{"", "ResourceQuota", Scope::name_space, Builtin::resource_quota},
    BuiltinInfo{"", "Secret", Scope::name_space},
    BuiltinInfo{"", "ServiceAccount", Scope::name_space},
    BuiltinInfo{"apps", "Deployment", Scope::name_space, Builtin::deployment},
    BuiltinInfo{"apps", "ReplicaSet", Scope::name_space, Builtin::replica_set},
    BuiltinInfo{"apps", "StatefulSet", Scope::name_space, Builtin::stateful_set},
    BuiltinInfo{"apps", "DaemonSet", Scope::name_space, Builtin::daemon_set},
    BuiltinInfo{"apps", "ControllerRevision", Scope::name_space, Builtin::controller_revision},
    BuiltinInfo{"autoscaling", "HorizontalPodAutoscaler", Scope::name_space, Builtin::autoscaler},
    BuiltinInfo{"keda.sh", "ScaledObject", Scope::name_space, Builtin::scaled_object, "v1alpha1"},
    BuiltinInfo{"batch", "Job", Scope::name_space, Builtin::job},
    BuiltinInfo{"batch", "CronJob", Scope::name_space, Builtin::cron_job},
    BuiltinInfo{"node.k8s.io", "RuntimeClass", Scope::cluster, Builtin::runtime_class},
    BuiltinInfo{"policy", "PodDisruptionBudget", Scope::name_space, Builtin::budget},
    BuiltinInfo{"resource.k8s.io", "DeviceClass", Scope::cluster, Builtin::device_class},
    BuiltinInfo{"resource.k8s.io", "DeviceTaintRule", Scope::cluster},
    BuiltinInfo{"resource.k8s.io", "ResourceSlice", Scope::cluster, Builtin::resource_slice},
    BuiltinInfo{"resource.k8s.io", "ResourceClaim", Scope::name_space, Builtin::resource_claim},
    BuiltinInfo{"resource.k8s.io", "ResourceClaimTemplate", Scope::name_space, Builtin::resource_claim_template},
    BuiltinInfo{"scheduling.k8s.io", "PriorityClass", Scope::cluster, Builtin::priority_class},
    BuiltinInfo{"storage.k8s.io", "StorageClass", Scope::cluster, Builtin::storage_class},
    BuiltinInfo{"storage.k8s.io", "CSIDriver", Scope::cluster},
    BuiltinInfo{"storage.k8s.io", "CSINode", Scope::cluster},
    BuiltinInfo{"storage.k8s.io", "CSIStorageCapacity", Scope::name_space},
    BuiltinInfo{"storage.k8s.io", "VolumeAttachment", Scope::cluster},
};

std::string api_version_of(const BuiltinInfo& kind) {
  return std::string(kind.group).append(kind.group.empty() ? "" : "/").append(kind.version);
}

std::string_view group_of(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  const std::string_view group = api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
  return group == "extensions" ? "apps" : group;
}

/// The fields that admission and the controllers read.
std::vector<std::string_view> own_paths(Builtin builtin) {
  if (is_workload(builtin)) {
    return {"metadata.ownerReferences",
            "metadata.deletionTimestamp",
            "metadata.labels[app.kubernetes.io/managed-by]",
            "metadata.annotations[meta.helm.sh/release-name]",
            "spec.replicas",
            "spec.strategy",
            "spec.updateStrategy",
            "spec.podManagementPolicy",
            "spec.paused",
            "status.currentRevision",
            "status.updateRevision",
            "spec.selector",
            "spec.ordinals",
            "spec.volumeClaimTemplates",
            "spec.parallelism",
            "spec.completions",
            "spec.suspend",
            "spec.completionMode",
            "spec.scheduling",
            "spec.jobTemplate.spec.scheduling",
            "spec.jobTemplate.spec.parallelism",
            "spec.jobTemplate.spec.completions",
            "spec.jobTemplate.spec.suspend",
            "spec.jobTemplate.spec.completionMode",
            "status.succeeded",
            "status.completionTime",
            "status.conditions.type",
            "status.conditions.status"};
  }
  switch (builtin) {
    case Builtin::node:
      return {"metadata.labels"};
    case Builtin::pod:
      return {"metadata.labels",
              "spec.schedulerName",
              "spec.priority",
              "spec.priorityClassName",
              "spec.preemptionPolicy",
              "spec.runtimeClassName",
              "spec.overhead",
              "spec.resources",
              "spec.hostNetwork",
              "spec.activeDeadlineSeconds",
              "spec.nodeSelector",
              "spec.tolerations",
              "spec.affinity",
              "spec.topologySpreadConstraints",
              "spec.containers.resources",
              "spec.containers.ports",
              "spec.initContainers.resources",
              "spec.initContainers.ports",
              "spec.initContainers.restartPolicy"};
    case Builtin::priority_class:
      return {"value", "globalDefault", "preemptionPolicy"};
    case Builtin::runtime_class:
      return {"overhead", "scheduling"};
    case Builtin::resource_quota:
      return {"spec", "status.used"};
    case Builtin::controller_revision:
      return {"metadata.ownerReferences"};
    case Builtin::autoscaler:
      return {"spec.scaleTargetRef", "spec.minReplicas", "spec.maxReplicas"};
    case Builtin::scaled_object:
      return {"spec.scaleTargetRef", "spec.minReplicaCount", "spec.maxReplicaCount",
              "metadata.annotations[autoscaling.keda.sh/paused-replicas]"};
    case Builtin::limit_range:
      return {"spec.limits"};
    case Builtin::resource_claim_template:
      return {"spec"};
    case Builtin::storage_class:
      return {"provisioner",
              "volumeBindingMode",
              "allowedTopologies",
              "metadata.creationTimestamp",
              "metadata.annotations[storageclass.kubernetes.io/is-default-class]",
              "metadata.annotations[storageclass.beta.kubernetes.io/is-default-class]"};
    default:
      return {};
  }
}

/// Further fields that defaults and controllers need of a kind, if a plugin declared that kind.
std::vector<std::string_view> defaulting_paths(Builtin builtin) {
  switch (builtin) {
    case Builtin::claim:
      return {"spec", "status.phase", "metadata.annotations[pv.kubernetes.io/bind-completed]",
              "metadata.annotations[volume.kubernetes.io/selected-node]",
              "metadata.annotations[volume.beta.kubernetes.io/storage-class]"};
    case Builtin::volume:
      return {"metadata.labels",       "metadata.deletionTimestamp",
              "spec.capacity",         "spec.accessModes",
              "spec.storageClassName", "spec.volumeMode",
              "spec.claimRef",         "status.phase"};
    case Builtin::resource_claim:
      return {"metadata.ownerReferences", "metadata.annotations[resource.kubernetes.io/pod-claim-name]",
              "status.reservedFor"};
    case Builtin::budget:
      return {"spec", "status.disruptionsAllowed", "status.expectedPods", "status.currentHealthy"};
    default:
      return {};
  }
}

}  // namespace

Kinds::Kinds(model::ValuePool& pool, const model::Interest& interest, Value custom_workloads) {
  for (const BuiltinInfo& info : builtins) {
    const auto& [group, name, scope, builtin, version] = info;
    KindInfo& kind = kinds_[std::string(name)][std::string(group)];
    kind = {pool.string(name), pool.string(api_version_of(info)), builtin, scope};
    for (const std::string_view path : own_paths(builtin)) kind.fields.add(path);
    if (builtin == Builtin::node) kind.fields.merge(interest.node);
    if (builtin == Builtin::pod) {
      kind.fields.merge(interest.pod);
      for (const GangConvention& convention : gang_conventions) kind.fields.add(convention.path);
      kind.fields.add("metadata.annotations[" + std::string(required_topology_key) + "]");
    }
    kind.is_read = !kind.fields.empty();
    by_builtin_[builtin] = &kind;
  }
  for (const Value description : custom_workloads.items()) {
    KindInfo& kind = kinds_[std::string(description["kind"].text())][std::string(description["group"].text())];
    kind = {description["kind"], pool.string(std::string(description["group"].text()) + "/v1"),
            Builtin::custom_workload, Scope::name_space, true};
    kind.description = description;
    for (const char* path : {"metadata.labels", "metadata.annotations", "spec"}) kind.fields.add(path);
  }
  for (const auto& [declared, fields] : interest.objects) {
    KindInfo& kind = kinds_[declared.name][std::string(group_of(declared.api_version))];
    kind.name = pool.string(declared.name);
    kind.api_version = pool.string(declared.api_version);
    kind.is_read = true;
    if (declared.name == "PodGroup") kind.scope = Scope::name_space;
    kind.fields.merge(fields);
    for (const std::string_view path : defaulting_paths(kind.builtin)) kind.fields.add(path);
    kind.declarations.push_back({pool.string(declared.api_version), fields});
  }
}

std::vector<model::Kind> Kinds::always_read() {
  std::vector<model::Kind> kinds;
  for (const BuiltinInfo& kind : builtins) {
    if (!own_paths(kind.builtin).empty()) kinds.push_back({api_version_of(kind), std::string(kind.name)});
  }
  return kinds;
}

std::string Kinds::likely_meant(std::string_view api_version, std::string_view name) {
  // A custom resource may have any name, and its group has a dot.
  const std::string_view given = group_of(api_version);
  for (const BuiltinInfo& kind : builtins) {
    const bool is_custom = given != kind.group && given.find('.') != std::string_view::npos;
    if (kind.builtin == Builtin::other || is_custom || name.size() > kind.name.size() + 1) continue;
    if (name == kind.name && (given == kind.group || api_version.empty())) return "";
    if (edit_distance(name, kind.name) > 1) continue;
    return api_version_of(kind).append(" ").append(kind.name);
  }
  return "";
}

const KindInfo& Kinds::find(std::string_view api_version, std::string_view name) const {
  const auto groups = kinds_.find(name);
  if (groups == kinds_.end()) return unread_;
  const auto kind = api_version.empty() ? groups->second.begin() : groups->second.find(group_of(api_version));
  return kind != groups->second.end() ? kind->second : unread_;
}

}  // namespace hoist::manifest
