#include "loader/library.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <fstream>
#include <set>
#include <span>
#include <string>

#include "model/input_error.hpp"

namespace hoist::loader {
namespace {

namespace dll = boost::dll;
namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& file, const std::string& cause) {
  throw model::InputError("library " + file.string() + " " + cause);
}

/// A copy under a name that no earlier load has used.
class TemporaryCopy {
 public:
  explicit TemporaryCopy(const fs::path& original) {
    std::string folder = fs::temp_directory_path() / "hoist-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder);
    file_ = folder / original.filename();
    std::error_code error;
    if (!fs::copy_file(original, file_, error)) {
      discard();
      refuse(original, "cannot be copied to " + folder + ": " + error.message());
    }
  }
  TemporaryCopy(const TemporaryCopy&) = delete;
  TemporaryCopy& operator=(const TemporaryCopy&) = delete;
  ~TemporaryCopy() { discard(); }

  const fs::path& file() const { return file_; }

 private:
  void discard() noexcept {
    std::error_code ignored;
    fs::remove_all(file_.parent_path(), ignored);
  }

  fs::path file_;
};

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

struct Loaded {
  dll::shared_library code;
  std::vector<hoist_plugin> plugins;
};

}  // namespace

Library open_library(const fs::path& file, bool private_copy) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    refuse(file, "cannot be loaded: " + (error ? error.message() : "it is not a file"));
  }
  const auto loaded = std::make_shared<Loaded>();
  loaded->code = private_copy ? load(file, TemporaryCopy(file).file()) : load(file, fs::absolute(file));

  if (!loaded->code.has(HOIST_ENTRY_SYMBOL)) refuse(file, "is no hoist plugin: it does not export " HOIST_ENTRY_SYMBOL);
  const auto& entry = loaded->code.get<const hoist_library>(HOIST_ENTRY_SYMBOL);
  if (entry.abi_major != HOIST_ABI_MAJOR) {
    refuse(file, "was built for plugin ABI " + std::to_string(entry.abi_major) + ", and this hoist has ABI " +
                     std::to_string(HOIST_ABI_MAJOR) + "; rebuild it with this version's SDK");
  }
  if (entry.plugin_count == 0 || entry.plugins == nullptr) refuse(file, "exports no plugins");

  std::set<std::string_view> names;
  for (const hoist_plugin* theirs : std::span(entry.plugins, entry.plugin_count)) {
    const char* name = loaded->plugins.emplace_back(complete(file, theirs)).name;
    if (!names.insert(name).second) refuse(file, "exports two plugins named " + std::string(name));
  }
  Library library{fs::absolute(file), entry.abi_minor, {}};
  for (const hoist_plugin& plugin : loaded->plugins) library.plugins.emplace_back(loaded, &plugin);
  return library;
}

}  // namespace hoist::loader
