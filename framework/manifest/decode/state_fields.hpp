#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "model/field_set.hpp"

/// The fields that the decoder reads beside KindInfo::fields. The decoder reaches them only through these accessors,
/// and each accessor adds its path to `all`, so a snapshot that keeps `all` has whatever the decoder needs.
namespace hoist::manifest {

class FieldAccessor {
 public:
  /// If the field is a list, `members` may name the only parts of its elements that are read.
  FieldAccessor(model::FieldSet& all, std::string_view path, std::initializer_list<std::string_view> members = {})
      : keys_(model::split_path(path)) {
    if (members.size() == 0) all.add(path);
    for (const std::string_view member : members) all.add(std::string(path).append(".").append(member));
  }

  Value operator()(Value object) const {
    for (const std::string_view key : keys_) object = object[key];
    return object;
  }

 private:
  std::vector<std::string_view> keys_;
};

struct NodeStateFields {
  model::FieldSet all;
  FieldAccessor taints{all, "spec.taints"};
  FieldAccessor allocatable{all, "status.allocatable"};
  FieldAccessor capacity{all, "status.capacity"};
};

/// Of a pod, and of a workload's template.
struct PodSpecFields {
  model::FieldSet all;
  FieldAccessor node_name{all, "spec.nodeName"};
  FieldAccessor containers{all, "spec.containers", {"name"}};
  FieldAccessor init_containers{all, "spec.initContainers", {"name"}};
  FieldAccessor volumes{all, "spec.volumes", {"name", "ephemeral"}};
};

struct PodStateFields {
  model::FieldSet all;
  FieldAccessor created{all, "metadata.creationTimestamp"};
  FieldAccessor deleted{all, "metadata.deletionTimestamp"};
  FieldAccessor owners{all, "metadata.ownerReferences"};
  FieldAccessor mirror{all, "metadata.annotations[kubernetes.io/config.mirror]"};
  FieldAccessor deletion_cost{all, "metadata.annotations[controller.kubernetes.io/pod-deletion-cost]"};
  FieldAccessor phase{all, "status.phase"};
  FieldAccessor started{all, "status.startTime"};
  FieldAccessor nominated{all, "status.nominatedNodeName"};
  FieldAccessor conditions{all, "status.conditions", {"type", "status", "reason"}};
  FieldAccessor allocated{all, "status.allocatedResources"};
  FieldAccessor resources{all, "status.resources"};
  FieldAccessor claimed_resources{all, "status.nodeAllocatableResourceClaimStatuses"};
  FieldAccessor container_statuses = statuses("status.containerStatuses");
  FieldAccessor init_container_statuses = statuses("status.initContainerStatuses");

 private:
  FieldAccessor statuses(std::string_view path) {
    return {all, path, {"name", "resources", "allocatedResources", "state.terminated.finishedAt"}};
  }
};

inline const PodSpecFields pod_spec;
inline const PodStateFields pod_state;

}  // namespace hoist::manifest
