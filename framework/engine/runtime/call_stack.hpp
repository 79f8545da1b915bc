#pragma once

#include <hoist/abi/cluster.h>

#include <atomic>
#include <hoist/value.hpp>
#include <utility>

#include "loader/profile.hpp"

/// Which plugin each thread is in, and for which pod. faults.hpp reads this from a signal handler on the same thread,
/// and reads the counters from another thread.
namespace hoist::engine {

class CallFrame;

using AnyFunction = void (*)();

/// A plugin, as far as the report of a fault needs it. Both members are safe in a signal handler.
class Callee {
 public:
  virtual const loader::PluginConfig& config() const = 0;
  /// The C++ member that a function of the plugin's tables stands for, such as "pre_filter".
  virtual std::string_view name_of_call(AnyFunction function) const = 0;

 protected:
  ~Callee() = default;
};

/// The pod, node or other object that the host is working on.
struct Subject {
  std::string_view kind;  ///< empty for none
  Value space;
  Value name;
};

struct CallStack {
  std::atomic<const CallFrame*> top = nullptr;
  std::atomic<uint32_t> nested_calls = 0;
  std::atomic<uint32_t> outermost_calls = 0;
  std::atomic<bool> creating = false;  ///< the outermost call is a plugin's constructor
  const Subject* subject = nullptr;
};

inline constinit thread_local CallStack call_stack;

/// Lives for one call of a plugin. Calls nest when a plugin runs a trial.
class CallFrame {
 public:
  CallFrame(const Callee& its_plugin, AnyFunction its_function, const hoist_pod* its_pod = nullptr)
      : plugin(its_plugin),
        function(its_function),
        pod(its_pod),
        outer(call_stack.top.load(std::memory_order_relaxed)) {
    count(outer != nullptr ? call_stack.nested_calls : call_stack.outermost_calls);
    call_stack.top.store(this, std::memory_order_release);
  }
  CallFrame(const CallFrame&) = delete;
  CallFrame& operator=(const CallFrame&) = delete;
  ~CallFrame() { call_stack.top.store(outer, std::memory_order_relaxed); }

  const Callee& plugin;
  const AnyFunction function;
  const hoist_pod* const pod;  ///< null if the call takes none
  const CallFrame* const outer;

 private:
  /// Only this thread writes, so the addition need not be atomic.
  static void count(std::atomic<uint32_t>& counter) {
    counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
};

/// Names the subject of the calls that are made during its life.
class SubjectScope {
 public:
  explicit SubjectScope(Subject subject) : subject_(subject), outer_(std::exchange(call_stack.subject, &subject_)) {}
  explicit SubjectScope(const hoist_pod& pod) : SubjectScope({"Pod", Value(pod.name_space), Value(pod.name)}) {}
  SubjectScope(const SubjectScope&) = delete;
  SubjectScope& operator=(const SubjectScope&) = delete;
  ~SubjectScope() { call_stack.subject = outer_; }

 private:
  Subject subject_;
  const Subject* outer_;
};

}  // namespace hoist::engine
