#pragma once

#include <functional>
#include <optional>

#include "engine/scheduler.hpp"
#include "kube/api/kubeconfig.hpp"
#include "kube/api/lease.hpp"
#include "kube/live/configuration.hpp"
#include "kube/live/endpoints.hpp"
#include "kube/live/restarter.hpp"

namespace hoist::kube {

struct ServeOptions {
  Access access;
  RateLimit rate_limit;
  /// How often every pending pod is tried again, although nothing has changed.
  Duration sweep_period = 5min;
  std::optional<LeaseOptions> lease;
  std::optional<ListenAddress> listen;
  /// Reads profiles, libraries and inputs anew, on any thread. Throws InputError.
  std::function<Configuration()> load;
  /// The JSON that explains a pending pod.
  std::function<std::string(engine::Scheduler&, PodId)> explain;
};

enum class Ending { signalled, lease_lost };

/// Schedules a cluster until SIGTERM or SIGINT, or until the lease is lost.
Ending serve(ServeOptions options, Restarter& restarter);

}  // namespace hoist::kube
