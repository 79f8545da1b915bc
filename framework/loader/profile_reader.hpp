#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/kube_configuration.hpp"
#include "loader/profile_spec.hpp"
#include "loader/setting.hpp"
#include "model/value_pool.hpp"

namespace hoist::loader {

/// Reads profiles and resolves `extends`. It loads no library. Throws InputError.
class ProfileReader final : public ProfileSource {
 public:
  explicit ProfileReader(model::ValuePool& pool) : pool_(pool) {}

  std::vector<ProfileSpec> read(const std::string& source) override;
  PluginSpec bundled_plugin(const Setting& name, const std::vector<PluginSpec>& others) override;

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
