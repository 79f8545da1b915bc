#include <set>
#include <stdexcept>

#include "config.hpp"

namespace hoist::headroom {
namespace {

class Checker {
 public:
  Checker(const Config& config, const ResourceNames& names) : config_(config), names_(names) {}

  void check() const {
    const Settings& root = config_.queues[0].settings;
    if (!root.guaranteed.empty() || !root.max.empty()) {
      fail(config_.queues[0], "it takes no resources, since its max is the whole cluster");
    }
    for (const QueueConfig& queue : config_.queues) {
      check_settings(queue, queue.settings, "");
      if (queue.child_template) check_settings(queue, *queue.child_template, "childtemplate ");
      check_limits(queue);
    }
    check_guarantees();
    for (const Rule& rule : config_.rules) check_rule(rule);
  }

 private:
  [[noreturn]] static void fail(const QueueConfig& queue, const std::string& cause) {
    throw std::invalid_argument("queue " + queue.path + ": " + cause);
  }

  void require_within(const QueueConfig& queue, const std::string& what, const Amounts& amounts,
                      const std::string& bound_name, const Amounts& bounds) const {
    for (const auto [resource, amount] : amounts) {
      const Amount* bound = find(bounds, resource);
      if (bound == nullptr || amount <= bound->amount) continue;
      const std::string_view name = names_[resource].text();
      fail(queue, what + " " + std::string(name) + " " + format_amount(name, amount) + " is above " + bound_name +
                      " (" + format_amount(name, bound->amount) + ")");
    }
  }

  /// Checks `amounts` against the max of the queue and of each ancestor.
  void require_below_max(const QueueConfig& queue, const std::string& what, const Amounts& amounts) const {
    for (const QueueConfig* above = &queue; !amounts.empty() && above != config_.queues.data();
         above = &config_.queues[above->parent]) {
      require_within(queue, what, amounts, above == &queue ? "its max" : "the max of " + above->path,
                     above->settings.max);
    }
  }

  void require_few_applications(const QueueConfig& queue, const std::string& what, int64_t count) const {
    for (const QueueConfig* above = &queue;; above = &config_.queues[above->parent]) {
      if (const int64_t most = above->settings.max_applications; most != 0 && count > most) {
        fail(queue, what + "maxapplications " + std::to_string(count) + " is above that of " + above->path + " (" +
                        std::to_string(most) + ")");
      }
      if (above == config_.queues.data()) return;
    }
  }

  void check_settings(const QueueConfig& queue, const Settings& settings, const std::string& prefix) const {
    require_within(queue, prefix + "guaranteed", settings.guaranteed, "its max", settings.max);
    // A template may be inherited from an ancestor and exceed this queue's max. That is harmless: the max still
    // applies.
    if (!prefix.empty()) return;
    require_below_max(queue, "guaranteed", settings.guaranteed);
    require_below_max(queue, "max", settings.max);
    require_few_applications(queue, "", settings.max_applications);
  }

  /// Checks a limit against the limits that ancestors give the same user or group.
  void require_below_own_limits(const QueueConfig& queue, const Limit& limit, const std::string& word,
                                std::vector<std::string> Limit::*members, const std::string& name) const {
    for (const QueueConfig* above = &queue; above != config_.queues.data();) {
      above = &config_.queues[above->parent];
      for (const Limit& outer : above->limits) {
        if (std::ranges::count(outer.*members, name) == 0) continue;
        require_within(queue, word + name + "'s maxresources", limit.max, "that in " + above->path, outer.max);
        if (outer.max_applications != 0 && limit.max_applications > outer.max_applications) {
          fail(queue, word + name + "'s maxapplications " + std::to_string(limit.max_applications) +
                          " is above that in " + above->path + " (" + std::to_string(outer.max_applications) + ")");
        }
      }
    }
  }

  void check_limits(const QueueConfig& queue) const {
    std::set<std::string> seen;
    const auto require_once = [&](const std::string& who) {
      if (!seen.insert(who).second) fail(queue, who + " has two limits");
    };
    for (const Limit& limit : queue.limits) {
      for (const auto& [word, members] : {std::pair("user ", &Limit::users), {"group ", &Limit::groups}}) {
        for (const std::string& name : limit.*members) {
          require_once(word + name);
          require_below_own_limits(queue, limit, word, members, name);
        }
      }
      require_below_max(queue, "a limit's maxresources", limit.max);
      require_few_applications(queue, "a limit's ", limit.max_applications);
    }
  }

  /// Checks, from the leaves up, that no queue's children are guaranteed more than the queue. A queue with no guarantee
  /// for a resource passes the sum of its children's guarantees up to its parent.
  void check_guarantees() const {
    std::vector<Totals> below(config_.queues.size());
    for (size_t number = config_.queues.size() - 1; number > 0; --number) {
      const QueueConfig& queue = config_.queues[number];
      Amounts promised;
      for (uint32_t resource = 0; resource < below[number].size(); ++resource) {
        promised.push_back({resource, clamped(below[number][resource])});
      }
      const std::string what = "its children's total guaranteed";
      require_within(queue, what, promised, "its own guarantee", queue.settings.guaranteed);
      require_below_max(queue, what, promised);
      std::erase_if(promised, [&](Amount each) { return find(queue.settings.guaranteed, each.resource) != nullptr; });
      below[queue.parent].add(promised, 1);
      below[queue.parent].add(queue.settings.guaranteed, 1);
    }
  }

  void check_rule(const Rule& rule) const {
    if (rule.type != Rule::Type::fixed || rule.parent) return;
    const std::string path = path_of(rule.value);
    const QueueConfig* queue = config_.find(path);
    if (queue != nullptr ? !queue->is_parent : rule.create) return;
    throw std::invalid_argument(
        "queue " + path + ": a fixed placement rule names it, but it " +
        (queue != nullptr ? "is not a leaf" : "does not exist, and the rule may not create it"));
  }

  const Config& config_;
  const ResourceNames& names_;
};

}  // namespace

void check_config(const Config& config, const ResourceNames& names) { Checker(config, names).check(); }

}  // namespace hoist::headroom
