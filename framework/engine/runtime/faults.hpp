#pragma once

#include <chrono>
#include <string_view>

/// Crashes and hangs in plugins. After either the process cannot be trusted, so all that is left is to say who was at
/// fault, and to end or replace the process.
namespace hoist::engine {

/// No text in it has a zero byte.
struct Fault {
  std::string_view message;  ///< "plugin Seats crashed (Segmentation fault) in filter, for pod shop/web"
  std::string_view library;  ///< as the profile names it
  std::string_view loaded_from;
  /// The pod that was being scheduled, as "namespace/name". Empty if the fault came with no such pod.
  std::string_view pod;
};

/// Runs in a signal handler, after the message has been written to standard error. If it returns, the process ends as
/// it would have without hoist's handlers.
using FaultHandler = void (*)(const Fault& fault);

/// From now on, a fault is reported, and the process ends with status 3. A call that takes longer than `call_limit` is
/// a fault. A constructor has 30 times as long.
void catch_faults(std::chrono::seconds call_limit);
void set_fault_handler(FaultHandler handler);
/// For a FaultHandler that does not return: leaves a core file, if the system would have.
void dump_core();

/// A thread calls this before it calls a plugin.
void watch_this_thread();
/// Lets a crash on a plugin's own thread be traced to the plugin. `code` is any address in its library.
void note_library(const void* code, std::string_view plugin, std::string_view library, std::string_view loaded_from);

}  // namespace hoist::engine
