#pragma once

#include <cstdint>

namespace hoist::manifest {

/// The kinds that the reader has rules for. Any other kind is only passed on to the plugins that declared it.
enum class Builtin : uint8_t {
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

constexpr bool is_workload(Builtin builtin) { return builtin >= Builtin::deployment; }

}  // namespace hoist::manifest
