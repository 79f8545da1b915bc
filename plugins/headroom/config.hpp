#pragma once

#include <functional>
#include <hoist/cluster.hpp>
#include <hoist/requests.hpp>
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

/// Where the pods go that name one of Volcano's Queues.
struct VolcanoQueue {
  std::string path;
  std::string refusal;  ///< if not empty, why the Queue takes no pods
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
  /// By the Queue's name. If the tree was made from Volcano's Queues, this map is not empty, and replaces `rules`.
  std::unordered_map<std::string_view, VolcanoQueue> volcano_queues;

  std::string origin;                 ///< the file or object that the tree is from; empty if the user gave no tree
  std::vector<std::string> warnings;  ///< one for each setting that is not enforced as written
  std::string refusal;                ///< if not empty, the user's tree is invalid, and every pod is refused with this
};

/// An object's creationTimestamp, for comparing ages. A manifest that has none is younger than every object that does.
class CreationTime {
 public:
  static constexpr std::string_view path = "metadata.creationTimestamp";

  CreationTime() = default;
  explicit CreationTime(Value object) {
    if (const Value time = object["metadata"]["creationTimestamp"]; !time.text().empty()) text_ = time.text();
  }

  auto operator<=>(const CreationTime&) const = default;

 private:
  /// The API server writes every time in UTC and in one format, so times sort as text. "~" sorts after every digit.
  std::string_view text_ = "~";
};

inline bool can_be_requested(std::string_view resource) { return resource == "pods" || is_resource_name(resource); }
/// The warning about a quota for a resource that is not `can_be_requested`.
inline std::string limits_nothing(const std::string& path) {
  return path + " limits nothing, unless pods ask for a resource of that very name";
}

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

/// Makes one part of a path from a name that may contain dots: "a.b" becomes "a_dot_b".
std::string without_dots(std::string_view name);

/// Reads and checks a queues.yaml that Cluster::parse_as_written has parsed. Throws std::invalid_argument, with the
/// place and the cause.
Config read_config(Value document, Cluster cluster, ResourceNames& names);
/// Throws std::invalid_argument if the tree contradicts itself, such as with a guarantee above a max.
void check_config(const Config& config, const ResourceNames& names);

}  // namespace hoist::headroom
