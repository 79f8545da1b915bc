#pragma once

#include <cstddef>
#include <hoist/value.hpp>
#include <map>
#include <string>

namespace hoist::engine {

/// A file for plugins, such as that of --queues.
struct Input {
  std::string path;
  Value content;
  Value text;  ///< the file before parsing, as a string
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
};

}  // namespace hoist::engine
