#pragma once

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/value.hpp>
#include <string_view>

namespace hoist {

/// Whether an API server would let a container request a resource of this name.
inline bool is_resource_name(std::string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage" || name.starts_with("hugepages-") ||
         name.find('/') != std::string_view::npos;
}

/// An init container that runs for as long as the pod.
inline bool is_sidecar(Value container) { return container["restartPolicy"] == "Always"; }

/// The most of `resource` that a pod's containers need at any one time. A container with no request for the resource
/// counts as requesting `unset`.
inline Milli containers_request(Value spec, std::string_view resource, Milli unset = 0) {
  const auto request = [&](Value container) {
    return parse_quantity(container["resources"]["requests"][resource].text()).value_or(unset);
  };
  Milli running = 0;
  Milli peak = 0;
  for (const Value container : spec["initContainers"].items()) {
    const Milli with_this = running + request(container);
    peak = std::max(peak, with_this);
    if (is_sidecar(container)) running = with_this;
  }
  for (const Value container : spec["containers"].items()) running += request(container);
  return std::max(running, peak);
}

inline Milli overhead(Value spec, std::string_view resource) {
  return parse_quantity(spec["overhead"][resource].text()).value_or(0);
}

/// A pod's effective request for `resource`: the pod-level request if there is one, or else that of the containers,
/// plus the pod's overhead.
inline int64_t pod_request(Value spec, std::string_view resource) {
  const bool has_pod_level = resource == "cpu" || resource == "memory" || resource.starts_with("hugepages-");
  const auto own = has_pod_level ? parse_quantity(spec["resources"]["requests"][resource].text()) : std::nullopt;
  return to_amount(resource, (own ? *own : containers_request(spec, resource)) + overhead(spec, resource));
}

}  // namespace hoist
