#pragma once

#include <hoist/abi/plugin.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace hoist::loader {

/// A loaded plugin library. It stays loaded while any of its plugins is held, and perhaps longer.
struct Library {
  std::filesystem::path file;
  uint32_t abi_minor = 0;
  /// Members that an older library lacks are zero. No string is null, and the three functions are there.
  std::vector<std::shared_ptr<const hoist_plugin>> plugins;
};

/// Throws InputError, with the file and the cause, unless it is a plugin library for this host.
///
/// The system may keep a library resident after its last use, and opening its path again then runs the old code. A
/// private copy, made in the temporary folder and unlinked at once, avoids that, and survives a `cp` over the original.
Library open_library(const std::filesystem::path& file, bool private_copy = false);

}  // namespace hoist::loader
