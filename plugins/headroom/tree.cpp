#include "tree.hpp"

#include "placement_rules.hpp"

namespace hoist::headroom {
namespace {

const Limit* limit_naming(const Queue& queue, std::vector<std::string> Limit::*list, const std::string& name) {
  if (queue.config == nullptr) return nullptr;
  for (const Limit& limit : queue.config->limits) {
    if (std::ranges::count(limit.*list, name) > 0) return &limit;
  }
  return nullptr;
}

/// A pod counts toward one group only: the first of its groups that a limit names, from the leaf up, or else "*".
std::string group_of(const Queue& leaf, const Identity& pod) {
  for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
    if (queue->config == nullptr) continue;
    for (const Limit& limit : queue->config->limits) {
      const auto named = std::ranges::find_first_of(limit.groups, pod.groups);
      if (named != limit.groups.end()) return *named;
    }
  }
  return "*";
}

Quota& quota_for(Queue& queue, const std::string& who, const Limit& limit) {
  const auto [entry, is_new] = queue.limits.try_emplace(who);
  if (is_new) entry->second = {who + " in queue " + queue.path, nullptr, limit.max, limit.max_applications};
  return entry->second;
}

}  // namespace

Tree::Tree(std::shared_ptr<const Config> config) : config_(std::move(config)) {
  for (const QueueConfig& each : config_->queues) {
    add(each.path, queues_.empty() ? nullptr : &queues_[each.parent], each.settings).config = &each;
  }
}

Queue& Tree::add(const std::string& path, Queue* parent, const Settings& settings) {
  Queue& queue = queues_.emplace_back();
  queue.parent = parent;
  queue.number = static_cast<uint32_t>(queues_.size());
  queue.policy = settings.policy;
  queue.guaranteed = settings.guaranteed;
  queue.quota = {"queue " + path, &queue, settings.max, settings.max_applications};
  queue.path = path;
  if (parent != nullptr) {
    queue.depth = parent->depth + 1;
    parent->children.push_back(&queue);
  }
  return queue;
}

Queue& Tree::find_or_create(const std::string& path, bool is_leaf) {
  if (const auto known = config_->by_path.find(path); known != config_->by_path.end()) return queues_[known->second];
  if (const auto known = created_.find(path); known != created_.end()) return *known->second;
  Queue& parent = find_or_create(path.substr(0, path.rfind('.')), false);
  const Queue* configured = &parent;
  while (configured->config == nullptr) configured = configured->parent;
  const Settings* pattern = is_leaf ? configured->config->child_template.get() : nullptr;
  Queue& queue = add(path, &parent, pattern != nullptr ? *pattern : Settings{.policy = parent.policy.inherited()});
  return *(created_[path] = &queue);
}

Assignment Tree::assign(const Identity& pod) {
  const std::string path = choose_queue(*config_, pod);
  if (path.empty()) return {};
  Queue& leaf = find_or_create(path, true);
  Application& application = leaf.applications[pod.application];
  application.parent = &leaf;
  application.is_application = true;

  Assignment assignment{&application};
  assignment.charges.reserve(leaf.depth + 1);
  const auto charge = [&](Quota& quota) {
    assignment.charges.push_back(
        {&quota, quota.max_applications > 0 ? &quota.pods_by_application[&application] : nullptr});
  };
  const std::string group = group_of(leaf, pod);
  for (Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
    const Limit* own = limit_naming(*queue, &Limit::users, pod.user);
    if (own == nullptr) own = limit_naming(*queue, &Limit::users, "*");
    if (own != nullptr) charge(quota_for(*queue, "user " + pod.user, *own));
    if (const Limit* shared = limit_naming(*queue, &Limit::groups, group)) {
      charge(quota_for(*queue, "group " + group, *shared));
    }
  }
  for (Queue* queue = &leaf; queue != nullptr; queue = queue->parent) charge(queue->quota);
  return assignment;
}

}  // namespace hoist::headroom
