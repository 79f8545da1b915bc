#pragma once

#include <memory>

#include "kube/api/kubeconfig.hpp"
#include "kube/io/subprocess.hpp"

namespace hoist::kube {

/// Keeps a user's identity current: reads its files again now and then, and runs its exec plugin when needed.
class Credentials {
 public:
  /// Throws InputError if one of the user's files cannot be read.
  explicit Credentials(User user);

  /// Returns null while an exec plugin is running and no earlier identity is valid. The caller then asks again.
  /// Throws std::runtime_error if the plugin failed.
  std::shared_ptr<const Identity> current();
  /// Call this when the server refused `identity`. Returns true if reading the credentials again could help.
  bool refused(const Identity& identity);

 private:
  void read_files();
  void poll_plugin();
  void accept_plugin_output(const std::string& output);
  void adopt(const std::string& token, std::string certificate, std::string key);

  User user_;
  std::shared_ptr<const Identity> identity_;
  Instant refresh_at_;
  Instant expires_at_ = Instant::max();
  std::optional<Subprocess> plugin_;
  Instant plugin_started_;
  std::string failure_;
};

}  // namespace hoist::kube
