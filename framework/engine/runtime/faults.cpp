#include "engine/runtime/faults.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "engine/runtime/call_stack.hpp"
#include "loader/library.hpp"

namespace hoist::engine {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr std::chrono::milliseconds tick(100);
constexpr int64_t constructor_allowance = 30;

/// Text that a signal handler can build.
class Line {
 public:
  Line& operator<<(std::string_view text) {
    for (const char letter : text.substr(0, letters_.size() - size_)) {
      letters_[size_++] = static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
    return *this;
  }
  Line& operator<<(int64_t number) {
    std::array<char, 20> digits{};
    return *this << std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
  Line& operator<<(const Subject& subject) {
    return *this << subject.space.text() << (subject.space ? "/" : "") << subject.name.text();
  }
  std::string_view text() const { return {letters_.data(), size_}; }

 private:
  std::array<char, 1024> letters_{};
  size_t size_ = 0;
};

/// The list only grows, so a signal handler can walk it.
struct KnownLibrary {
  const void* base;
  std::string plugin;
  std::string library;
  std::string loaded_from;
  const KnownLibrary* next;
};

enum class Hang : uint8_t { none, in_innermost_call, in_outermost_call };

struct WatchedThread {
  WatchedThread();
  ~WatchedThread();

  pthread_t id = pthread_self();
  CallStack& stack = call_stack;
  std::vector<char> signal_stack;  ///< for a stack overflow
  uint32_t outermost_calls = 0;    ///< the rest is the watchdog's
  uint32_t nested_calls = 0;
  int64_t ticks = 0;
  int64_t ticks_in_one_nested_call = 0;
};

/// Never destroyed, because the watchdog outlives `main`.
struct Watchdog {
  std::mutex lock;
  std::vector<WatchedThread*> threads;
  bool started = false;
};
Watchdog& watchdog() {
  static auto* const instance = new Watchdog;
  return *instance;
}

std::atomic<int64_t> limit_in_seconds = 0;
std::atomic<FaultHandler> fault_handler = nullptr;
std::atomic<const KnownLibrary*> known_libraries = nullptr;
std::atomic<Hang> hang = Hang::none;
std::atomic<int> fatal_signal = 0;  ///< set by the first fault
std::array<struct sigaction, NSIG> earlier_actions{};

/// Counts ticks and not time, so that a process which was frozen, or held in a debugger, is not taken for hung.
void check(WatchedThread& thread) {
  const uint32_t outermost = thread.stack.outermost_calls.load(std::memory_order_relaxed);
  const uint32_t nested = thread.stack.nested_calls.load(std::memory_order_relaxed);
  const bool moved = std::exchange(thread.outermost_calls, outermost) != outermost;
  thread.ticks = moved || thread.stack.top.load(std::memory_order_relaxed) == nullptr ? 0 : thread.ticks + 1;
  const bool in_same_call = std::exchange(thread.nested_calls, nested) == nested;
  thread.ticks_in_one_nested_call = in_same_call ? thread.ticks_in_one_nested_call + 1 : 0;

  const int64_t limit = std::chrono::seconds(limit_in_seconds) / tick;
  if (thread.ticks != limit * (thread.stack.creating ? constructor_allowance : 1)) return;
  hang = thread.ticks_in_one_nested_call > limit / 2 ? Hang::in_innermost_call : Hang::in_outermost_call;
  pthread_kill(thread.id, SIGABRT);
}

[[noreturn]] void run_watchdog() {
  while (true) {
    std::this_thread::sleep_for(tick);
    const std::lock_guard lock(watchdog().lock);
    for (WatchedThread* thread : watchdog().threads) check(*thread);
  }
}

WatchedThread::WatchedThread() {
  // A sanitizer has given the thread a signal stack already, and expects to find it again.
  if (stack_t known{}; sigaltstack(nullptr, &known) == 0 && (known.ss_flags & SS_DISABLE) != 0) {
    signal_stack.resize(size_t{64} << 10);
    const stack_t ours{signal_stack.data(), 0, signal_stack.size()};
    sigaltstack(&ours, nullptr);
  }
  const std::lock_guard lock(watchdog().lock);
  watchdog().threads.push_back(this);
  if (!std::exchange(watchdog().started, true)) std::thread(run_watchdog).detach();
}

const KnownLibrary* library_on_stack() {
  std::array<void*, 64> addresses{};
  for (const void* address : std::span(addresses.data(), backtrace(addresses.data(), addresses.size()))) {
    Dl_info found{};
    if (dladdr(address, &found) == 0) continue;
    for (const KnownLibrary* known = known_libraries; known != nullptr; known = known->next) {
      if (known->base == found.dli_fbase) return known;
    }
  }
  return nullptr;
}

void describe_call(const CallFrame& frame, Line& message, Line& pod) {
  const Subject* subject = call_stack.subject;
  const bool subject_is_pod = subject != nullptr && subject->kind == "Pod";
  message << " in " << frame.plugin.name_of_call(frame.function);
  if (frame.pod != nullptr) {
    const Subject own{"Pod", Value(frame.pod->name_space), Value(frame.pod->name)};
    message << ", for pod " << own;
    // A trial tells the plugin of running pods, but it is the pending pod that can be held back.
    pod << (subject_is_pod && frame.pod->node != HOIST_NONE ? *subject : own);
    if (subject_is_pod && (subject->name != own.name || subject->space != own.space)) {
      message << ", in an attempt of pod " << *subject;
    }
  } else if (subject != nullptr) {
    message << ", for " << (subject_is_pod ? "pod" : subject->kind) << " " << *subject;
    if (subject_is_pod) pod << *subject;
  }
}

/// Does nothing unless a plugin is to blame.
void report(std::string_view what) {
  const CallFrame* frame = call_stack.top;
  while (hang == Hang::in_outermost_call && frame != nullptr && frame->outer != nullptr) frame = frame->outer;
  Line message;
  Line pod;
  Fault fault;
  if (frame != nullptr) {
    describe_call(*frame, message << "plugin " << frame->plugin.config().name << " " << what, pod);
    fault = {{}, frame->plugin.config().library.native(), frame->plugin.config().loaded_from.native()};
  } else if (const loader::Loading* loading = loader::now_loading) {
    message << "library " << loading->file.native() << " " << what << " while it was being loaded";
    fault = {{}, loading->file.native(), loading->loaded_from.native()};
  } else if (const KnownLibrary* known = library_on_stack()) {
    message << "plugin " << known->plugin << " " << what << " on a thread of its own";
    fault = {{}, known->library, known->loaded_from};
  } else {
    return;
  }
  fault.message = message.text();
  fault.pod = pod.text();
  for (const std::string_view part : {std::string_view("hoist: error: "), fault.message, std::string_view("\n")}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  fault_handler.load()(fault);
}

/// The first thread with a fault deals with it.
void claim_fault(int number) {
  for (int none = 0; !fatal_signal.compare_exchange_strong(none, number); none = 0) pause();
}

void on_fatal_signal(int number, siginfo_t* info, void* /*context*/) {
  const bool from_outside = info->si_code <= 0 && info->si_pid != getpid();
  // The call has returned just as its time ran out.
  if (number == SIGABRT && call_stack.top == nullptr && hang.exchange(Hang::none) != Hang::none) return;
  if (!from_outside) {
    claim_fault(number);
    Line what;
    if (hang != Hang::none) {
      what << "did not return within " << limit_in_seconds * (call_stack.creating ? constructor_allowance : 1) << " s";
    } else {
      what << "crashed (" << sigdescr_np(number) << ")";
    }
    report(what.text());
  }
  sigaction(number, &earlier_actions[number], nullptr);
  raise(number);
}

/// `exit` runs this before any static destructor, so a plugin that calls it is caught while the process is still whole.
WatchedThread::~WatchedThread() {
  if (stack.top != nullptr) {
    claim_fault(SIGABRT);
    report("ended the process");
  }
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (!signal_stack.empty()) sigaltstack(&none, nullptr);
  const std::lock_guard lock(watchdog().lock);
  std::erase(watchdog().threads, this);
}

[[noreturn]] void end_process(const Fault& /*fault*/) {
  dump_core();
  _exit(3);
}

}  // namespace

void catch_faults(std::chrono::seconds call_limit) {
  limit_in_seconds = call_limit.count();
  fault_handler = end_process;
  // The first call loads the unwinder, which a signal handler must not do.
  std::array<void*, 1> address{};
  backtrace(address.data(), address.size());

  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  // With these blocked, a second fault inside the handler ends the process.
  for (const int number : fatal_signals) sigaddset(&action.sa_mask, number);
  for (const int number : fatal_signals) sigaction(number, &action, &earlier_actions[number]);
}

void set_fault_handler(FaultHandler handler) { fault_handler = handler; }

/// A copy of the process takes the signal. Its one thread has the stack of the thread at fault.
void dump_core() {
  const pid_t child = _Fork();
  if (child > 0) waitpid(child, nullptr, 0);
  if (child != 0) return;
  sigset_t all;
  sigfillset(&all);
  std::signal(fatal_signal, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &all, nullptr);
  kill(getpid(), fatal_signal);
  _exit(3);
}

void watch_this_thread() {
  if (limit_in_seconds == 0) return;
  thread_local WatchedThread thread;
}

void note_library(const void* code, std::string_view plugin, std::string_view library, std::string_view loaded_from) {
  Dl_info found{};
  if (library.empty() || dladdr(code, &found) == 0) return;
  const std::lock_guard lock(watchdog().lock);
  for (const KnownLibrary* known = known_libraries; known != nullptr; known = known->next) {
    if (known->base == found.dli_fbase) return;
  }
  known_libraries = new KnownLibrary{found.dli_fbase, std::string(plugin), std::string(library),
                                     std::string(loaded_from), known_libraries};
}

}  // namespace hoist::engine
