#pragma once

#include <hoist/plugin.hpp>
#include <map>

namespace hoist::gates {

/// For a profile without gangs, which could only start part of a group.
class PodGroupGate {
 public:
  static constexpr auto description = "Holds back the members of a Kubernetes PodGroup that must be placed together.";
  static constexpr auto sleeps_through = Change::node | Change::pods;

  explicit PodGroupGate(Setup& setup) : cluster_(setup.cluster()) {
    setup.declare_pod_fields({"spec.schedulingGroup", "spec.workloadRef.name"});
    for (const std::string_view version : {"v1beta1", "v1alpha3", "v1alpha2"}) {
      setup.declare_object_fields("scheduling.k8s.io/" + std::string(version), "PodGroup", {"spec"});
    }
  }

  static Skip skips(Pod pod) {
    return skip_if(!pod["spec"]["schedulingGroup"] && !pod["spec"]["workloadRef"], Skip::pre_filter);
  }

  void on_object(const ObjectEvent& object) {
    const std::pair key(object.name_space ? object.name_space : cluster_.string("default"), object.name);
    object.fields ? void(specs_[key] = object.fields["spec"]) : void(specs_.erase(key));
  }

  Admission pre_filter(PodState state, Pod pod) const {
    const Value name = pod["spec"]["schedulingGroup"]["podGroupName"];
    if (!name) {
      return Admission::hold(std::string(pod["spec"]["workloadRef"] ? "spec.workloadRef" : "spec.schedulingGroup") +
                             " names a group in a form that hoist does not read");
    }
    const auto group = specs_.find({state.name_space(), name});
    const Value spec = group != specs_.end() ? group->second : Value();
    const bool is_plain = spec["schedulingConstraints"].empty() && !spec["parentCompositePodGroupName"];
    if (spec["schedulingPolicy"]["basic"] && is_plain) return {};
    return Admission::hold("the PodGroup " + std::string(state.name_space().text()) + "/" + std::string(name.text()) +
                           (spec ? " needs its pods placed together" : " does not exist yet") +
                           ", and this profile has no plugin for gangs; the profile batch has");
  }

 private:
  Cluster cluster_;
  std::map<std::pair<Value, Value>, Value> specs_;
};

}  // namespace hoist::gates
