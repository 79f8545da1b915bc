#include "manifest/kinds.hpp"

#include <array>
#include <hoist/suggest.hpp>

namespace hoist::manifest {
namespace {

using Scope = KindInfo::Scope;

struct Builtin {
  std::string_view group;
  std::string_view name;
  Scope scope;
  Role role = Role::other;
};

constexpr std::array builtins{
    Builtin{"", "Node", Scope::cluster, Role::node},
    Builtin{"", "Pod", Scope::name_space, Role::pod},
    Builtin{"", "Namespace", Scope::cluster, Role::name_space},
    Builtin{"", "Service", Scope::name_space, Role::service},
    Builtin{"", "LimitRange", Scope::name_space, Role::limit_range},
    Builtin{"", "PersistentVolume", Scope::cluster, Role::volume},
    Builtin{"", "PersistentVolumeClaim", Scope::name_space, Role::claim},
    Builtin{"", "ReplicationController", Scope::name_space, Role::replication_controller},
    Builtin{"", "ConfigMap", Scope::name_space},
    Builtin{"", "ResourceQuota", Scope::name_space},
    Builtin{"", "Secret", Scope::name_space},
    Builtin{"", "ServiceAccount", Scope::name_space},
    Builtin{"apps", "Deployment", Scope::name_space, Role::deployment},
    Builtin{"apps", "ReplicaSet", Scope::name_space, Role::replica_set},
    Builtin{"apps", "StatefulSet", Scope::name_space, Role::stateful_set},
    Builtin{"apps", "DaemonSet", Scope::name_space, Role::daemon_set},
    Builtin{"batch", "Job", Scope::name_space, Role::job},
    Builtin{"batch", "CronJob", Scope::name_space, Role::cron_job},
    Builtin{"node.k8s.io", "RuntimeClass", Scope::cluster, Role::runtime_class},
    Builtin{"policy", "PodDisruptionBudget", Scope::name_space, Role::budget},
    Builtin{"scheduling.k8s.io", "PriorityClass", Scope::cluster, Role::priority_class},
    Builtin{"storage.k8s.io", "StorageClass", Scope::cluster, Role::storage_class},
    Builtin{"storage.k8s.io", "CSIDriver", Scope::cluster},
    Builtin{"storage.k8s.io", "CSINode", Scope::cluster},
    Builtin{"storage.k8s.io", "CSIStorageCapacity", Scope::name_space},
    Builtin{"storage.k8s.io", "VolumeAttachment", Scope::cluster},
};

std::string_view group_of(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  const std::string_view group = api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
  return group == "extensions" ? "apps" : group;
}

/// The fields that admission and the controllers read.
std::vector<std::string_view> own_paths(Role role) {
  if (is_workload(role)) {
    return {"metadata.ownerReferences",
            "metadata.deletionTimestamp",
            "spec.replicas",
            "spec.selector",
            "spec.ordinals",
            "spec.volumeClaimTemplates",
            "spec.parallelism",
            "spec.completions",
            "spec.suspend",
            "spec.completionMode",
            "spec.jobTemplate.spec.parallelism",
            "spec.jobTemplate.spec.completions",
            "spec.jobTemplate.spec.suspend",
            "spec.jobTemplate.spec.completionMode",
            "status.succeeded",
            "status.completionTime",
            "status.conditions.type",
            "status.conditions.status"};
  }
  switch (role) {
    case Role::node:
      return {"metadata.labels"};
    case Role::pod:
      return {"metadata.labels",
              "spec.schedulerName",
              "spec.priority",
              "spec.priorityClassName",
              "spec.preemptionPolicy",
              "spec.runtimeClassName",
              "spec.overhead",
              "spec.resources",
              "spec.hostNetwork",
              "spec.nodeSelector",
              "spec.tolerations",
              "spec.affinity",
              "spec.topologySpreadConstraints",
              "spec.containers.resources",
              "spec.containers.ports",
              "spec.initContainers.resources",
              "spec.initContainers.ports",
              "spec.initContainers.restartPolicy"};
    case Role::priority_class:
      return {"value", "globalDefault", "preemptionPolicy"};
    case Role::runtime_class:
      return {"overhead", "scheduling"};
    case Role::limit_range:
      return {"spec.limits"};
    case Role::storage_class:
      return {"metadata.creationTimestamp", "metadata.annotations[storageclass.kubernetes.io/is-default-class]",
              "metadata.annotations[storageclass.beta.kubernetes.io/is-default-class]"};
    default:
      return {};
  }
}

/// Further fields that it takes to default a kind for the plugins that declared it.
std::vector<std::string_view> defaulting_paths(Role role) {
  switch (role) {
    case Role::claim:
      return {"spec.storageClassName", "spec.volumeName",
              "metadata.annotations[volume.beta.kubernetes.io/storage-class]"};
    case Role::budget:
      return {"spec", "status.disruptionsAllowed", "status.expectedPods"};
    default:
      return {};
  }
}

}  // namespace

Kinds::Kinds(model::ValuePool& pool, const model::Interest& interest) {
  for (const auto& [group, name, scope, role] : builtins) {
    KindInfo& kind = kinds_[std::string(name)][std::string(group)];
    kind = {pool.string(name), role, scope};
    for (const std::string_view path : own_paths(role)) kind.fields.add(path);
    if (role == Role::node) kind.fields.merge(interest.node);
    if (role == Role::pod) kind.fields.merge(interest.pod);
    kind.is_read = !kind.fields.empty();
    by_role_[role] = &kind;
  }
  for (const auto& [declared, fields] : interest.objects) {
    KindInfo& kind = kinds_[declared.name][std::string(group_of(declared.api_version))];
    kind.name = pool.string(declared.name);
    kind.is_read = true;
    kind.fields.merge(fields);
    for (const std::string_view path : defaulting_paths(kind.role)) kind.fields.add(path);
    kind.declarations.push_back({pool.string(declared.api_version), fields});
  }
}

std::string Kinds::likely_meant(std::string_view api_version, std::string_view name) {
  // A custom resource may have any name, and its group has a dot.
  const std::string_view given = group_of(api_version);
  for (const Builtin& kind : builtins) {
    const bool is_custom = given != kind.group && given.find('.') != std::string_view::npos;
    if (kind.role == Role::other || is_custom || name.size() > kind.name.size() + 1) continue;
    if (name == kind.name && (given == kind.group || api_version.empty())) return "";
    if (edit_distance(name, kind.name) > 1) continue;
    return std::string(kind.group).append(kind.group.empty() ? "v1 " : "/v1 ").append(kind.name);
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
