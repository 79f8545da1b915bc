#include "offline/capacity.hpp"

#include <algorithm>
#include <unordered_set>

namespace hoist::offline {
namespace {

/// Replicas come many at a time, since a gang is placed only once enough of it is there.
constexpr size_t batch_size = 1024;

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
  std::vector<Limit> limits;
  for (const engine::Reason& reason : scheduler.explain(pod).rejected) {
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
  while (counter.waiting.empty() && capacity.placements.size() < most) {
    while (counter.waiting.size() < std::min(batch_size, most - capacity.placements.size())) {
      const manifest::Replica replica = next_replica();
      for (const model::ObjectSpec& claim : replica.claims) scheduler.set_object(claim);
      counter.waiting.insert(scheduler.add_pod(replica.pod));
    }
    scheduler.run(counter);
    progress(capacity.placements.size(), 0);
  }

  std::unordered_set<Value> filled;
  for (const engine::Placement& placement : capacity.placements) filled.insert(placement.node);
  capacity.nodes = filled.size();
  capacity.at_least = counter.waiting.empty();
  if (capacity.at_least) {
    capacity.message = "counting stopped at " + std::to_string(most) + "; --max raises that";
  } else {
    const PodId next = std::ranges::min(counter.waiting);
    capacity.message = scheduler.why_pending(next).message;
    capacity.limits = limits_of(scheduler, next, filled);
  }
  return capacity;
}

}  // namespace hoist::offline
