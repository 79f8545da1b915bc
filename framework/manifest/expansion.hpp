#pragma once

#include <cstddef>
#include <vector>

#include "manifest/census.hpp"
#include "manifest/pod_maker.hpp"

namespace hoist::manifest {

/// Of the values that all workloads together make.
inline constexpr size_t max_expansion_bytes = size_t{1} << 30;

/// Adds the pods that the workloads in `store` lack. Returns every pod in input order, in which a workload's new pods
/// stand where it does.
Pods expand_workloads(const Store& store, const Census& census, PodMaker& maker, const model::ValuePool& pool,
                      int64_t max_replicas, Warnings& warnings);

}  // namespace hoist::manifest
