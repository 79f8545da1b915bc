#pragma once

#include <hoist/ids.hpp>
#include <mutex>
#include <set>

#include "engine/live.hpp"
#include "engine/options.hpp"
#include "engine/runtime/wake_requests.hpp"
#include "model/value_pool.hpp"

namespace hoist::engine {

/// The settings, the clock and the value pool, which all workers share and may use at any time.
class Environment {
 public:
  Environment(model::ValuePool& pool, Options settings) : options(std::move(settings)), pool_(pool) {}

  /// Runs `use(pool)` under the pool's lock.
  template <class Use>
  auto with_pool(const Use& use) {
    const std::lock_guard lock(pool_lock_);
    return use(pool_);
  }

  bool time_passes() const { return options.mode != Mode::instant; }

  const Options options;
  /// Changes only while no worker runs.
  Time now = 0;
  WakeRequests wake_requests;
  /// See hoist_services.replaying. Like `leading`, it changes only while no worker runs.
  bool replaying = true;
  bool leading = false;
  /// Only in Mode::live, which has one worker.
  Outbox outbox;
  /// Offline, the causes for which pods would have waited before their bindings. Only the committer uses it.
  std::set<std::string> causes_of_waiting;

 private:
  model::ValuePool& pool_;
  std::mutex pool_lock_;
};

}  // namespace hoist::engine
