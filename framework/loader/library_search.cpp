#include "loader/library_search.hpp"

#include <cstdlib>
#include <hoist/suggest.hpp>
#include <set>
#include <sstream>

#include "loader/installation.hpp"
#include "model/input_error.hpp"

namespace hoist::loader {

namespace fs = std::filesystem;

std::vector<fs::path> library_search_path(std::span<const fs::path> plugin_dirs) {
  std::vector<fs::path> folders;
  for (const fs::path& folder : plugin_dirs) {
    std::error_code unreadable;
    if (!fs::is_directory(folder, unreadable)) {
      throw model::InputError("--plugin-dir " + folder.string() + ": no such folder");
    }
    folders.push_back(folder);
  }
  const char* variable = std::getenv("HOIST_PLUGIN_PATH");
  std::istringstream list(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(bundled_plugin_dir());
  return folders;
}

std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code no_such_folder;
  for (const fs::path& file : fs::directory_iterator(folder, no_such_folder)) {
    if (file.extension() == ".so") files.insert(file);
  }
  return {files.begin(), files.end()};
}

fs::path find_library(const std::string& library, const fs::path& base, std::span<const fs::path> search_path) {
  if (library.find('/') != std::string::npos) return base / (library.starts_with("./") ? library.substr(2) : library);

  const bool is_file_name = library.ends_with(".so");
  std::vector<fs::path> folders(search_path.begin(), search_path.end());
  if (is_file_name) folders.insert(folders.begin(), base.empty() ? "." : base);

  std::string searched;
  std::set<std::string> known;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : libraries_in(folder)) {
      std::string name = is_file_name ? file.filename() : file.stem();
      if (!is_file_name && name != library && name.starts_with("lib")) name.erase(0, 3);
      if (name == library) return file;
      known.insert(name);
    }
    searched.append(searched.empty() ? "" : ", ").append(folder);
  }
  throw model::InputError("library \"" + library + "\" was not found in " + searched + suggest(library, known));
}

}  // namespace hoist::loader
