#include "placement_rules.hpp"

namespace hoist::headroom {
namespace {

constexpr ptrdiff_t deepest_created = 32;

/// The queue that a requested name stands for. Only a name that starts with "root." is a path.
std::string requested_name(const Identity& pod) {
  const std::string name = lower_case(pod.requested_queue());
  return is_qualified(name) ? name : without_dots(name);
}

std::string_view volcano_name(const Identity& pod) { return pod.volcano_queue.empty() ? "default" : pod.volcano_queue; }

bool passes_filter(const Rule& rule, const Identity& pod) {
  const bool matches = (!rule.users && !rule.groups) || (rule.users && rule.users(pod.user)) ||
                       (rule.groups && std::ranges::any_of(pod.groups, std::cref(rule.groups)));
  return matches != rule.denies;
}

std::string name_from(const Rule& rule, const Identity& pod) {
  switch (rule.type) {
    case Rule::Type::provided:
      return requested_name(pod);
    case Rule::Type::user:
      return without_dots(lower_case(pod.user));
    case Rule::Type::fixed:
      return lower_case(rule.value);
    case Rule::Type::tag:
      break;
  }
  const std::string tag =
      lower_case(lower_case(rule.value) == "namespace" ? pod.space.text() : pod.labels[rule.value].text());
  return tag.starts_with("root.") ? tag : without_dots(tag);
}

/// A queue can be created if the missing parts of its path are valid names, and the part that exists is a parent queue.
bool can_create(const Config& config, std::string path) {
  if (std::ranges::count(path, '.') > deepest_created) return false;
  while (config.find(path) == nullptr) {
    const size_t dot = path.rfind('.');
    if (!is_queue_name(std::string_view(path).substr(dot + 1))) return false;
    path.resize(dot);
  }
  return config.find(path)->is_parent;
}

std::string apply(const Config& config, const Rule& rule, const Identity& pod, bool wants_parent) {
  std::string path = passes_filter(rule, pod) ? name_from(rule, pod) : "";
  if (path.empty()) return {};
  const bool named_by_user = rule.type == Rule::Type::user || rule.type == Rule::Type::tag;
  if (!is_qualified(path) || (named_by_user && path == "root")) {
    const std::string parent = rule.parent ? apply(config, *rule.parent, pod, true) : "root";
    if (parent.empty()) return {};
    path = parent + "." + path;
  }
  const QueueConfig* queue = config.find(path);
  const bool usable = queue != nullptr ? queue->is_parent == wants_parent : rule.create && can_create(config, path);
  return usable ? path : "";
}

}  // namespace

std::string choose_queue(const Config& config, const Identity& pod) {
  if (!config.refusal.empty()) return {};
  if (!config.volcano_queues.empty()) {
    const auto queue = config.volcano_queues.find(volcano_name(pod));
    return queue != config.volcano_queues.end() && queue->second.refusal.empty() ? queue->second.path : "";
  }
  for (const Rule& rule : config.rules) {
    if (std::string path = apply(config, rule, pod, false); !path.empty()) return path;
  }
  const QueueConfig* fallback = config.find("root.default");
  return fallback != nullptr && !fallback->is_parent ? fallback->path : "";
}

std::string why_no_queue(const Config& config, const Identity& pod) {
  if (!config.refusal.empty()) return config.refusal;
  if (!config.volcano_queues.empty()) {
    const auto queue = config.volcano_queues.find(volcano_name(pod));
    if (queue != config.volcano_queues.end()) return queue->second.refusal;
    return "the pod asks for Volcano's Queue " + std::string(volcano_name(pod)) + ", which does not exist";
  }
  std::string asked = "it names no queue";
  if (!pod.requested_queue().empty()) {
    const QueueConfig* queue = config.find(path_of(requested_name(pod)));
    asked = "it asks for queue " + std::string(pod.requested_queue());
    if (queue == nullptr || queue->is_parent)
      asked += queue == nullptr ? ", which does not exist" : ", which is no leaf";
  }
  return "no placement rule accepts the pod: " + asked + ", and there is no leaf root.default";
}

}  // namespace hoist::headroom
