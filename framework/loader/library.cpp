#include "loader/library.hpp"

#include <link.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "loader/library_copies.hpp"
#include "model/input_error.hpp"

namespace hoist::loader {
namespace {

namespace dll = boost::dll;
namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& file, const std::string& cause) {
  throw model::InputError("library " + file.string() + " " + cause);
}

/// The system's loader maps a half-written file without a word, and the process then dies of SIGBUS.
bool is_cut_short(const fs::path& file) {
  ElfW(Ehdr) header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + size_t{header.e_shnum} * header.e_shentsize > fs::file_size(file);
}

/// What dlerror said, without Boost's wrapping and the path that the message has already.
std::string loader_message(std::string_view what, const fs::path& opened) {
  constexpr std::string_view opening = "(dlerror system message: ";
  if (const size_t at = what.find(opening); at != std::string_view::npos) {
    what = what.substr(0, what.rfind("): ")).substr(at + opening.size());
  }
  if (const std::string path = opened.string() + ": "; what.starts_with(path)) what.remove_prefix(path.size());
  return std::string(what);
}

dll::shared_library load(const fs::path& file, const fs::path& opened) {
  if (is_cut_short(opened)) refuse(file, "cannot be loaded: the file is cut short");
  try {
    return dll::shared_library(opened, dll::load_mode::rtld_now | dll::load_mode::rtld_local);
  } catch (const std::system_error& error) {
    refuse(file, "cannot be loaded: " + loader_message(error.what(), opened));
  }
}

/// The plugin's table at this host's size.
hoist_plugin complete(const fs::path& file, const hoist_plugin* theirs) {
  hoist_plugin plugin{};
  if (theirs != nullptr) std::memcpy(&plugin, theirs, std::min<size_t>(theirs->size, sizeof plugin));
  if (plugin.name == nullptr) refuse(file, "has a plugin without a name, or whose `size` is not set");
  if (plugin.create == nullptr || plugin.destroy == nullptr || plugin.extension == nullptr) {
    refuse(file, "has a plugin, " + std::string(plugin.name) + ", that lacks `create`, `destroy` or `extension`");
  }
  plugin.size = sizeof plugin;
  if (plugin.version == nullptr) plugin.version = "";
  if (plugin.description == nullptr) plugin.description = "";
  return plugin;
}

/// Keeps the handle for good.
const dll::shared_library& load_for_good(const Loading& loading) {
  struct Handles {
    std::mutex lock;
    std::map<fs::path, dll::shared_library> by_file;
  };
  static auto* const handles = new Handles;
  const std::unique_ptr<const Loading, void (*)(const Loading*)> scope(now_loading = &loading,
                                                                       [](const Loading*) { now_loading = nullptr; });
  dll::shared_library code = load(loading.file, loading.loaded_from);
  const std::lock_guard lock(handles->lock);
  return handles->by_file.try_emplace(loading.loaded_from, std::move(code)).first->second;
}

}  // namespace

Library open_library(const fs::path& file, bool private_copy) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    refuse(file, "cannot be loaded: " + (error ? error.message() : "it is not a file"));
  }
  Library library{.file = fs::absolute(file), .loaded_from = private_copy ? private_copy_of(file) : fs::absolute(file)};
  const dll::shared_library& code = load_for_good({library.file, library.loaded_from});

  if (!code.has(HOIST_ENTRY_SYMBOL)) refuse(file, "is no hoist plugin: it does not export " HOIST_ENTRY_SYMBOL);
  const auto& entry = code.get<const hoist_library>(HOIST_ENTRY_SYMBOL);
  if (entry.abi_major != HOIST_ABI_MAJOR) {
    refuse(file, "was built for plugin ABI " + std::to_string(entry.abi_major) + ", and this hoist has ABI " +
                     std::to_string(HOIST_ABI_MAJOR) + "; rebuild it with this version's SDK");
  }
  if (entry.plugin_count == 0 || entry.plugins == nullptr) refuse(file, "exports no plugins");

  std::set<std::string_view> names;
  for (const hoist_plugin* theirs : std::span(entry.plugins, entry.plugin_count)) {
    const char* name = library.plugins.emplace_back(std::make_shared<hoist_plugin>(complete(file, theirs)))->name;
    if (!names.insert(name).second) refuse(file, "exports two plugins named " + std::string(name));
  }
  library.abi_minor = entry.abi_minor;
  return library;
}

}  // namespace hoist::loader
