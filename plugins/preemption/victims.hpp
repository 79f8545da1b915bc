#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/trial.hpp>
#include <span>
#include <tuple>
#include <vector>

namespace hoist::preemption {

struct Shape {
  DisruptionBudgets::Group group;
  bool may_preempt;
};

/// What evicting the victims on one node would cost.
struct Cost {
  /// kube-scheduler's criteria, in its order. Of equals, it spares the pods that have run longest.
  bool operator<(const Cost& other) const {
    return std::tie(violations, top_priority, priority_sum, victims, other.earliest_start) <
           std::tie(other.violations, other.top_priority, other.priority_sum, other.victims, earliest_start);
  }

  bool possible() const { return victims > 0; }

  int32_t violations = 0;
  int32_t top_priority = INT32_MIN;
  int64_t priority_sum = 0;
  int32_t victims = 0;
  Time earliest_start = 0;  ///< among the victims of top priority
};

/// Finds the least that must leave one node.
class VictimSearch {
 public:
  VictimSearch(Cluster cluster, DisruptionBudgets& budgets) : cluster_(cluster), budgets_(&budgets) {}

  /// Tentatively removes every pod below `priority` that no plugin protects. False if there is none.
  bool remove_lesser(Trial trial, NodeId node, int32_t priority) {
    lesser_.clear();
    for (const PodId id : cluster_.pods_on(node)) {
      const PodState pod = cluster_.pod(id);
      if (pod.priority() >= priority || !trial.may_evict(id)) continue;
      lesser_.push_back({id, pod.priority(), pod.started(), lesser_.size(), false});
    }
    for (auto each = lesser_.rbegin(); each != lesser_.rend(); ++each) trial.remove(each->id);
    return !lesser_.empty();
  }

  /// Removes all that it may, and then takes back each that it can, the most important first.
  Cost search(Trial trial, NodeId node, int32_t priority) {
    const Trial::Point start = trial.mark();
    victims_.clear();
    Cost cost;
    if (remove_lesser(trial, node, priority) && trial.fits(node)) {
      order_for_reprieve();
      for (const Lesser& pod : lesser_) {
        const Trial::Point without = trial.mark();
        trial.add(pod.id, node);
        if (trial.fits(node)) continue;
        trial.roll_back(without);
        add_victim(pod, cost);
      }
    }
    trial.roll_back(start);
    return cost;
  }

  /// Of the last search.
  std::span<const PodId> victims() const { return victims_; }

 private:
  struct Lesser {
    PodId id;
    int32_t priority;
    Time started;
    size_t position;
    bool violates;
  };

  /// Pods whose eviction would break a budget get the first chance to stay.
  void order_for_reprieve() {
    const auto by_importance = [](const Lesser& a, const Lesser& b) {
      return std::tie(b.violates, b.priority, a.started, a.position) <
             std::tie(a.violates, a.priority, b.started, b.position);
    };
    std::sort(lesser_.begin(), lesser_.end(), by_importance);
    budgets_->start_walk();
    bool any_violates = false;
    for (Lesser& pod : lesser_) {
      const auto* shape = cluster_.shape<Shape>(pod.id);
      pod.violates = shape != nullptr && budgets_->spend(cluster_.pod(pod.id), shape->group);
      any_violates = any_violates || pod.violates;
    }
    if (any_violates) std::sort(lesser_.begin(), lesser_.end(), by_importance);
  }

  void add_victim(const Lesser& pod, Cost& cost) {
    if (cost.victims == 0 || std::tie(pod.priority, cost.earliest_start) > std::tie(cost.top_priority, pod.started)) {
      cost.top_priority = pod.priority;
      cost.earliest_start = pod.started;
    }
    cost.violations += pod.violates ? 1 : 0;
    cost.priority_sum += int64_t{pod.priority} - INT32_MIN;
    ++cost.victims;
    victims_.push_back(pod.id);
  }

  Cluster cluster_;
  DisruptionBudgets* budgets_;
  std::vector<Lesser> lesser_;
  std::vector<PodId> victims_;
};

}  // namespace hoist::preemption
