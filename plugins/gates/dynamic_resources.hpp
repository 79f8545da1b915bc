#pragma once

#include <hoist/plugin.hpp>

namespace hoist::gates {

/// A pod with resourceClaims that is bound without its devices being allocated could never start.
struct DynamicResources {
  static constexpr auto description = "Keeps a pod with resourceClaims pending, since hoist allocates no devices.";
  static constexpr auto sleeps_through = Change::all;

  explicit DynamicResources(Setup& setup) { setup.declare_pod_fields({"spec.resourceClaims.name"}); }

  static Skip skips(Pod pod) { return skip_if(pod["spec"]["resourceClaims"].empty(), Skip::pre_filter); }

  static Admission pre_filter(PodState /*state*/, Pod /*pod*/) {
    return Admission::refuse("pod has resourceClaims, and hoist does not support dynamic resource allocation");
  }
};

}  // namespace hoist::gates
