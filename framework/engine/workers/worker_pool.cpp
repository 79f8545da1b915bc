#include "engine/workers/worker_pool.hpp"

#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace hoist::engine {
namespace {

/// A turn lasts about a microsecond, far less than it takes to put a thread to sleep and wake it.
class SpinLock {
 public:
  void lock() {
    constexpr int patience = 2000;
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
        if (spins > patience) std::this_thread::yield();
      }
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

/// Workers propose side by side, each on its own view, and take turns as the one committer. A worker begins its turn by
/// replaying the journal, which makes its view the true state; so no further copy is needed, and no plugin instance is
/// ever called from two threads at once.
///
/// The Order plugin belongs to the main view, and is busy whenever the main worker is. So that worker alone takes pods
/// from the backlog, during its turns, and leaves a few on a tray for the others.
class WorkerPool {
 public:
  WorkerPool(std::span<const std::unique_ptr<Worker>> workers, Backlog& backlog, Listener& listener)
      : workers_(workers), ledger_{backlog, listener, &journal_}, positions_(workers.size()) {}

  void run() {
    {
      std::vector<std::jthread> threads;
      for (size_t number = 1; number < workers_.size(); ++number)
        threads.emplace_back([this, number] { work(number); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(size_t number) {
    std::unique_lock turn(lock_);
    try {
      while (!finished_) {
        catch_up(number);
        if (number == 0) fill_tray();
        tray_.empty() ? idle(turn) : attempt(number, turn);
      }
    } catch (...) {
      if (!turn) turn.lock();
      failure_ = std::current_exception();
      finished_ = true;
    }
  }

  void attempt(size_t number, std::unique_lock<SpinLock>& turn) {
    const PodId pod = tray_.front();
    tray_.pop_front();
    if (!ledger_.backlog.has(pod)) return;
    ++busy_;
    turn.unlock();
    workers_[number]->propose(pod);
    turn.lock();
    --busy_;
    workers_[number]->conclude(ledger_, catch_up(number));
    positions_[number] = journal_.size();
  }

  static void idle(std::unique_lock<SpinLock>& turn) {
    turn.unlock();
    std::this_thread::yield();
    turn.lock();
  }

  /// Returns what it had missed, as HOIST_ON_ flags. A reservation takes room, as a pod does.
  uint32_t catch_up(size_t number) {
    View& view = workers_[number]->view();
    uint32_t missed = 0;
    for (size_t& position = positions_[number]; position < journal_.size(); ++position) {
      journal_[position].apply_to(view);
      missed |= journal_[position].effect() != 0 ? journal_[position].effect() : HOIST_ON_POD_ADDED;
    }
    ledger_.backlog.take_wake_requests(view);
    return missed;
  }

  void fill_tray() {
    while (tray_.size() < 2 * workers_.size()) {
      const PodId pod = ledger_.backlog.take(false);
      if (pod == no_pod) break;
      tray_.push_back(pod);
    }
    if (!tray_.empty() || busy_ > 0) return;
    // The pass is over. Any view's plugins may yet wake a pod, and no other worker is using its own.
    for (size_t number = 1; number < workers_.size(); ++number) catch_up(number);
    const PodId pod = ledger_.backlog.take(true);
    finished_ = pod == no_pod;
    if (!finished_) tray_.push_back(pod);
  }

  std::span<const std::unique_ptr<Worker>> workers_;
  SpinLock lock_;
  // The lock guards all of these.
  std::vector<Change> journal_;
  Ledger ledger_;
  std::vector<size_t> positions_;
  std::deque<PodId> tray_;
  size_t busy_ = 0;
  bool finished_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_parallel(std::span<const std::unique_ptr<Worker>> workers, Backlog& backlog, Listener& listener) {
  WorkerPool(workers, backlog, listener).run();
}

}  // namespace hoist::engine
