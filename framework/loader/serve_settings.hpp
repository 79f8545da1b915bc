#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/profile.hpp"

namespace hoist::loader {

/// What a KubeSchedulerConfiguration says about the process rather than about its profiles. A member that the file
/// leaves out has kube-scheduler's default, or is empty or nullopt where hoist has a default of its own.
struct ServeSettings {
  bool operator==(const ServeSettings&) const = default;

  bool leader_elect = true;
  std::string lease_name;
  std::string lease_space;
  std::chrono::nanoseconds lease_duration = std::chrono::seconds(15);
  std::chrono::nanoseconds renew_deadline = std::chrono::seconds(10);
  std::chrono::nanoseconds retry_period = std::chrono::seconds(2);

  std::string kubeconfig;
  std::optional<double> qps;  ///< negative for no limit
  std::optional<int32_t> burst;

  /// One line for each setting that `serve` does not honour.
  std::vector<std::string> warnings;
};

/// The settings of the KubeSchedulerConfiguration that `profiles` came from or extend, or nullopt if there is none.
/// Throws InputError if they are malformed, or if two such files disagree.
std::optional<ServeSettings> read_serve_settings(std::span<const Profile> profiles);

}  // namespace hoist::loader
