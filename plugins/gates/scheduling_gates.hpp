#pragma once

#include <hoist/plugin.hpp>

namespace hoist::gates {

struct SchedulingGates {
  static constexpr auto description =
      "Holds a pod back until its scheduling gates are removed, or if it has a value that hoist does not know.";
  static constexpr auto sleeps_through = Change::all;

  explicit SchedulingGates(Setup& setup) { setup.declare_pod_fields({"spec.schedulingGates", "unknown_value"}); }

  static Skip skips(Pod pod) {
    return skip_if(pod["spec"]["schedulingGates"].empty() && !pod["unknown_value"], Skip::pre_filter);
  }

  static Admission pre_filter(PodState /*state*/, Pod pod) {
    if (pod["spec"]["schedulingGates"].empty()) return Admission::hold(std::string(pod["unknown_value"].text()));
    std::string names;
    for (const Value gate : pod["spec"]["schedulingGates"].items()) {
      names.append(names.empty() ? "" : " ").append(gate["name"].text());
    }
    return Admission::hold("waiting for scheduling gates: [" + names + "]");
  }
};

}  // namespace hoist::gates
