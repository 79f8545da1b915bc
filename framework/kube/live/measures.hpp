#pragma once

#include <string>
#include <vector>

#include "engine/scheduler.hpp"

namespace hoist::kube {

/// An amount as the endpoints show it: cpu in cores, and all else in whole units.
inline double in_units(const std::string& resource, int64_t amount) {
  return static_cast<double>(amount) / (resource == "cpu" ? 1000 : 1);
}

/// The plugins' measures, and for each queue among them the quantity "pending": what the pending pods in the queue and
/// below it request. A plugin names each pod's queue, but only the host knows which pods are pending.
std::vector<engine::Measure> live_measures(engine::Scheduler& scheduler);

/// The JSON of /queues: the measures whose subject is "queue", grouped by queue and then by quantity.
std::string queues_page(const std::vector<engine::Measure>& measures);

}  // namespace hoist::kube
