#pragma once

#include <algorithm>
#include <chrono>
#include <coroutine>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "kube/io/task.hpp"

namespace hoist::kube {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Instant = Clock::time_point;
using namespace std::chrono_literals;

class Alarm;

/// What the loop tells when a transfer ends. Each easy handle has one as its CURLOPT_PRIVATE.
class TransferEnd {
 public:
  virtual ~TransferEnd() = default;
  /// `code` is a CURLcode.
  virtual void finish(int code) = 0;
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

  Task<> sleep(Duration time);
  /// A time from `least` up to twice that, so that clients which failed together do not return together.
  Duration jitter(Duration least);

 private:
  friend class Alarm;

  /// What the loop tells when a transfer ends. Each easy handle has one as its CURLOPT_PRIVATE.
  class TransferEnd {
   public:
    virtual ~TransferEnd() = default;
    /// `code` is a CURLcode.
    virtual void finish(int code) = 0;
  };
  friend class Transfer;
  using Alarms = std::multimap<Instant, Alarm*>;

  void* multi_ = nullptr;
  Alarms alarms_;
  std::minstd_rand random_{std::random_device{}()};
  std::mutex posted_lock_;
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
