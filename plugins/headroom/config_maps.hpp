#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "config.hpp"

namespace hoist::headroom {

/// YuniKorn's ConfigMaps that hold a queue tree, in any namespace, and which of them counts.
class ConfigMaps {
 public:
  static constexpr std::string_view main_name = "yunikorn-configs";
  static constexpr std::string_view defaults_name = "yunikorn-defaults";
  static constexpr std::string_view tree_path = "data[queues.yaml]";
  static constexpr std::string_view gzip_path = "binaryData[queues.yaml.gz]";

  struct Entry {
    std::string name;  ///< for messages, such as "ConfigMap ops/yunikorn-configs"
    bool trusted = false;
    CreationTime created{};
    std::shared_ptr<const Config> config{};  ///< the last good tree; null if the ConfigMap never had one
    std::string fault{};                     ///< if not empty, what is wrong with the present tree
  };

  ConfigMaps(Cluster cluster, ResourceNames& names, std::string_view trusted_space)
      : cluster_(cluster), names_(names), trusted_space_(trusted_space) {}

  /// Adds or updates a ConfigMap, or removes it if `fields` has no tree. Returns what is wrong with its tree, if
  /// anything.
  std::string set(std::string_view space, std::string_view name, Value fields);

  /// The ConfigMap that counts, or null if there is none.
  ///
  /// The trusted namespace goes first, and then the namespace with the oldest ConfigMap. Anyone who may create a
  /// ConfigMap can choose its name and content, but not its creationTimestamp. So a tenant cannot displace a tree that
  /// the administrator has already put in place. Within a namespace, yunikorn-configs overrides yunikorn-defaults.
  const Entry* chosen() const;
  bool spans_namespaces() const { return by_space_.size() > 1; }

 private:
  /// Keyed by whether the ConfigMap is yunikorn-defaults, and then by name, so the one that counts is the first.
  using Entries = std::map<std::pair<bool, std::string_view>, Entry>;

  Cluster cluster_;
  ResourceNames& names_;
  std::string_view trusted_space_;
  std::map<std::string_view, Entries> by_space_;
};

}  // namespace hoist::headroom
