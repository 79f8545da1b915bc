#include "engine/workers/statistics.hpp"

#include <algorithm>

namespace hoist::engine {

std::vector<ResourceUse> sum_resources(const model::Cluster& cluster) {
  std::vector<ResourceUse> uses;
  for (const auto& [name, column] : cluster.resources()) {
    ResourceUse use{std::string(name.text())};
    for (const int64_t amount : column.allocatable) use.allocatable = saturating_add(use.allocatable, amount);
    for (const int64_t amount : column.requested) use.requested = saturating_add(use.requested, amount);
    if (use.allocatable > 0) uses.push_back(std::move(use));
  }
  const auto rank = [](const ResourceUse& use) {
    return std::tuple<bool, bool, bool, const std::string&>(use.resource != "cpu", use.resource != "memory",
                                                            use.resource == "pods", use.resource);
  };
  std::sort(uses.begin(), uses.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return uses;
}

std::vector<Measure> collect_measures(const View& view) {
  std::vector<Measure> measures;
  const auto add = [](void* list, const hoist_measure* measure) noexcept {
    const auto copy = [](hoist_text text) { return std::string(to_view(text)); };
    static_cast<std::vector<Measure>*>(list)->push_back({copy(measure->subject), copy(measure->name),
                                                         copy(measure->quantity), copy(measure->resource),
                                                         measure->amount});
  };
  const hoist_measures sink{sizeof sink, &measures, add};
  for (const auto& instance : view.instances()) {
    try {
      if (const auto measure = instance->tables().report.measure) instance->call(measure, &sink);
    } catch (const PluginFailure& failure) {
      view.log(HOIST_LOG_ERROR, failure.what());
    }
  }
  return measures;
}

std::string account_of(View& view, PodId pod) {
  for (const auto& instance : view.instances()) {
    const auto account = instance->tables().report.account;
    if (account == nullptr) continue;
    hoist_text name{};
    try {
      instance->call(account, &view.cluster().pod(pod).abi, view.compiled_shape(*instance, pod).compiled, &name);
    } catch (const PluginFailure& failure) {
      view.log(HOIST_LOG_DEBUG, failure.what());  // the pod's own message says the same
    }
    if (name.size > 0) return std::string(to_view(name));
  }
  return {};
}

Stats sum_stats(std::span<const std::unique_ptr<Worker>> workers) {
  Stats total;
  for (const auto& worker : workers) {
    total.attempts += worker->stats().attempts;
    total.proposals_accepted += worker->stats().proposals_accepted;
    total.proposals_refused += worker->stats().proposals_refused;
    total.commit_seconds += worker->stats().commit_seconds;
    for (const auto& instance : worker->view().instances()) {
      const PluginStats& part = instance->stats;
      auto sum = std::find_if(total.plugins.begin(), total.plugins.end(),
                              [&](const PluginStats& each) { return each.name == part.name; });
      if (sum == total.plugins.end()) sum = total.plugins.insert(sum, {part.name});
      *sum += part;
    }
  }
  return total;
}

}  // namespace hoist::engine
