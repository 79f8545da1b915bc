#include "loader/installation.hpp"

#include <set>

namespace hoist::loader {

namespace fs = std::filesystem;

const fs::path& installation_root() {
  static const fs::path root = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return root;
}

fs::path bundled_plugin_dir() { return installation_root() / "lib/hoist"; }

fs::path bundled_data_dir() { return installation_root() / "share/hoist"; }

std::vector<std::string> bundled_profile_names() {
  std::set<std::string> names;
  std::error_code no_such_folder;
  for (const fs::path& file : fs::directory_iterator(bundled_data_dir() / "profiles", no_such_folder)) {
    if (file.extension() == ".json") names.insert(file.stem());
  }
  return {names.begin(), names.end()};
}

fs::path bundled_profile_file(const std::string& name) { return bundled_data_dir() / "profiles" / (name + ".json"); }

}  // namespace hoist::loader
