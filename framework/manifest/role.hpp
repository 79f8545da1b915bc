#pragma once

#include <cstdint>

namespace hoist::manifest {

/// What the reader itself makes of a kind.
enum class Role : uint8_t {
  other,
  node,
  pod,
  name_space,
  service,
  priority_class,
  runtime_class,
  limit_range,
  storage_class,
  volume,
  claim,
  budget,
  // Workloads, from here on.
  deployment,
  replica_set,
  replication_controller,
  stateful_set,
  daemon_set,
  job,
  cron_job,
};

constexpr bool is_workload(Role role) { return role >= Role::deployment; }

}  // namespace hoist::manifest
