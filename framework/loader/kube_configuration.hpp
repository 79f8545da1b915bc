#pragma once

#include <string>
#include <vector>

#include "loader/profile_spec.hpp"
#include "loader/setting.hpp"
#include "model/value_pool.hpp"

namespace hoist::loader {

/// Where a KubeSchedulerConfiguration finds the profile and the plugins that it builds on.
class ProfileSource {
 public:
  virtual ~ProfileSource() = default;

  /// `source` is a bundled name, or a file relative to the working folder.
  virtual std::vector<ProfileSpec> read(const std::string& source) = 0;
  /// The plugin that `name` holds, as a bundled profile finds it, with no settings. If there is none, the result has
  /// no library, and its PluginSpec::if_unknown suggests a bundled plugin or one of `others`.
  virtual PluginSpec bundled_plugin(const Setting& name, const std::vector<PluginSpec>& others) = 0;
};

/// The profiles of a KubeSchedulerConfiguration. What hoist must know of kube-scheduler's plugins by name is data, in
/// the bundled kube-scheduler.json. Throws InputError.
std::vector<ProfileSpec> read_kube_configuration(const Setting& root, ProfileSource& reader, model::ValuePool& pool);

}  // namespace hoist::loader
