#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>

namespace hoist::kube {

template <class Result>
struct TaskResult {
  void return_value(Result value) { result = std::move(value); }
  Result take() { return std::move(result); }

  Result result{};
};

template <>
struct TaskResult<void> {
  void return_void() {}
  void take() {}
};

/// A coroutine that runs once it is awaited or started. Destroying it cancels it, with all that it waits for.
///
/// GCC 12 destroys aggregates and lambdas twice if they are made inside a co_await expression: name them first.
template <class Result = void>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct Ending : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle task) noexcept {
      if (task.promise().caller) return task.promise().caller;
      if (const auto ended = std::move(task.promise().ended)) ended();
      return std::noop_coroutine();
    }
  };

  struct promise_type : TaskResult<Result> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Ending final_suspend() noexcept { return {}; }
    /// An exception in a task that nobody awaits is thrown out of the event loop.
    void unhandled_exception() {
      if (!caller) throw;
      failure = std::current_exception();
    }

    std::coroutine_handle<> caller;
    std::function<void()> ended;
    std::exception_ptr failure;
  };

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    const Task replaced(std::exchange(handle_, std::exchange(other.handle_, {})));
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// Runs the task up to its first wait. `ended` may destroy the task.
  void start(std::function<void()> ended = {}) {
    handle_.promise().ended = std::move(ended);
    Handle(handle_).resume();
  }
  bool running() const { return handle_ && !handle_.done(); }

  bool await_ready() const { return false; }
  Handle await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  Result await_resume() {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return handle_.promise().take();
  }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// Tasks that run side by side, one for each key. A task leaves the set when it ends, and must not cancel itself.
class TaskSet {
 public:
  TaskSet() = default;
  TaskSet(const TaskSet&) = delete;
  TaskSet& operator=(const TaskSet&) = delete;

  /// Cancels the task that had the key before.
  void start(const std::string& key, Task<> task) {
    (tasks_[key] = std::move(task)).start([this, key] { tasks_.erase(key); });
  }
  void cancel(const std::string& key) { tasks_.erase(key); }
  bool contains(const std::string& key) const { return tasks_.contains(key); }
  size_t size() const { return tasks_.size(); }

 private:
  std::unordered_map<std::string, Task<>> tasks_;
};

}  // namespace hoist::kube
