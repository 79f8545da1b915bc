#pragma once

#include <hoist/events.hpp>
#include <hoist/pod_index.hpp>
#include <hoist/setup.hpp>
#include <map>
#include <utility>
#include <vector>

namespace hoist {

/// PodDisruptionBudgets, and the pods that each protects. For plugins that choose victims.
class DisruptionBudgets {
  struct Budget;
  using Index = PodIndex<std::vector<Budget*>>;
  struct Budget {
    Index::Query* query = nullptr;
    Value disrupted;
    int64_t allowed = 0;
    int64_t planned = 0;  ///< how many victims a batch has already chosen for its earlier members
    int64_t left = 0;     ///< the disruptions that are still allowed in the current walk
    uint64_t walk = 0;
  };

 public:
  /// A set of pods that the same budgets protect. Keep the group in the pod's shape.
  using Group = const Index::Group*;

  explicit DisruptionBudgets(Setup& setup) {
    setup.declare_pod_fields({"metadata.namespace", "metadata.labels"});
    setup.declare_object_fields("policy/v1", kind,
                                {"spec.selector", "status.disruptionsAllowed", "status.disruptedPods"});
  }

  Group group_of(Pod pod) { return &index_.group(pod["metadata"]["namespace"], pod["metadata"]["labels"]); }
  /// Changes when any budget does.
  uint64_t version() const { return version_; }

  /// Pass every object event here. Kinds other than PodDisruptionBudget are ignored.
  void on_object(const ObjectEvent& object) {
    if (object.kind != kind) return;
    ++version_;
    Budget& budget = budgets_[{object.name_space, object.name}];
    if (budget.query != nullptr) std::erase(std::exchange(budget.query, nullptr)->books, &budget);
    if (!object.fields) {
      budgets_.erase({object.name_space, object.name});
      return;
    }
    const Value status = object.fields["status"];
    budget = {&index_.query({PodSelector{LabelSelector(object.fields["spec"]["selector"]), {object.name_space}}}),
              status["disruptedPods"], status["disruptionsAllowed"].integer().value_or(0)};
    budget.query->books.push_back(&budget);
  }

  /// Pass pod events here. An eviction counts against the victim's budgets until the disruption controller next updates
  /// their status.
  void on_pod(const PodEvent& event, Group group) {
    if (!event.evicted() || event.pod.terminating()) return;
    for_each_budget(event.pod, group, [&](Budget& budget) {
      if (event.tentative()) budget.planned -= event.delta();
      if (event.tentative() || budget.allowed <= 0) return;
      --budget.allowed;
      ++version_;
    });
  }

  /// Starts a walk over one set of possible victims. Whatever `spend` counted in earlier walks is forgotten.
  void start_walk() { ++walk_; }
  /// Counts the pod as evicted in this walk. Returns true if that eviction would violate some budget.
  bool spend(PodState pod, Group group) {
    bool violates = false;
    for_each_budget(pod, group, [&](Budget& budget) {
      if (std::exchange(budget.walk, walk_) != walk_) budget.left = budget.allowed - budget.planned;
      violates = --budget.left < 0 || violates;
    });
    return violates;
  }

 private:
  static constexpr std::string_view kind = "PodDisruptionBudget";

  template <class Visit>
  static void for_each_budget(PodState pod, Group group, const Visit& visit) {
    for (const Index::Query* query : group->queries) {
      for (Budget* budget : query->books) {
        if (!budget->disrupted[pod.name()]) visit(*budget);
      }
    }
  }

  Index index_;
  std::map<std::pair<Value, Value>, Budget> budgets_;
  uint64_t version_ = 0;
  uint64_t walk_ = 0;
};

}  // namespace hoist
