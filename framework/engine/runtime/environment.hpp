#pragma once

#include <hoist/ids.hpp>
#include <mutex>

#include "engine/options.hpp"
#include "model/value_pool.hpp"

namespace hoist::engine {

/// What all workers share.
class Environment {
 public:
  Environment(model::ValuePool& pool, Options settings) : options(std::move(settings)), pool_(pool) {}

  /// Runs `use(pool)` under the pool's lock.
  template <class Use>
  auto with_pool(const Use& use) {
    const std::lock_guard lock(pool_lock_);
    return use(pool_);
  }

  const Options options;
  /// Changes only while no worker runs.
  Time now = 0;

 private:
  model::ValuePool& pool_;
  std::mutex pool_lock_;
};

}  // namespace hoist::engine
