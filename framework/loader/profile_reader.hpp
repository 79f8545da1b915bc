#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/profile_spec.hpp"
#include "loader/setting.hpp"
#include "model/value_pool.hpp"

namespace hoist::loader {

/// Reads profiles and resolves `extends`. It loads no library. Throws InputError.
class ProfileReader {
 public:
  explicit ProfileReader(model::ValuePool& pool) : pool_(pool) {}

  /// `source` is a bundled name, or a file relative to the working folder.
  std::vector<ProfileSpec> read(const std::string& source);
  /// The plugin that `name` holds, as a bundled profile finds it, with no settings. If there is none, the error
  /// suggests one of those or of `others`.
  PluginSpec bundled_plugin(const Setting& name, const std::vector<PluginSpec>& others);

 private:
  std::vector<ProfileSpec> read_file(const std::filesystem::path& file);
  ProfileSpec read_profile(const Setting& root, const std::filesystem::path& file);
  ProfileSpec read_parent(const Setting& extends, const std::filesystem::path& child);
  void apply(const Setting& entry, const std::filesystem::path& file, std::vector<PluginSpec>& plugins);

  model::ValuePool& pool_;
  /// The files that are being read, each extending the next.
  std::vector<std::filesystem::path> chain_;
};

}  // namespace hoist::loader
