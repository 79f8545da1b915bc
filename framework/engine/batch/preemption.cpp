#include "engine/batch/preemption.hpp"

#include <algorithm>

#include "engine/batch/planner_api.hpp"
#include "engine/cycle/diagnosis.hpp"

namespace hoist::engine {

bool BatchPreemption::evict(Plan::Mark start, Proposal& proposal) {
  std::vector<Request*> requests;
  std::vector<size_t> replicas(plan_.replica_groups());
  for (Request& request : plan_.requests()) {
    requests.push_back(&request);
    ++replicas[request.replica_group];
  }
  // Should a rare replica group find no victims, the many searches for a common one are saved.
  std::ranges::stable_sort(requests, {}, [&](const Request* request) { return replicas[request->replica_group]; });
  if (!evict_for_each(requests) && !start_again(start, requests)) return false;
  if (evicting_requests_ > 1) spare_needless_victims();
  proposal.steps.insert(proposal.steps.end(), releases_.begin(), releases_.end());
  return true;
}

/// Members that chose early may have taken what the others needed, so it lets those choose first.
bool BatchPreemption::start_again(Plan::Mark start, std::vector<Request*> requests) {
  if (plan_.replica_groups() == 1) return false;
  if (!plan_.order().empty()) {
    std::ranges::stable_partition(requests, [](const Request* request) { return !request->placed(); });
    for (const Request* request : requests) {
      if (request->placed()) first_choices_.emplace(request, request->node);
    }
    plan_.roll_back(start);
    if (evict_for_each(requests)) return true;
    first_choices_.clear();
  }
  // Where victims were found, it may have been their room that was badly shared.
  constexpr size_t most_orders = 3;
  for (size_t order = 0; order < most_orders && evicting_requests_ > 0; ++order) {
    const std::vector<Request*> before = requests;
    std::ranges::stable_partition(requests,
                                  [this](const Request* request) -> bool { return stuck_[request->replica_group]; });
    if (requests == before) break;
    if (evict_for_each(requests)) return true;
  }
  return false;
}

bool BatchPreemption::evict_for_each(std::vector<Request*> requests) {
  const Plan::Mark before = plan_.mark();
  releases_.clear();
  evicting_requests_ = 0;
  stuck_.assign(plan_.replica_groups(), false);
  size_t untried = requests.size() - plan_.order().size();
  for (size_t next = 0; next < requests.size() && untried >= plan_.shortfall(); ++next) {
    Request& request = *requests[next];
    if (request.placed()) continue;
    --untried;
    if (!plan_.needs(request) || stuck_[request.replica_group] || !request.attempt->reaches_nodes()) continue;
    if (const auto choice = first_choices_.extract(&request); !choice) {
      stuck_[request.replica_group] = !evict_for(request);
    } else if (plan_.fits(request, choice.mapped())) {
      plan_.place(request, choice.mapped());
    } else {
      // It goes last, or it would take the next one's node, and so on down the line.
      requests.push_back(&request);
      ++untried;
    }
  }
  if (plan_.shortfall() == 0) return true;
  plan_.roll_back(before);
  return false;
}

bool BatchPreemption::evict_for(Request& request) {
  // Earlier victims may have left room enough. Without any, what PreFilter refused would meet a veto on every node.
  const bool may_fit = request.admitted() || !releases_.empty();
  if (const NodeId node = may_fit ? plan_.best(request, plan_.candidates(request)) : no_node; node != no_node) {
    plan_.place(request, node);
    return true;
  }
  Proposal proposal;
  phases_.run_post_filters(*request.attempt, proposal);
  if (!is_usable(proposal, request)) return false;
  ++evicting_requests_;
  NodeId node = no_node;
  for (hoist_step step : proposal.steps) {
    if (!is_release(step)) {
      node = NodeId(step.node);
      continue;
    }
    step.action == HOIST_STEP_EVICT ? trial_.evict(PodId(step.pod)) : trial_.clear_nomination(PodId(step.pod));
    step.flags = 0;  // a batch that cannot start releases nothing
    releases_.push_back(step);
  }
  plan_.place(request, node);
  return true;
}

/// It places the request and nothing else, and releases nothing of the batch's own, and nothing twice.
bool BatchPreemption::is_usable(const Proposal& proposal, const Request& request) {
  size_t placements = 0;
  for (const hoist_step& step : proposal.steps) {
    const PodId pod{step.pod};
    if (!cluster_.has(pod) || !cluster_.has(NodeId(step.node))) return false;
    if (std::ranges::count(proposal.steps, step.pod, &hoist_step::pod) > 1) return false;
    if (is_release(step)) {
      const hoist_pod& state = cluster_.pod(pod).abi;
      if (is_member(pod) || (step.action == HOIST_STEP_EVICT ? state.node : state.reserved) != step.node) return false;
    } else {
      if (step.action != HOIST_STEP_PLACE || pod != request.pod || plan_.is_banned(request, NodeId(step.node)))
        return false;
      ++placements;
    }
  }
  return placements == 1;
}

/// A later victim may have freed enough for an earlier request too.
void BatchPreemption::spare_needless_victims() {
  std::multimap<NodeId, const Request*> by_node;
  for (const uint32_t number : plan_.order()) by_node.emplace(plan_.requests()[number].node, &plan_.requests()[number]);
  const Request& last = plan_.requests()[plan_.order().back()];

  std::erase_if(releases_, [&](const hoist_step& step) {
    const auto [first, end] = by_node.equal_range(NodeId(step.node));
    if (step.action != HOIST_STEP_EVICT || first == end) return false;
    const size_t without = trial_.mark();
    trial_.add(PodId(step.pod), NodeId(step.node));
    // The last request answers for the plugins' books, wherever it is.
    if (std::all_of(first, end, [&](const auto& entry) { return still_fits(*entry.second); }) && still_fits(last)) {
      return true;
    }
    trial_.roll_back(without);
    return false;
  });
}

bool BatchPreemption::still_fits(const Request& request) {
  const Trial::Guard guard(trial_);
  trial_.remove(request.pod);
  return plan_.fits(request, request.node);
}

bool BatchPreemption::await_some() {
  const Plan::Mark before = plan_.mark();
  // Those that held room keep it if they can, before any other takes it.
  for (Request& request : plan_.requests()) {
    if (plan_.needs(request) && request.admitted() && request.nominated_node != no_node) {
      place_once_emptied(request, request.nominated_node);
    }
  }
  std::vector<bool> stuck(plan_.replica_groups());
  for (Request& request : plan_.requests()) {
    if (plan_.needs(request) && request.admitted() && !stuck[request.replica_group])
      stuck[request.replica_group] = !await_node(request);
  }
  if (plan_.shortfall() == 0) return true;
  plan_.roll_back(before);
  return false;
}

/// Nobody knows when pods will finish, so it bets on the nodes that have the fewest.
bool BatchPreemption::await_node(Request& request) {
  if (const NodeId node = plan_.best(request, plan_.candidates(request)); node != no_node) {
    plan_.place(request, node);
    return true;
  }
  std::vector<std::pair<size_t, NodeId>> nodes;
  const NodeSet candidates = eviction_candidates(plan_.runner(), *request.attempt);
  candidates.view().for_each([&](NodeId node) {
    const auto running =
        std::ranges::count_if(cluster_.pods_on(node), [&](PodId pod) { return !cluster_.pod(pod).pending(); });
    if (running > 0) nodes.emplace_back(running, node);
  });
  std::ranges::make_heap(nodes, std::greater());
  for (; !nodes.empty(); nodes.pop_back()) {
    std::ranges::pop_heap(nodes, std::greater());
    if (place_once_emptied(request, nodes.back().second)) return true;
  }
  return false;
}

bool BatchPreemption::place_once_emptied(Request& request, NodeId node) {
  const Plan::Mark before = plan_.mark();
  empty(node);
  if (!plan_.fits(request, node)) {
    plan_.roll_back(before);
    return false;
  }
  plan_.place(request, node);
  return true;
}

bool BatchPreemption::await_all(Plan::Mark start, Instance& algorithm) {
  plan_.roll_back(start);
  cluster_.nodes().for_each([this](NodeId node) { empty(node); });
  run_algorithm(algorithm, plan_);
  return plan_.shortfall() == 0;
}

void BatchPreemption::empty(NodeId node) {
  Instance& plugin = *batch_.plugin;
  const auto runs_forever = plugin.tables().batch.runs_forever;
  for (size_t position = cluster_.pods_on(node).size(); position-- > 0;) {
    const PodId pod = cluster_.pods_on(node)[position];
    if (cluster_.pod(pod).pending() || is_member(pod)) continue;
    uint32_t answer = 0;
    // A pod that the plugin could not read is another's trouble, and is taken to finish like most.
    const Shape& shape = plugin.view().shape(plugin, cluster_.pod(pod).template_id);
    if (runs_forever != nullptr && shape.compiled != nullptr) plugin.call(runs_forever, shape.compiled, &answer);
    if (answer == 0) trial_.remove(pod);
  }
}

}  // namespace hoist::engine
