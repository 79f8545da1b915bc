#pragma once

#include <hoist/detail/domain_estimates.hpp>
#include <hoist/placement.hpp>
#include <hoist/victim_search.hpp>
#include <utility>

namespace hoist {

/// The search for victims for a whole batch, for one call of `post_filter_batch`:
///
///   BatchVictimSearch search(cluster, planner, trial, policy, pod);
///   if (search.run()) search.propose(proposal);
///
/// It prefers victims that violate no budget, then those of a low rank, and then the least resources in all.
///  1. Arithmetic finds the topology domains that could hold the batch, and ranks them.
///  2. In a domain, VictimSearch finds the victims for one more member on each node. The search takes the set that
///     costs the least for each member that it makes room for, and repeats. A whole job is dear, but makes room on all
///     of its nodes, so two jobs that fill the needed nodes go before four jobs that each share one of them.
///  3. While the budget of effort lasts, it does so in further domains, and from other first choices.
///  4. The Placement plugin plans the batch with the cheapest victims gone. If it will not for any set, the search
///     removes every possible victim of a domain, and asks again. Victims that the plan does not need are put back.
class BatchVictimSearch {
 public:
  BatchVictimSearch(Cluster cluster, Planner planner, Trial trial, VictimPolicy& policy, PodState preemptor)
      : cluster_(cluster),
        planner_(planner),
        trial_(trial),
        search_(cluster, trial, policy, preemptor),
        sizes_(cluster),
        requests_(planner.size()) {
    std::iota(requests_.begin(), requests_.end(), 0);
    search_.lists_.may_evict_whole_jobs = true;
  }

  /// If it returns true, the trial is without the victims and the plan is complete. Otherwise both are as they were.
  bool run() {
    start_ = trial_.mark();
    groups_ = detail::group_requests(cluster_, planner_, sizes_);
    candidates_.resize(cluster_.capacity());
    cluster_.nodes().for_each([&](NodeId node) { search_.lists_.collect(node, candidates_[index(node)]); });
    if (search_.lacks_quota_) search_.list_anywhere();
    for (const RequestGroup& group : groups_) domains_ = domains_ != nullptr ? domains_ : group.domains;

    detail::DomainEstimates estimates(cluster_, candidates_, sizes_);
    const std::vector<NodeSet> domains = estimates.promising(groups_, domains_);
    if (adopt_cheapest(find_solutions(domains))) return true;
    for (const NodeSet& domain : domains) {
      if (effort_ < most_effort_without_result && adopt_all_of(domain)) return true;
    }
    // Parts of the batch that each need one domain may still find room in different ones.
    const auto differs = [this](uint32_t request) { return planner_.kind(request) > 0; };
    return domains_ != nullptr && std::any_of(requests_.begin(), requests_.end(), differs) &&
           adopt_all_of(cluster_.nodes());
  }

  std::span<const Victim> victims() const { return search_.taken_; }
  void propose(Proposal& proposal) const {
    for (const Victim& victim : victims()) proposal.evict(victim.pod, victim.node);
  }

 private:
  using Victims = detail::Victims;
  using RequestGroup = detail::RequestGroup;

  /// Effort is counted in changes to the trial, each of which takes about a microsecond.
  static constexpr int64_t most_effort = 20'000;
  static constexpr int64_t most_effort_without_result = 500'000;

  struct Solution {
    std::tuple<int32_t, int64_t, int64_t, int32_t> cost;
    Victims victims;
  };
  /// The victims for one more member on one node.
  struct Option {
    NodeId node;
    EvictionCost cost{};
    int64_t size = 0;
    int64_t gain = 0;  ///< how many members the victims make room for; 0 if the node is of no use
  };

  NodeId node_of(uint32_t request) const { return cluster_.pod(planner_.pod(request)).node(); }
  int64_t size_of(std::span<const Victim> victims) {
    int64_t sum = 0;
    for (const Victim& victim : victims) sum += sizes_(victim.pod);
    return sum;
  }
  void take(const Victims& victims) {
    search_.remove(victims);
    search_.taken_.insert(search_.taken_.end(), victims.begin(), victims.end());
    effort_ += std::ssize(victims);
    gains_by_job_.clear();
  }
  void start_over() {
    trial_.roll_back(start_);
    search_.taken_.clear();
    gains_by_job_.clear();
  }

  std::vector<Solution> find_solutions(const std::vector<NodeSet>& domains) {
    std::vector<Solution> solutions;
    const auto solve = [&](const NodeSet& domain, NodeId first_choice) {
      if (effort_ >= (solutions.empty() ? most_effort_without_result : most_effort)) return;
      if (place_all(domain, first_choice) && take_for_quota()) {
        trim([this](auto returned) { return plan_survives(returned); });
        const EvictionCost cost = EvictionCost::of(victims());
        solutions.push_back({{cost.violations, cost.top.rank, size_of(victims()), cost.essential}, search_.taken_});
      }
      start_over();
    };
    for (const NodeSet& domain : domains) solve(domain, no_node);
    for (const NodeSet& domain : domains) {
      domain.view().for_each([&](NodeId node) {
        if (search_.policy_.evicts && effort_ < most_effort && !candidates_[index(node)].empty()) solve(domain, node);
      });
    }
    std::stable_sort(solutions.begin(), solutions.end(), [](const auto& a, const auto& b) { return a.cost < b.cost; });
    return solutions;
  }

  bool place_all(Nodes domain, NodeId first_choice) {
    return std::all_of(groups_.begin(), groups_.end(), [&](const RequestGroup& group) {
      const NodeSet nodes(group.domains == domains_ ? domain : cluster_.nodes());
      nodes.view().keep(group.nodes);
      return place_group(group, nodes, first_choice);
    });
  }

  bool place_group(const RequestGroup& group, Nodes nodes, NodeId& first_choice) {
    std::vector<NodeId> open;  // nodes that may have room without further victims
    const Nodes feasible = planner_.candidates(group.size.requests.front());
    feasible.keep(nodes);
    feasible.for_each([&](NodeId node) { open.push_back(node); });
    std::vector<Option> options;
    auto remaining = std::ssize(group.size.requests);
    for (const uint32_t request : group.size.requests) {
      while (!open.empty() && !planner_.fits(request, open.back())) open.pop_back();
      if (open.empty()) {
        const Question question{group, nodes, request, remaining};
        const NodeId node = choose_node(question, options, std::exchange(first_choice, no_node));
        if (node == no_node) return false;
        take(chosen_);
        for (const Victim& victim : chosen_) {
          if (nodes.contains(victim.node) && (open.empty() || open.back() != victim.node)) open.push_back(victim.node);
        }
        // What is left on those nodes may now be cheap to evict.
        const std::vector<NodeId> touched =
            chosen_.empty() || chosen_.front().job == nullptr ? std::vector<NodeId>() : open;
        open.push_back(node);
        planner_.place(request, node);
        stale_.assign(touched.begin(), touched.end());
        stale_.push_back(node);
      } else {
        planner_.place(request, open.back());
      }
      --remaining;
      effort_ += 2;
    }
    return true;
  }

  /// Where the next request of a group is to go.
  struct Question {
    const RequestGroup& group;
    Nodes nodes;
    uint32_t request;
    int64_t remaining;
  };

  /// Returns the node with the best option, and leaves its victims in `chosen_`. `options` are those found for earlier
  /// requests, in order of their nodes. They may be out of date, so the best is found again before it is trusted.
  NodeId choose_node(const Question& question, std::vector<Option>& options, NodeId first_choice) {
    if (question.nodes.contains(first_choice) && evaluate(question, first_choice).gain > 0) return first_choice;
    const auto rank = [&](const Option& option) {
      const double price =
          static_cast<double>(option.size) / static_cast<double>(std::min(option.gain, question.remaining));
      return std::tuple(option.cost.violations > 0, option.cost.top.rank, price, option.cost.essential > 0,
                        option.cost.top.leads, ~option.cost.top.since);
    };
    for (const NodeId node : stale_) {
      const auto known =
          std::partition_point(options.begin(), options.end(), [=](const auto& each) { return each.node < node; });
      if (known != options.end() && known->node == node) *known = evaluate(question, node);
    }
    for (bool all_are_fresh = false;;) {
      Option* best = nullptr;
      for (Option& option : options) {
        if (option.gain > 0 && (best == nullptr || rank(option) < rank(*best))) best = &option;
      }
      effort_ += std::ssize(options) / 64;
      if (best != nullptr) {
        const auto expected = rank(*best);
        *best = evaluate(question, best->node);
        if (best->gain > 0 && rank(*best) <= expected) return best->node;
      } else if (std::exchange(all_are_fresh, true)) {
        return no_node;
      } else {
        options.clear();
        question.nodes.for_each([&](NodeId node) { options.push_back(evaluate(question, node)); });
      }
    }
  }

  /// Leaves the option's victims in `chosen_`.
  Option evaluate(const Question& question, NodeId node) {
    present_.clear();
    for (const Victim& victim : candidates_[index(node)]) {
      if (cluster_.pod(victim.pod).node() != no_node) present_.push_back(victim);
    }
    effort_ += 1 + 2 * std::ssize(present_);
    const auto fits = [&](const auto& /*returned*/) { return planner_.fits(question.request, node); };
    if (!search_.choose(present_, planner_.pod(question.request), node, fits, chosen_)) return {node};

    // A job is the same option on each of its nodes.
    const VictimJob* job = chosen_.empty() ? nullptr : chosen_.front().job;
    const bool is_one_job = job != nullptr && chosen_.back().job == job && chosen_.size() == job->size;
    if (const auto known = is_one_job ? gains_by_job_.find(job) : gains_by_job_.end(); known != gains_by_job_.end()) {
      return {node, known->second.cost, known->second.size, known->second.gain};
    }
    const Option option{node, EvictionCost::of(chosen_), size_of(chosen_), gain_of(chosen_, question)};
    if (is_one_job) gains_by_job_.emplace(job, option);
    return option;
  }

  int64_t gain_of(const Victims& victims, const Question& question) const {
    std::map<NodeId, std::vector<PodId>> by_node;
    for (const Victim& victim : victims) {
      if (question.nodes.contains(victim.node)) by_node[victim.node].push_back(victim.pod);
    }
    const Demands demands = question.group.size.demands;
    int64_t gain = 0;
    for (const auto& [node, leaving] : by_node) {
      gain += count_on_candidate(cluster_, demands, node, leaving) - count_on_candidate(cluster_, demands, node);
    }
    return std::max<int64_t>(gain, 1);
  }

  bool take_for_quota() {
    Victims more;
    if (!search_.add_for_quota(more)) return false;
    take(more);
    return true;
  }

  template <class Fits>
  void trim(const Fits& fits) {
    Victims victims = std::exchange(search_.taken_, {});
    search_.trim(victims, fits);
    search_.taken_ = std::move(victims);
  }

  /// The placed request would still be given its node.
  bool still_fits(uint32_t request) {
    const NodeId node = node_of(request);
    const Trial::Point placed = trial_.mark();
    planner_.remove(request);
    const bool fits = planner_.fits(request, node);
    trial_.roll_back(placed);
    effort_ += 2;
    return fits;
  }

  /// In a large batch it checks only the members that share a node with the returned victims, and the first member of
  /// each group for rules that reach across nodes. `adopt` checks all members in the end.
  bool plan_survives(std::span<Victim* const> returned) {
    constexpr size_t few = 32;
    const auto fits = [this](uint32_t request) { return still_fits(request); };
    if (requests_.size() <= few) return std::all_of(requests_.begin(), requests_.end(), fits);
    if (requests_by_pod_.empty()) {
      for (const uint32_t request : requests_) requests_by_pod_[planner_.pod(request)] = request;
    }
    for (const Victim* victim : returned) {
      const auto pods = cluster_.pods_on(victim->node);
      const auto member =
          std::find_if(pods.rbegin(), pods.rend(), [this](PodId pod) { return requests_by_pod_.contains(pod); });
      if (member != pods.rend() && !fits(requests_by_pod_[*member])) return false;
    }
    return std::all_of(groups_.begin(), groups_.end(),
                       [&](const auto& group) { return fits(group.size.requests.front()); });
  }

  /// Asks the Placement plugin for a new plan, unless arithmetic shows that there is none.
  bool plan_again() {
    for (auto request = requests_.rbegin(); request != requests_.rend(); ++request) {
      if (node_of(*request) != no_node) planner_.remove(*request);
    }
    effort_ += std::ssize(requests_) + static_cast<int64_t>(cluster_.node_count() / 16);
    for (const RequestGroup& group : groups_) {
      int64_t count = 0;
      group.nodes.view().for_each(
          [&](NodeId node) { count += count_on_candidate(cluster_, group.size.demands, node); });
      if (count < std::ssize(group.size.requests)) return false;
    }
    const bool complete = planner_.delegate(requests_, planner_.size(), cluster_.nodes()) == planner_.size();
    effort_ += 4 * std::ssize(requests_) + (complete || groups_.size() == 1 ? 0 : most_effort / 20);
    return complete;
  }

  bool adopt_cheapest(const std::vector<Solution>& solutions) {
    return std::any_of(solutions.begin(), solutions.end(), [this](const Solution& solution) {
      return effort_ < 2 * most_effort_without_result && adopt(solution.victims);
    });
  }

  bool adopt_all_of(Nodes domain) {
    Victims all;
    domain.for_each(
        [&](NodeId node) { all.insert(all.end(), candidates_[index(node)].begin(), candidates_[index(node)].end()); });
    all = search_.allowed_part(std::move(all), search_.preemptor_, no_node);
    return search_.lists_.complete(all, {}) && search_.add_for_quota(all) && adopt(all);
  }

  /// Has the batch planned without these victims, and puts back those that it can do without.
  bool adopt(const Victims& victims) {
    take(victims);
    if (!plan_again()) {
      start_over();
      return false;
    }
    const Trial::Point planned = trial_.mark();
    const int64_t enough = effort_ + most_effort;
    trim([&](auto returned) {
      return plan_survives(returned) || (effort_ < enough && search_.policy_.evicts && plan_again());
    });
    const auto fits = [this](uint32_t request) { return still_fits(request); };
    if (search_.taken_.size() < victims.size() && !std::all_of(requests_.begin(), requests_.end(), fits)) {
      trial_.roll_back(planned);
      search_.taken_ = victims;
    }
    return true;
  }

  Cluster cluster_;
  Planner planner_;
  Trial trial_;
  VictimSearch search_;
  PodSizes sizes_;
  std::vector<uint32_t> requests_;
  std::unordered_map<PodId, uint32_t> requests_by_pod_;
  std::vector<RequestGroup> groups_;
  const uint32_t* domains_ = nullptr;  ///< of the first group that has any
  std::vector<Victims> candidates_;    ///< by node
  Trial::Point start_{};
  int64_t effort_ = 0;
  std::vector<NodeId> stale_;  ///< nodes whose options the last victims have changed
  std::map<const VictimJob*, Option> gains_by_job_;
  Victims present_;
  Victims chosen_;
};

}  // namespace hoist
