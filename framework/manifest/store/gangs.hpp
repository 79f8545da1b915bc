#pragma once

#include <array>
#include <hoist/value.hpp>
#include <string_view>

#include "model/field_set.hpp"

namespace hoist::manifest {

/// One of the ways in which a pod names its gang.
struct GangConvention {
  std::string_view path;         ///< in the pod
  std::string_view api_version;  ///< of the PodGroup that the name refers to; empty if there is no such object

  Value name_in(Value pod) const {
    for (const std::string_view key : model::split_path(path)) pod = pod[key];
    return pod.text().empty() ? Value() : pod;
  }
};

/// Kueue's annotation makes a gang of a workload's pods, without naming one.
inline constexpr std::string_view required_topology_key = "kueue.x-k8s.io/podset-required-topology";

/// A path has a row for each version of PodGroup that the name may refer to.
inline constexpr std::array gang_conventions{
    GangConvention{"metadata.labels[scheduling.x-k8s.io/pod-group]", "scheduling.x-k8s.io/v1alpha1"},
    GangConvention{"metadata.labels[pod-group.scheduling.sigs.k8s.io]", "scheduling.sigs.k8s.io/v1alpha1"},
    GangConvention{"metadata.labels[pod-group.scheduling.sigs.k8s.io]", "scheduling.x-k8s.io/v1alpha1"},
    GangConvention{"metadata.annotations[scheduling.k8s.io/group-name]", "scheduling.volcano.sh/v1beta1"},
    GangConvention{"metadata.annotations[scheduling.volcano.sh/group-name]", "scheduling.volcano.sh/v1beta1"},
    GangConvention{"metadata.annotations[pod-group-name]", "scheduling.run.ai/v2alpha2"},
    GangConvention{"spec.schedulingGroup.podGroupName", "scheduling.k8s.io/v1alpha2"},
    GangConvention{"spec.schedulingGroup.podGroupName", "scheduling.k8s.io/v1alpha3"},
    GangConvention{"spec.schedulingGroup.podGroupName", "scheduling.k8s.io/v1beta1"},
    GangConvention{"metadata.annotations[yunikorn.apache.org/task-group-name]", ""},
};

/// The convention by which the pod names a gang, or null.
inline const GangConvention* gang_convention_of(Value pod) {
  for (const GangConvention& convention : gang_conventions) {
    if (convention.name_in(pod)) return &convention;
  }
  return nullptr;
}

}  // namespace hoist::manifest
