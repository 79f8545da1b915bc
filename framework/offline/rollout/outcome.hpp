#pragma once

#include <algorithm>
#include <hoist/quantity.hpp>
#include <map>
#include <optional>
#include <string>

#include "engine/outcome.hpp"

namespace hoist::offline {

/// How far the requests of some pods rose above their sum before the apply.
class ExtraRequests {
 public:
  /// `sign` is 1 for a pod that is made, and -1 for one that is deleted.
  void count(Value requests, int sign) {
    for (const auto [resource, amount] : requests.members()) {
      Milli& now = now_[resource.text()];
      now += Milli{sign} * amount.integer().value_or(0);
      if (now <= 0) continue;
      int64_t& most = peak_[resource.text()];
      most = std::max(most, static_cast<int64_t>(std::min<Milli>(now, max_amount)));
    }
  }
  /// By resource; one that never rose is left out.
  const std::map<std::string_view, int64_t>& peak() const { return peak_; }

 private:
  std::map<std::string_view, Milli> now_;
  std::map<std::string_view, int64_t> peak_;
};

/// Where one applied workload comes to rest.
struct WorkloadOutcome {
  std::string name;  ///< "namespace/name"
  Value kind;
  bool is_complete = false;
  int64_t replicas = 0;
  int64_t updated = 0;  ///< running pods with the new template
  int64_t old = 0;      ///< running pods with any other
  int64_t pending = 0;
  /// How many times the controller made or deleted pods, and what it did the last time.
  int64_t steps = 0;
  std::string last_step;
  ExtraRequests extra;

  // Only if it is stuck.
  std::string rule;  ///< why the controller takes no further step
  std::optional<engine::Unschedulable> blocked_pod;
};

}  // namespace hoist::offline
