#pragma once

#include <functional>
#include <hoist/cluster.hpp>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "amounts.hpp"

/// What a queues.yaml says.
namespace hoist::headroom {

/// A queue's properties, with what it inherits filled in.
struct Policy {
  /// What a child has before its own properties are read.
  Policy inherited() const {
    return {.fair = fair, .priority_first = priority_first, .never_victim = never_victim, .delay = delay};
  }

  bool fair = false;
  bool priority_first = true;
  bool priority_fence = false;
  int32_t priority_offset = 0;
  bool preemption_fence = false;
  bool never_victim = false;
  Time delay = 30 * second;  ///< before a request may preempt
};

/// All that a child template can set.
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
  size_t parent = 0;  ///< root is its own
  bool is_parent = false;
  Settings settings;
  std::shared_ptr<const Settings> child_template;  ///< the nearest upward, if any
  std::vector<Limit> limits;
};

struct Rule {
  enum class Kind { provided, user, fixed, tag };
  using Matcher = std::function<bool(const std::string&)>;

  Kind kind = Kind::provided;
  bool create = false;
  std::string value;
  std::shared_ptr<const Rule> parent;
  /// The filter. A matcher is empty if its list is.
  bool denies = false;
  Matcher users;
  Matcher groups;
};

struct Config {
  const QueueConfig* find(const std::string& path) const {
    const auto found = by_path.find(path);
    return found == by_path.end() ? nullptr : &queues[found->second];
  }

  std::vector<QueueConfig> queues;  ///< root first, and each before its children
  std::unordered_map<std::string, size_t> by_path;
  std::vector<Rule> rules;
  bool preemption = true;
};

/// Queue names ignore case.
std::string lower_case(std::string_view text);
inline bool is_qualified(std::string_view name) { return name == "root" || name.starts_with("root."); }
/// The path of the queue that a name means, where no rule gives it a parent.
inline std::string path_of(std::string_view name) {
  const std::string lower = lower_case(name);
  return is_qualified(lower) ? lower : "root." + lower;
}
/// For one part of a path.
bool is_queue_name(std::string_view name);

/// Throws std::invalid_argument, with the place and the cause. Adds a warning for each setting that is not enforced.
Config read_config(Value document, Cluster cluster, ResourceNames& names, std::vector<std::string>& warnings);
/// Throws likewise if the tree contradicts itself.
void check_config(const Config& config, const ResourceNames& names);

}  // namespace hoist::headroom
