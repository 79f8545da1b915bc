#pragma once

#include <filesystem>

/// Private copies of libraries, which a `cp` over the original cannot damage. They stay on disk for as long as the
/// process runs, and after a crash, because gdb reads symbols from them. Any thread may call these functions.
namespace hoist::loader {

/// A copy of the library as it is now, or that copy's substitute. Equal files of one name share a copy. Throws
/// InputError.
std::filesystem::path private_copy_of(const std::filesystem::path& library);
/// Has `private_copy_of` give the copy `good` in place of the copy `bad`.
void substitute_copy(const std::filesystem::path& bad, const std::filesystem::path& good);

/// Where the copies are: a new folder in the temporary folder, which is removed when `main` returns.
std::filesystem::path folder_of_copies();
/// Before any copy is made: uses the folder of the process that this one replaces.
void adopt_folder_of_copies(const std::filesystem::path& folder);

}  // namespace hoist::loader
