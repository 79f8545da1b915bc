#pragma once

#include <algorithm>
#include <chrono>
#include <coroutine>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "kube/io/task.hpp"

namespace hoist::kube {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Instant = Clock::time_point;
using namespace std::chrono_literals;

class Alarm;

/// What the loop knows of a Transfer.
class Exchange {
 public:
  virtual ~Exchange() = default;
  /// `code` is libcurl's result.
  virtual void finish(int code) = 0;
  /// Ends the exchange at once, with `cause` as its error.
  virtual void abort(const std::string& cause) = 0;
};

/// Drives HTTP transfers and the tasks that wait for them, all on one thread.
class EventLoop {
 public:
  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  /// Blocks until there is something to dispatch, `descriptor` is readable, or `limit` has passed. Sends nothing.
  void wait(Duration limit, int descriptor = -1);
  /// Moves transfers on, and resumes the tasks whose alarms are due.
  void dispatch();
  /// Dispatches until `task` ends.
  void run(Task<> task);
  /// From any thread: has the loop's thread call `job`.
  void post(std::function<void()> job);

  /// Fails every transfer with `cause` and closes every connection, so that later transfers open new ones.
  void drop_connections(const std::string& cause);
  /// Of all replies' bodies so far.
  uint64_t bytes_received() const { return bytes_received_; }

  Task<> sleep(Duration time);
  /// A time from `least` up to twice that, so that clients which failed together do not return together.
  Duration jitter(Duration least);

 private:
  friend class Alarm;
  friend class Transfer;
  using Alarms = std::multimap<Instant, Alarm*>;

  void* multi_ = nullptr;
  std::set<Exchange*> transfers_;
  uint64_t bytes_received_ = 0;
  Alarms alarms_;
  std::minstd_rand random_{std::random_device{}()};
  std::mutex posted_lock_;  ///< also keeps `post` from seeing `multi_` while that is replaced
  std::vector<std::function<void()>> posted_;
};

/// A timer that one task waits on. Only the loop resumes the task, never the call that rings the alarm.
class Alarm {
 public:
  struct Wait : std::suspend_always {
    explicit Wait(Alarm& owner) : alarm(&owner) {}
    void await_suspend(std::coroutine_handle<> task) const { alarm->waiter_ = task; }
    Alarm* alarm;
  };

  explicit Alarm(EventLoop& loop) : loop_(loop) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() { clear(); }

  /// If several times are set, the earliest counts. A ring that finds no task waiting is lost.
  void ring_at(Instant when);
  void ring() { ring_at(Clock::now()); }
  Wait wait() { return Wait(*this); }

 private:
  friend class EventLoop;
  void clear();

  EventLoop& loop_;
  std::coroutine_handle<> waiter_;
  std::optional<EventLoop::Alarms::iterator> entry_;
};

/// The delay after `failures` failures in a row: `first`, doubling up to `longest`.
constexpr Duration backoff(int failures, Duration first, Duration longest) {
  return std::min(first * (int64_t{1} << std::clamp(failures - 1, 0, 16)), longest);
}

}  // namespace hoist::kube
