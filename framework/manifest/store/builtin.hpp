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
  resource_quota,
  controller_revision,
  autoscaler,
  scaled_object,
  device_class,
  resource_slice,
  resource_claim,
  resource_claim_template,
  custom_workload,  ///< any kind that a file of ReadOptions::workload_files describes
  // Kubernetes' own workloads, from here on.
  deployment,
  replica_set,
  replication_controller,
  stateful_set,
  daemon_set,
  job,
  cron_job,
};

constexpr bool is_workload(Builtin builtin) { return builtin >= Builtin::deployment; }

constexpr bool makes_pods(Builtin builtin) { return is_workload(builtin) || builtin == Builtin::custom_workload; }

/// Whether objects of the kind hold a pod template that a rolling update compares with others.
constexpr bool has_revisions(Builtin builtin) {
  return builtin == Builtin::deployment || builtin == Builtin::replica_set || builtin == Builtin::stateful_set ||
         builtin == Builtin::daemon_set || builtin == Builtin::controller_revision;
}

}  // namespace hoist::manifest
