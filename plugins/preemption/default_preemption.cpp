#include <hoist/batch_victim_search.hpp>
#include <hoist/disruption_budgets.hpp>
#include <hoist/plugin.hpp>
#include <hoist/unavailable.hpp>
#include <map>

#include "cost_memo.hpp"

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
    BatchVictimSearch search(cluster_, planner, trial, policy, pod);
    if (search.run()) search.propose(proposal);
  }

 private:
  void preempt(PodState pod, Trial trial, Proposal& proposal) {
    Policy policy(cluster_, budgets_, pod, trial);
    VictimSearch search(cluster_, trial, policy, pod);
    const uint64_t key = outranks_any(pod) ? trial.memo_key() : 0;
    CostMemo::Entry* memo = memo_.table(key, pod.priority(), budgets_.version(), cluster_.capacity());
    if (const NodeId node = cheapest_node(pod, trial, search, memo); node != no_node) {
      search.on_node(node);
      search.propose(node, proposal);
    } else if (proposal.wants_note) {
      proposal.note = "preemption: " + why_nowhere(pod, trial, search, memo);
    }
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

  /// Like kube-scheduler, it stops once it has compared enough nodes and one of them breaks no budget or gang. Where
  /// that starts at a random node, this starts at one that follows from the pod, so that runs repeat.
  NodeId cheapest_node(PodState pod, Trial trial, VictimSearch& search, CostMemo::Entry* memo) {
    if (!outranks_any(pod)) return no_node;
    const Nodes candidates = trial.candidates();
    const auto count = static_cast<int64_t>(candidates.count());
    int64_t wanted = std::max(least_count_, count * least_percent_ / 100);

    NodeId best = no_node;
    EvictionCost least;
    const hoist_nodes& set = candidates.raw();
    const size_t blocks = set.end - set.first;
    const size_t offset = count <= wanted ? 0 : (pod.arrival() * 0x9E3779B97F4A7C15U >> 32) % blocks;
    const auto enough = [&] { return wanted <= 0 && best != no_node && least.violations == 0 && !least.ends_job; };
    for (size_t step = 0; step < blocks && !enough(); ++step) {
      const auto block = static_cast<uint32_t>(set.first + (offset + step) % blocks);
      Nodes({set.words, block, block + 1}).for_each([&](NodeId node) {
        const EvictionCost cost = cost_of(node, search, memo);
        if (cost.count == 0) return;
        --wanted;
        if (best == no_node || cost < least) std::tie(best, least) = std::pair(node, cost);
      });
    }
    return best;
  }

  /// Has no victims if the node is of no use.
  EvictionCost cost_of(NodeId node, VictimSearch& search, CostMemo::Entry* memo) const {
    const uint64_t version = cluster_.version(node);
    if (memo != nullptr && memo[index(node)].node_version == version) return memo[index(node)].cost;
    const EvictionCost cost = search.on_node(node).value_or(EvictionCost{});
    if (memo != nullptr) memo[index(node)] = {search.depends_only_on_node() ? version : 0, cost};
    return cost;
  }

  /// Follows a `cheapest_node` that found none, and so has brought the memo up to date for every candidate.
  std::string why_nowhere(PodState pod, Trial trial, VictimSearch& search, CostMemo::Entry* memo) {
    Unavailable message(cluster_.node_count());
    const Nodes candidates = trial.candidates();
    message.add("Preemption is not helpful for scheduling", cluster_.node_count() - candidates.count());
    if (!outranks_any(pod)) {
      message.add(no_victims, candidates.count());
      return message.text();
    }
    std::map<const Obstacles*, size_t> counts;
    candidates.for_each([&](NodeId node) {
      const Obstacles* unremembered = nullptr;
      const Obstacles*& known = memo != nullptr ? memo[index(node)].obstacles : unremembered;
      if (known == nullptr) known = obstacles_on(node, trial, search);
      ++counts[known];
    });
    for (const auto& [obstacles, count] : counts) {
      for (const std::string& reason : *obstacles) message.add(reason, count);
    }
    return message.text();
  }

  /// What keeps the pod off the node once all lesser pods are gone.
  const Obstacles* obstacles_on(NodeId node, Trial trial, VictimSearch& search) {
    const Trial::Point start = trial.mark();
    Obstacles found = search.remove_candidates(node) ? trial.why_not(node) : Obstacles{};
    // If nothing else is in the way, it is a job that can spare too few of its members.
    if (found.empty()) found.emplace_back(no_victims);
    trial.roll_back(start);
    return memo_.intern(std::move(found));
  }

  static constexpr std::string_view no_victims = "No preemption victims found for incoming pod";

  Cluster cluster_;
  DisruptionBudgets budgets_;
  CostMemo memo_;
  int64_t least_percent_;
  int64_t least_count_;
  std::map<int32_t, int64_t> pods_by_priority_;
};

}  // namespace hoist::preemption

HOIST_PLUGINS(hoist::preemption::DefaultPreemption)
