#include "offline/capacity.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "model/cluster.hpp"

namespace hoist::offline {
namespace {

/// Replicas come many at a time, so that pods with placement constraints are planned together.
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

class Measurement {
 public:
  Measurement(engine::Scheduler& scheduler, manifest::Reader& reader, size_t index, Capacity& capacity)
      : scheduler_(scheduler), reader_(reader), index_(index), capacity_(capacity), counter_(capacity.placements) {
    scheduler_.run(counter_);
  }

  /// Offers up to `count` replicas, or one job. Returns whether they were all admitted and placed.
  bool offer(size_t count) {
    const size_t before = capacity_.placements.size();
    std::string refusal;
    do {
      for (const manifest::Replica& replica : reader_.next_replicas(index_)) {
        for (const model::ObjectSpec& object : replica.objects) scheduler_.set_object(object);
        if (replica.refusal.empty()) counter_.waiting.insert(scheduler_.add_pod(replica.pod));
        if (refusal.empty()) refusal = replica.refusal;
      }
    } while (refusal.empty() && counter_.waiting.size() < count);
    scheduler_.run(counter_);

    const bool is_job = capacity_.of.job_size > 0;
    const bool fits = refusal.empty() && counter_.waiting.empty();
    if (fits || !is_job) {
      for (const engine::Placement& placement : std::span(capacity_.placements).subspan(before))
        filled_.insert(placement.node);
      capacity_.nodes = filled_.size();
    }
    was_planned_together_ = false;
    if (!refusal.empty() && (is_job || counter_.waiting.empty())) {
      capacity_.message = refusal;
      capacity_.limits.clear();
    } else if (!fits) {
      explain(std::ranges::min(counter_.waiting));
    }
    for (const PodId pod : std::exchange(counter_.waiting, {})) take_back(pod);
    for (auto& placed = capacity_.placements; is_job && !fits && placed.size() > before; placed.pop_back())
      take_back(placed.back().pod.id);
    return fits;
  }

  bool was_planned_together() const { return was_planned_together_; }

 private:
  void explain(PodId pod) {
    const engine::Unschedulable refusal = scheduler_.why_pending(pod);
    was_planned_together_ = refusal.rejection != engine::Rejection::none;
    // Of a gang that never starts, the first refusal says most: a later one may only say that it is too small.
    if (!capacity_.message.empty() && filled_.empty()) return;
    capacity_.message = refusal.message;
    capacity_.limits = limits_of(scheduler_, pod, filled_);
  }

  void take_back(PodId pod) {
    reader_.take_back(index_, scheduler_.cluster().spec(pod));
    scheduler_.remove_pod(pod);
  }

  engine::Scheduler& scheduler_;
  manifest::Reader& reader_;
  size_t index_;
  Capacity& capacity_;
  Counter counter_;
  std::unordered_set<Value> filled_;
  bool was_planned_together_ = false;
};

}  // namespace

Capacity measure_capacity(engine::Scheduler& scheduler, manifest::Reader& reader, const manifest::Templates& templates,
                          size_t index, size_t most, const OnProgress& progress) {
  Capacity capacity{templates.templates.at(index)};
  Measurement measurement(scheduler, reader, index, capacity);
  const bool is_job = capacity.of.job_size > 0;
  for (size_t batch = is_job ? 1 : largest_batch; batch > 0 && capacity.fits() < most;) {
    if (measurement.offer(std::min(batch, most - capacity.fits()))) {
      capacity.jobs += is_job ? 1 : 0;
    } else {
      // Pods that are planned together may fit if there are fewer.
      batch = measurement.was_planned_together() ? batch / 2 : 0;
    }
    progress(capacity.placements.size(), 0);
  }

  capacity.at_least = capacity.fits() >= most;
  if (capacity.at_least) {
    capacity.message = "counting stopped at " + std::to_string(most) + "; --max raises that";
    capacity.limits.clear();
  }
  return capacity;
}

}  // namespace hoist::offline
