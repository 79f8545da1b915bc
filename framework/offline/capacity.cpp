#include "offline/capacity.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace hoist::offline {
namespace {

/// Replicas come many at a time, since a gang is placed only once enough of it is there.
constexpr size_t largest_batch = 1024;

class Counter final : public engine::Listener {
 public:
  explicit Counter(std::vector<engine::Placement>& placements) : placements_(placements) {}

  void placed(engine::Placement&& placement) override {
    if (waiting.erase(placement.pod.id) > 0) placements_.push_back(std::move(placement));
  }

  std::unordered_set<PodId> waiting;  ///< the replicas among the pending pods

 private:
  std::vector<engine::Placement>& placements_;
};

std::vector<Limit> limits_of(engine::Scheduler& scheduler, PodId pod, const std::unordered_set<Value>& filled) {
  const engine::Explanation explanation = scheduler.explain(pod);
  // If a node would take it alone, it is its gang that stops it, which the message says.
  if (!explanation.feasible.empty()) return {};
  std::vector<Limit> limits;
  for (const engine::Reason& reason : explanation.rejected) {
    const auto is_filled = [&](NodeId node) { return filled.contains(scheduler.name(node)); };
    limits.push_back({reason.plugin, reason.text, reason.nodes.size(),
                      static_cast<size_t>(std::ranges::count_if(reason.nodes, is_filled))});
  }
  std::ranges::stable_sort(limits, std::greater{},
                           [](const Limit& limit) { return std::pair(limit.filled_nodes, limit.nodes); });
  return limits;
}

}  // namespace

Capacity measure_capacity(engine::Scheduler& scheduler, const manifest::Template& of,
                          const std::function<manifest::Replica()>& next_replica, size_t most,
                          const OnProgress& progress) {
  Capacity capacity{of};
  Counter counter(capacity.placements);
  scheduler.run(counter);
  std::unordered_set<Value> filled;
  for (size_t batch = largest_batch; batch > 0 && capacity.placements.size() < most;) {
    const size_t before = capacity.placements.size();
    while (counter.waiting.size() < std::min(batch, most - before)) {
      const manifest::Replica replica = next_replica();
      for (const model::ObjectSpec& claim : replica.claims) scheduler.set_object(claim);
      counter.waiting.insert(scheduler.add_pod(replica.pod));
    }
    scheduler.run(counter);
    for (const engine::Placement& placement : std::span(capacity.placements).subspan(before)) {
      filled.insert(placement.node);
    }
    progress(capacity.placements.size(), 0);
    if (counter.waiting.empty()) continue;

    const PodId next = std::ranges::min(counter.waiting);
    const engine::Unschedulable refusal = scheduler.why_pending(next);
    // Of a gang that never starts, the first refusal says most: a later one may only say that it is too small.
    if (capacity.message.empty() || !filled.empty()) {
      capacity.message = refusal.message;
      capacity.limits = limits_of(scheduler, next, filled);
    }
    // Pods that are planned together may fit if there are fewer.
    batch = refusal.rejection == engine::Rejection::none ? 0 : batch / 2;
    for (const PodId pod : std::exchange(counter.waiting, {})) scheduler.remove_pod(pod);
  }

  capacity.nodes = filled.size();
  capacity.at_least = capacity.placements.size() == most;
  if (capacity.at_least) {
    capacity.message = "counting stopped at " + std::to_string(most) + "; --max raises that";
    capacity.limits.clear();
  }
  return capacity;
}

}  // namespace hoist::offline
