#pragma once

#include <hoist/events.hpp>
#include <hoist/nodes.hpp>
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
    NodeSet readers{};  ///< the nodes whose pods were walked since the budget last changed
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
  /// Changes when a budget comes or goes, or selects other pods.
  uint64_t selectors_version() const { return selectors_version_; }
  /// Calls `visit(node)` for each node that had a pod in a walk, if that pod's budget has since changed its status. A
  /// caller that remembers walks need then forget only those. Each change is reported once.
  template <class Visit>
  void take_changed_nodes(const Visit& visit) {
    changed_nodes_.view().for_each(visit);
    changed_nodes_.clear();
  }

  /// Pass every object event here. Kinds other than PodDisruptionBudget are ignored.
  void on_object(const ObjectEvent& object) {
    if (object.kind != kind) return;
    ++version_;
    Budget& budget = budgets_[{object.name_space, object.name}];
    Index::Query* query = nullptr;
    if (object.fields)
      query = &index_.query({PodSelector{LabelSelector(object.fields["spec"]["selector"]), {object.name_space}}});
    const Value status = object.fields["status"];
    // A walk passes over a pod that is listed as disrupted, so that pod's node is not among the readers.
    if (query != budget.query || !budget.disrupted.empty()) ++selectors_version_;
    if (budget.query != nullptr) std::erase(budget.query->books, &budget);
    tell_readers(budget);
    if (query == nullptr) {
      budgets_.erase({object.name_space, object.name});
      return;
    }
    budget = {query, status["disruptedPods"], status["disruptionsAllowed"].integer().value_or(0)};
    query->books.push_back(&budget);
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
      tell_readers(budget);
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
      if (pod.node() != no_node) budget.readers.add(pod.node());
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

  void tell_readers(Budget& budget) {
    changed_nodes_.add(budget.readers);
    budget.readers.clear();
  }

  Index index_;
  std::map<std::pair<Value, Value>, Budget> budgets_;
  uint64_t version_ = 0;
  uint64_t selectors_version_ = 0;
  uint64_t walk_ = 0;
  NodeSet changed_nodes_;
};

}  // namespace hoist
