#include "loader/library_copies.hpp"

#include <unistd.h>

#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

#include "model/input_error.hpp"

namespace hoist::loader {
namespace {

namespace fs = std::filesystem;

struct Copies {
  ~Copies() {
    std::error_code ignored;
    if (!folder.empty()) fs::remove_all(folder, ignored);
  }

  std::recursive_mutex lock;
  fs::path folder;
  std::map<fs::path, fs::path> substitutes;
};

Copies& copies() {
  static Copies instance;
  return instance;
}

}  // namespace

fs::path folder_of_copies() {
  const std::lock_guard lock(copies().lock);
  // A cleaner of the temporary folder may have removed it.
  if (!copies().folder.empty() && fs::exists(copies().folder)) return copies().folder;
  std::string folder = fs::temp_directory_path() / "hoist-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder);
  return copies().folder = folder;
}

void adopt_folder_of_copies(const fs::path& folder) {
  const std::lock_guard lock(copies().lock);
  copies().folder = folder;
}

void substitute_copy(const fs::path& bad, const fs::path& good) {
  const std::lock_guard lock(copies().lock);
  copies().substitutes[bad] = good;
}

fs::path private_copy_of(const fs::path& library) {
  const auto refuse = [&](const std::string& cause) {
    throw model::InputError("library " + library.string() + " " + cause + ": " +
                            std::generic_category().message(errno));
  };
  std::ifstream original(library, std::ios::binary);
  if (!original) refuse("cannot be read");
  std::ostringstream read;
  read << original.rdbuf();
  const std::string content = std::move(read).str();

  const std::lock_guard lock(copies().lock);
  const fs::path copy = folder_of_copies() / std::to_string(std::hash<std::string>{}(content)) / library.filename();
  if (const auto found = copies().substitutes.find(copy); found != copies().substitutes.end()) return found->second;
  if (fs::exists(copy)) return copy;
  fs::create_directories(copy.parent_path());
  const fs::path partial = copy.string() + ".part";
  if (!(std::ofstream(partial, std::ios::binary) << content).flush()) refuse("cannot be copied to " + copy.string());
  fs::rename(partial, copy);
  return copy;
}

}  // namespace hoist::loader
