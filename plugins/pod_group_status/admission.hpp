#pragma once

#include <algorithm>
#include <hoist/quantity.hpp>
#include <hoist/value.hpp>
#include <map>
#include <string>
#include <vector>

namespace hoist::pod_group_status {

/// Volcano's Queue objects, by name.
using Queues = std::map<std::string_view, Value>;

/// Decides whether a PodGroup may create its pods. The group's `minResources`, added to those of the groups that are
/// admitted already, must fit the `capability` of its queue and of each ancestor.
///
/// The cluster's size is no limit, unlike in Volcano: only pods that exist can make an autoscaler add nodes.
class QueueAdmission {
 public:
  explicit QueueAdmission(const Queues& queues) : queues_(queues) {}

  /// In these two, `spec` is a PodGroup's.
  void count(Value spec) {
    for (const std::string_view queue : path_of(spec)) {
      for (const auto [resource, quantity] : spec["minResources"].members()) {
        int64_t& sum = admitted_[{queue, resource.text()}];
        sum = saturating_add(sum, amount(resource, quantity));
      }
    }
  }

  /// Empty if the group may be admitted.
  std::string refusal(Value spec) {
    // A cluster without Volcano's queues has no limits here. Its pods are still held to hoist's own queue tree.
    if (!queues_.empty() && !queues_.contains(queue_of(spec)))
      return "queue " + std::string(queue_of(spec)) + " does not exist";
    for (const std::string_view name : path_of(spec)) {
      const Value queue = queues_.at(name);
      if (queue["status"]["state"].text().starts_with("Clos")) return "queue " + std::string(name) + " is closed";
      for (const auto [resource, quantity] : queue["spec"]["capability"].members()) {
        const int64_t most = amount(resource, quantity);
        const int64_t asked = amount(resource, spec["minResources"][resource.text()]);
        const bool unlimited = most == 0 && (resource == "cpu" || resource == "memory");
        if (unlimited || asked == 0 || asked <= most - admitted_[{name, resource.text()}]) continue;
        return "queue " + std::string(name) + " has too little " + std::string(resource.text()) +
               " left for minResources of " + format_amount(resource.text(), asked) + "; its capability is " +
               format_amount(resource.text(), most);
      }
    }
    return {};
  }

 private:
  static int64_t amount(Value resource, Value quantity) {
    return to_amount(resource.text(), std::max<Milli>(0, parse_quantity(quantity.text()).value_or(0)));
  }

  static std::string_view queue_of(Value spec) {
    return spec["queue"].text().empty() ? "default" : spec["queue"].text();
  }

  /// The group's queue and its ancestors, as far as they exist.
  std::vector<std::string_view> path_of(Value spec) const {
    std::vector<std::string_view> path;
    for (std::string_view name = queue_of(spec); queues_.contains(name) && std::ranges::count(path, name) == 0;) {
      path.push_back(name);
      const std::string_view parent = queues_.at(name)["spec"]["parent"].text();
      name = parent.empty() ? "root" : parent;
    }
    return path;
  }

  const Queues& queues_;
  std::map<std::pair<std::string_view, std::string_view>, int64_t> admitted_;  ///< by queue and resource
};

}  // namespace hoist::pod_group_status
