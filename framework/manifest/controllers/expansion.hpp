#pragma once

#include <cstddef>
#include <vector>

#include "manifest/controllers/ownership.hpp"
#include "manifest/controllers/pod_maker.hpp"

namespace hoist::manifest {

/// The most memory that the pods of all workloads together may take.
inline constexpr size_t max_expansion_bytes = size_t{1} << 30;

/// Adds the pods that the workloads in `store` lack. Returns every pod in input order; a workload's new pods come at
/// the workload's own position.
Pods expand_workloads(const Store& store, const Ownership& ownership, PodMaker& maker, const model::ValuePool& pool,
                      int64_t max_replicas, Warnings& warnings);

}  // namespace hoist::manifest
