#include "kube/live/measures.hpp"

#include <hoist/quantity.hpp>
#include <map>
#include <nlohmann/json.hpp>

#include "model/cluster.hpp"

namespace hoist::kube {

std::vector<engine::Measure> live_measures(engine::Scheduler& scheduler) {
  std::vector<engine::Measure> measures = scheduler.measures();
  std::map<std::string, std::map<std::string, int64_t>> pending;
  for (const engine::Measure& measure : measures) {
    if (measure.subject == "queue") pending[measure.name]["pods"] = 0;
  }
  if (pending.empty()) return measures;

  for (const PodId pod : scheduler.pending()) {
    const Value requests = scheduler.cluster().spec(pod).body["requests"];
    for (std::string queue = scheduler.account(pod); !queue.empty();) {
      for (const auto [resource, amount] : requests.members()) {
        int64_t& sum = pending[queue][std::string(resource.text())];
        sum = saturating_add(sum, amount.integer().value_or(0));
      }
      const size_t dot = queue.rfind('.');
      queue.resize(dot == std::string::npos ? 0 : dot);
    }
  }
  for (const auto& [queue, amounts] : pending) {
    for (const auto& [resource, amount] : amounts) measures.push_back({"queue", queue, "pending", resource, amount});
  }
  return measures;
}

std::string queues_page(const std::vector<engine::Measure>& measures) {
  using nlohmann::json;
  std::map<std::string, json> by_name;
  for (const engine::Measure& measure : measures) {
    if (measure.subject != "queue") continue;
    json& amount = by_name[measure.name][measure.quantity][measure.resource];
    amount = measure.resource == "cpu" ? json(in_units(measure.resource, measure.amount)) : json(measure.amount);
  }
  json page = {{"queues", json::array()}};
  for (auto& [name, queue] : by_name) {
    queue["name"] = name;
    page["queues"].push_back(std::move(queue));
  }
  return page.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace hoist::kube
