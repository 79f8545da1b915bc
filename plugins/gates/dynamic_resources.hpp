#pragma once

#include <hoist/device_classes.hpp>
#include <hoist/plugin.hpp>

namespace hoist::gates {

/// For profiles of release 1, which name this library. A pod that is bound without its devices could never start.
class DynamicResources {
 public:
  static constexpr auto description = "Keeps pods that need devices pending. The library devices allocates them.";
  static constexpr auto depends = Depends::node;
  static constexpr auto sleeps_through = Change::pods;

  explicit DynamicResources(Setup& setup) : cluster_(setup.cluster()), backed_(setup) {
    setup.declare_pod_fields({"spec.resourceClaims.name", "extended_requests.resource"});
  }

  static Skip skips(Pod pod) {
    return skip_if(pod["spec"]["resourceClaims"].empty(), Skip::pre_filter) |
           skip_if(pod["extended_requests"].empty(), Skip::filter);
  }

  void on_object(const ObjectEvent& object) { backed_.on_object(object); }

  static Admission pre_filter(PodState /*state*/, Pod /*pod*/) {
    return Admission::refuse(R"(pod has resourceClaims, for which DynamicResources needs "library": "devices")");
  }

  /// NodeResourcesFit leaves a resource that a class backs to this plugin.
  Verdict filter(Pod pod, Node node) const {
    for (const Value row : pod["extended_requests"].items()) {
      if (!backed_.class_of(row["resource"]) || cluster_.resource(row["resource"]).allocatable(node) > 0) continue;
      return reject(R"(node(s) had only devices, for which DynamicResources needs "library": "devices")");
    }
    return pass;
  }

 private:
  Cluster cluster_;
  BackedResources backed_;
};

}  // namespace hoist::gates
