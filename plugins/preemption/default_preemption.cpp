#include <hoist/batch_victim_search.hpp>
#include <hoist/disruption_budgets.hpp>
#include <hoist/plugin.hpp>
#include <hoist/unavailable.hpp>
#include <map>

#include "node_choice.hpp"

namespace hoist::preemption {

struct Shape {
  DisruptionBudgets::Group group;
  bool may_preempt;
};

/// Pods of lower priority, with their PodDisruptionBudgets.
class Policy final : public LowerPriority {
 public:
  Policy(Cluster cluster, DisruptionBudgets& budgets, PodState preemptor, Trial trial)
      : LowerPriority(preemptor, trial), cluster_(cluster), budgets_(budgets) {}

  void start_budget_walk() override { budgets_.start_walk(); }
  bool spend_budget(PodState pod) override {
    const auto* shape = cluster_.shape<Shape>(pod.id());
    return shape != nullptr && budgets_.spend(pod, shape->group);
  }

 private:
  Cluster cluster_;
  DisruptionBudgets& budgets_;
};

class DefaultPreemption {
 public:
  static constexpr auto description =
      "Evicts pods of lower priority to make room, sparing disruption budgets if it can.";

  explicit DefaultPreemption(Setup& setup)
      : cluster_(setup.cluster()),
        budgets_(setup),
        memo_(cluster_),
        least_percent_(setup.argument("minCandidateNodesPercentage", "The share of nodes to compare; 10 by default.")
                           .integer(10, 0, 100)),
        least_count_(setup.argument("minCandidateNodesAbsolute", "The fewest nodes to compare; 100 by default.")
                         .integer(100, 0, INT32_MAX)) {
    setup.declare_pod_fields({"spec.preemptionPolicy"});
  }

  Shape compile(Pod pod) { return {budgets_.group_of(pod), pod["spec"]["preemptionPolicy"] != "Never"}; }

  void on_object(const ObjectEvent& object) { budgets_.on_object(object); }

  void on_pod(const PodEvent& event, const Shape& shape) {
    budgets_.on_pod(event, shape.group);
    if (event.tentative()) return;
    const int32_t priority = event.pod.priority();
    if ((pods_by_priority_[priority] += event.delta()) == 0) pods_by_priority_.erase(priority);
  }

  void post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal) {
    if (!shape.may_preempt) {
      proposal.note = "preemption: not eligible due to preemptionPolicy=Never.";
      proposal.awaits_room = true;
    } else if (awaits_victims(pod, trial)) {
      proposal.reserve(pod.id(), pod.reserved());
      proposal.note = "preemption: not eligible due to a terminating pod on the nominated node.";
    } else {
      preempt(pod, trial, proposal);
    }
  }

  void post_filter_batch(PodState pod, const Shape& /*shape*/, Planner planner, Trial trial, Proposal& proposal) {
    if (!outranks_any(pod)) return;
    for (uint32_t request = 0; request < planner.size(); ++request) {
      const auto* member = cluster_.shape<Shape>(planner.pod(request));
      if (member == nullptr || !member->may_preempt) return;
    }
    Policy policy(cluster_, budgets_, pod, trial);
    if (lacks_room_for_replicas(pod, planner, trial, policy)) return;
    BatchVictimSearch search(cluster_, planner, trial, policy, pod);
    if (search.run()) search.propose(proposal);
  }

 private:
  void preempt(PodState pod, Trial trial, Proposal& proposal) {
    Unavailable message(cluster_.node_count());
    if (outranks_any(pod)) {
      Policy policy(cluster_, budgets_, pod, trial);
      VictimSearch search(cluster_, trial, policy, pod);
      memo_.catch_up(budgets_);
      NodeChoice choice(cluster_, trial, policy, search, memo_, pod);
      if (const NodeId node = choice.cheapest(least_count_, least_percent_); node != no_node) {
        if (!search.on_node(node)) throw std::logic_error("some plugin's Filter broke what its bounds promised");
        return search.propose(node, proposal);
      }
      proposal.awaits_room = choice.lacks_room();
      if (proposal.wants_note) choice.explain(message);
    } else {
      proposal.awaits_room = true;
      if (proposal.wants_note) message.add(no_victims, trial.candidates().count());
    }
    if (!proposal.wants_note) return;
    message.add("Preemption is not helpful for scheduling", cluster_.node_count() - trial.candidates().count());
    proposal.note = "preemption: " + message.text();
  }

  /// Arithmetic for the members that are like `pod`, which spares most waiting gangs a look at every running pod.
  bool lacks_room_for_replicas(PodState pod, Planner planner, Trial trial, Policy& policy) {
    memo_.catch_up(budgets_);
    VictimTable* table = memo_.table(trial.protection_key(), pod.priority());
    if (table == nullptr) return false;
    VictimSearch search(cluster_, trial, policy, pod);
    table->refresh(trial.needs(), policy, search);
    const std::span own = cluster_.demands(pod.id());
    int64_t replicas = 0;
    for (uint32_t request = 0; request < planner.size(); ++request) {
      replicas += std::ranges::equal(cluster_.demands(planner.pod(request)), own, is_same) ? 1 : 0;
    }
    return !table->has_room_for_copies(replicas);
  }

  bool outranks_any(PodState pod) const {
    return !pods_by_priority_.empty() && pods_by_priority_.begin()->first < pod.priority();
  }

  bool awaits_victims(PodState pod, Trial trial) const {
    if (pod.reserved() == no_node) return false;
    const auto others = cluster_.pods_on(pod.reserved());
    const auto is_leaving = [&](PodId id) {
      const PodState other = cluster_.pod(id);
      return other.priority() < pod.priority() && other.terminating() && other.preempted();
    };
    return std::any_of(others.begin(), others.end(), is_leaving) && trial.candidates().contains(pod.reserved());
  }

  Cluster cluster_;
  DisruptionBudgets budgets_;
  CostMemo memo_;
  int64_t least_percent_;
  int64_t least_count_;
  std::map<int32_t, int64_t> pods_by_priority_;
};

}  // namespace hoist::preemption

HOIST_PLUGINS(hoist::preemption::DefaultPreemption)
