#pragma once

#include <hoist/abi/plugin.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace hoist::loader {

/// A loaded plugin library. It is never unloaded, because a thread that it started may still be running its code.
struct Library {
  std::filesystem::path file;
  uint32_t abi_minor = 0;
  /// Members that an older library lacks are zero. No string is null, and the three functions are there.
  std::vector<std::shared_ptr<const hoist_plugin>> plugins;
  std::filesystem::path loaded_from{};  ///< `file`, or a private copy of it
};

/// The library whose static initialisers this thread is running, for the report of a crash in one.
struct Loading {
  std::filesystem::path file;
  std::filesystem::path loaded_from;
};
inline constinit thread_local const Loading* now_loading = nullptr;

/// Throws InputError, with the file and the cause, unless it is a plugin library for this host.
///
/// Opening a path again runs the code that was first loaded from it. A private copy avoids that: see
/// library_copies.hpp.
Library open_library(const std::filesystem::path& file, bool private_copy = false);

}  // namespace hoist::loader
