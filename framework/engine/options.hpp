#pragma once

#include <cstddef>
#include <functional>
#include <hoist/value.hpp>
#include <map>
#include <string>

namespace hoist::engine {

/// A file for plugins, such as that of --queues.
struct Input {
  std::string path;
  Value content;
  Value text;  ///< the file before parsing, as a string
  /// Why the file is no JSON or YAML document. That matters only to a plugin that asks for `content`.
  std::string error{};
};

enum class Mode {
  instant,    ///< all pods are there at once and none finishes: nothing is nominated, and delays count as over
  simulated,  ///< pods come and go on a virtual clock; victims leave at once
  live,       ///< victims take time to leave, and pods that name no loaded profile are left alone
};

struct Options {
  Mode mode = Mode::instant;
  unsigned workers = 1;
  bool cache = true;
  size_t cache_bytes = size_t{96} << 20;
  bool post_filter = true;  ///< if false, no pod is evicted or nominated
  bool time_plugins = false;
  std::map<std::string, Input, std::less<>> inputs;
  bool call_out = false;  ///< see hoist_services.may_call_out

  /// These two are for Mode::live. `callback_requested` may be called from any thread, and says that
  /// Scheduler::advance_to is due.
  std::function<std::string(const std::string& pod)> pod_uid{};
  std::function<void()> callback_requested{};
};

}  // namespace hoist::engine
