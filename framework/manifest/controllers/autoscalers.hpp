#pragma once

#include <vector>

#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// The workloads whose `spec.replicas` a HorizontalPodAutoscaler or a KEDA ScaledObject would change, with the new
/// number: the nearest within the autoscaler's bounds, or with `to_max` the maximum.
std::vector<ObjectRecord> autoscaled_workloads(Editor& editor, const Kinds& kinds, const Store& store, bool to_max);

}  // namespace hoist::manifest
