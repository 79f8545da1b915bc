#pragma once

#include <filesystem>
#include <string>

namespace hoist::inspect {

/// Copies the bundled template to `folder`, for a plugin called `name` in any of the usual spellings, and returns the
/// name of its class. Throws InputError, before it writes anything, if the name is unfit or one of the files exists.
std::string write_new_project(const std::string& name, const std::filesystem::path& folder);

}  // namespace hoist::inspect
