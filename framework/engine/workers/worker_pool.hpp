#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/workers/worker.hpp"

namespace hoist::engine {

/// The workers of one scheduler. Between calls, all of their views show the same cluster.
class WorkerPool {
 public:
  /// Creates Options::workers workers, and at least one. Throws InputError.
  WorkerPool(Environment& environment, std::span<const loader::Profile> profiles);

  Worker& main() const { return *workers_.front(); }
  std::span<const std::unique_ptr<Worker>> all() const { return workers_; }

  /// Calls `act(main(), turn)` on the calling thread, and repeats what it commits on the other workers' views.
  template <class Act>
  void on_main_worker(Backlog& backlog, Listener& listener, const Act& act) {
    std::vector<Change> journal;
    Turn turn({backlog, listener, workers_.size() > 1 ? &journal : nullptr});
    act(main(), turn);
    for (const auto& other : all().subspan(1)) {
      for (const Change& change : journal) change.apply_to(other->view());
    }
  }

  /// Schedules with a thread for each worker, until no pod is ready. The main worker runs on the calling thread.
  void run_in_parallel(Backlog& backlog, Listener& listener);

 private:
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace hoist::engine
