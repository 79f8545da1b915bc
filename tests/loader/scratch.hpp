#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "catch.hpp"
#include "model/input_error.hpp"

namespace hoist::loader::test {

namespace fs = std::filesystem;
using Catch::Contains;

inline fs::path fixture(const std::string& name) { return fs::path(FIXTURE_DIR) / ("lib" + name + ".so"); }

/// A folder for one test's files.
class Scratch {
 public:
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "hoist-test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(folder_); }

  fs::path write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }
  /// Overwrites the file in place, as `cp` does.
  fs::path copy(const fs::path& original, const fs::path& name) const {
    fs::copy_file(original, write(name, ""), fs::copy_options::overwrite_existing);
    return folder_ / name;
  }

 private:
  fs::path folder_;
};

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const model::InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace hoist::loader::test
