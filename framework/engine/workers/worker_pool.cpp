#include "engine/workers/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "engine/runtime/faults.hpp"

namespace hoist::engine {
namespace {

/// A turn lasts about a microsecond, far less than it takes to put a thread to sleep and wake it.
class SpinLock {
 public:
  void lock() {
    constexpr int spins_before_yielding = 2000;
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
        if (spins > spins_before_yielding) std::this_thread::yield();
      }
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

/// What the threads of one run share. Holding `lock` is having the turn, and the lock guards all that follows it.
struct ParallelRun {
  static constexpr uint64_t no_cycle = UINT64_MAX;

  /// Repeats on one worker's view the changes that it has not seen, and returns them as HOIST_ON_ flags.
  uint32_t catch_up(size_t worker) {
    uint32_t missed = 0;
    for (size_t& position = positions[worker]; position < journal.size(); ++position) {
      const Change& change = journal[position];
      change.apply_to(workers[worker]->view());
      missed |= change.effect() != 0 ? change.effect() : HOIST_ON_POD_ADDED;  // a nomination takes resources too
    }
    return missed;
  }

  std::span<const std::unique_ptr<Worker>> workers;
  Backlog& backlog;
  Listener& listener;

  SpinLock lock{};
  std::vector<Change> journal{};
  std::vector<size_t> positions = std::vector<size_t>(workers.size());  ///< how far each view has read the journal
  std::deque<PodId> next_pods{};                                        ///< taken from the backlog, for any worker
  size_t proposing = 0;                                                 ///< workers that have given up the turn
  uint64_t cycles_begun = 0;
  std::vector<uint64_t> cycles = std::vector(workers.size(), no_cycle);  ///< the number of each worker's current cycle
  bool finished = false;
  std::exception_ptr failure{};
};

/// The turn of one of several workers.
///
/// Workers propose side by side, each on its own view, and take turns as the one committer. A turn begins with
/// replaying the journal, which makes the worker's view the true state of the cluster. So there is no master copy of
/// the cluster, and no plugin instance is ever called from two threads at once.
class SharedTurn final : public Turn {
 public:
  SharedTurn(ParallelRun& run, size_t worker)
      : Turn({run.backlog, run.listener, &run.journal}), run_(run), worker_(worker), lock_(run.lock) {}

  void work() {
    watch_this_thread();
    try {
      // The worker's own commits are in its view already.
      while (run_.workers[worker_]->schedule_one(*this)) run_.positions[worker_] = run_.journal.size();
    } catch (...) {
      if (!lock_) lock_.lock();
      run_.failure = std::current_exception();
      run_.finished = true;
    }
  }

  PodId next_pod() override {
    run_.cycles[worker_] = ParallelRun::no_cycle;
    while (!run_.finished) {
      run_.catch_up(worker_);
      if (worker_ == 0) take_next_pods();
      if (run_.next_pods.empty()) {
        lock_.unlock();
        std::this_thread::yield();
        lock_.lock();
        continue;
      }
      const PodId pod = run_.next_pods.front();
      run_.next_pods.pop_front();
      if (!run_.backlog.is_taken(pod)) continue;  // the cycle of the pod's batch has dealt with it
      run_.cycles[worker_] = run_.cycles_begun++;
      return pod;
    }
    return no_pod;
  }

  void give_up() override {
    ++run_.proposing;
    lock_.unlock();
  }

  uint32_t regain() override {
    if (lock_) return 0;
    lock_.lock();
    --run_.proposing;
    return run_.catch_up(worker_);
  }

  uint32_t regain_in_order() override {
    uint32_t missed = regain();
    while (!run_.finished && std::ranges::min(run_.cycles) < run_.cycles[worker_]) {
      give_up();
      std::this_thread::yield();
      missed |= regain();
    }
    return missed;
  }

 private:
  /// The Order plugin is an instance of the main worker, and only that worker's thread may call it. So the main worker
  /// takes a few pods from the backlog in each of its turns, and leaves them for all workers.
  void take_next_pods() {
    while (run_.next_pods.size() < 2 * run_.workers.size()) {
      const PodId pod = run_.backlog.take(false);
      if (pod == no_pod) break;
      run_.next_pods.push_back(pod);
    }
    if (!run_.next_pods.empty() || run_.proposing > 0) return;
    // The pass is over, and no other worker is using its view. Their plugins may wake pods when they see the changes.
    for (size_t other = 1; other < run_.workers.size(); ++other) run_.catch_up(other);
    const PodId pod = run_.backlog.take(true);
    run_.finished = pod == no_pod;
    if (!run_.finished) run_.next_pods.push_back(pod);
  }

  ParallelRun& run_;
  size_t worker_;
  std::unique_lock<SpinLock> lock_;
};

}  // namespace

WorkerPool::WorkerPool(Environment& environment, std::span<const loader::Profile> profiles) {
  do {
    workers_.push_back(std::make_unique<Worker>(environment, profiles, workers_.empty()));
  } while (workers_.size() < environment.options.workers);
}

void WorkerPool::run_in_parallel(Backlog& backlog, Listener& listener) {
  ParallelRun run{workers_, backlog, listener};
  {
    std::vector<std::jthread> threads;
    for (size_t worker = 1; worker < workers_.size(); ++worker) {
      threads.emplace_back([&run, worker] { SharedTurn(run, worker).work(); });
    }
    SharedTurn(run, 0).work();
  }
  if (run.failure) std::rethrow_exception(run.failure);
}

}  // namespace hoist::engine
