#pragma once

#include <functional>
#include <hoist/cluster.hpp>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "amounts.hpp"

/// A queue tree as configured, in the terms of YuniKorn's queues.yaml.
namespace hoist::headroom {

/// A queue's properties, including those that it inherits.
struct Policy {
  /// The policy that a child queue starts from, before its own properties are read.
  Policy inherited() const {
    return {.fair = fair, .priority_first = priority_first, .never_victim = never_victim, .delay = delay};
  }

  bool fair = false;
  bool priority_first = true;
  bool priority_fence = false;
  int32_t priority_offset = 0;
  bool preemption_fence = false;
  bool never_victim = false;
  Time delay = 30 * second;  ///< how long a pod waits before it may preempt
};

/// The settings of a queue that a child template can also give.
struct Settings {
  Amounts guaranteed;
  Amounts max;
  int64_t max_applications = 0;  ///< 0 is no limit
  Policy policy;
};

struct Limit {
  std::vector<std::string> users;
  std::vector<std::string> groups;
  Amounts max;
  int64_t max_applications = 0;
};

struct QueueConfig {
  std::string path;
  size_t parent = 0;  ///< an index into Config::queues; root is its own parent
  bool is_parent = false;
  Settings settings;
  std::shared_ptr<const Settings> child_template;  ///< its own, or else the nearest ancestor's; may be null
  std::vector<Limit> limits;
};

struct Rule {
  enum class Type { provided, user, fixed, tag };
  using Matcher = std::function<bool(const std::string&)>;

  Type type = Type::provided;
  bool create = false;
  std::string value;
  std::shared_ptr<const Rule> parent;
  /// The rule's filter. A matcher is empty if the filter lists no users, or no groups.
  bool denies = false;
  Matcher users;
  Matcher groups;
};

struct Config {
  const QueueConfig* find(const std::string& path) const {
    const auto found = by_path.find(path);
    return found == by_path.end() ? nullptr : &queues[found->second];
  }

  std::vector<QueueConfig> queues;  ///< root first, and every parent before its children
  std::unordered_map<std::string, size_t> by_path;
  std::vector<Rule> rules;
  bool preemption = true;
};

/// Queue names ignore case.
std::string lower_case(std::string_view text);
inline bool is_qualified(std::string_view name) { return name == "root" || name.starts_with("root."); }
/// The full path that a queue name stands for, when no placement rule gives it a parent.
inline std::string path_of(std::string_view name) {
  const std::string lower = lower_case(name);
  return is_qualified(lower) ? lower : "root." + lower;
}
/// Whether `name` is valid as one part of a queue's path.
bool is_queue_name(std::string_view name);

/// Throws std::invalid_argument, with the place and the cause. Adds a warning for each setting that is not enforced.
Config read_config(Value document, Cluster cluster, ResourceNames& names, std::vector<std::string>& warnings);
/// Throws std::invalid_argument if the tree contradicts itself, such as with a guarantee above a max.
void check_config(const Config& config, const ResourceNames& names);

}  // namespace hoist::headroom
