#pragma once

#include <hoist/abi/batch.h>
#include <hoist/abi/placement.h>

#include <hoist/detail/newer.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <string>
#include <vector>

/// Scheduling the pods of a batch together. abi/batch.h and abi/placement.h have the contracts.
namespace hoist {

/// The terms on which a batch may start. By default, each pod that finds a node is placed, whether or not the others
/// do.
struct BatchTerms {
  void add_placeholders(Value fields, uint32_t count) { placeholders.push_back({fields.raw(), count, 0}); }

  /// The batch's pending pods. The plugin may reorder them. It may also shorten the span: the pods that are cut off get
  /// a round of their own, once the others have started.
  std::span<PodId> pods;
  uint32_t least = 0;  ///< if above 0, at least this many pods start, or none does
  /// If the batch does not fit now, its pods may be nominated to nodes where they will fit once running pods finish.
  bool may_reserve = false;
  std::string hold{};  ///< if not empty, why the batch is not ready to be tried
  std::vector<hoist_placeholders> placeholders{};
  Time placeholders_until = 0;
};

/// The interface through which a Placement plugin plans a batch. Each pod of the batch is a request, and requests are
/// numbered from 0. The plan is the placements that remain when `plan` returns.
class Planner {
 public:
  explicit Planner(hoist_planner* raw) : raw_(raw) {}

  uint32_t size() const { return raw_->count; }
  PodId pod(uint32_t request) const { return PodId(raw_->requests[request].pod); }
  /// The request's replica group, numbered densely from 0. It is not a Kubernetes kind. The pods of one group are
  /// alike, except for labels that number them.
  uint32_t kind(uint32_t request) const { return raw_->requests[request].kind; }
  /// A plan that places fewer requests than this is of no use.
  uint32_t least() const { return raw_->least; }
  /// Sets how many times the batch is planned before a refusal at commit is final.
  void set_attempts(uint32_t attempts) const { raw_->attempts = attempts; }

  /// The nodes that pass every Filter. The caller may remove nodes from the set. The set is valid until the next call
  /// to `candidates` or `exhausted`.
  Nodes candidates(uint32_t request) const { return Nodes(*raw_->candidates(raw_->context, request)); }
  /// The node of `among` that scores highest and that every Commit plugin would accept, or no_node.
  NodeId best(uint32_t request, Nodes among) const {
    hoist_nodes set = among.raw();
    return NodeId(raw_->best(raw_->context, request, &set));
  }
  bool fits(uint32_t request, NodeId node) const { return raw_->fits(raw_->context, request, index(node)) != 0; }
  /// Whether placing more requests cannot give this request a candidate. Overwrites the set that `candidates` returned.
  bool exhausted(uint32_t request) const { return raw_->exhausted(raw_->context, request) != 0; }

  void place(uint32_t request, NodeId node) const { raw_->place(raw_->context, request, index(node)); }
  void remove(uint32_t request) const { raw_->remove(raw_->context, request); }
  /// For a request that is placed: whether every Commit plugin would still accept it, had it been placed last.
  bool holds(uint32_t request) const { return raw_->holds(raw_->context, request) != 0; }

  /// Gives the reason why the plan falls short, for the message of the pods that stay pending.
  void refuse(std::string_view reason) const { call(&hoist_planner::refuse, to_text(reason)); }
  /// Fills a column with the weighted sum of the profile's scores, for each candidate of `among`.
  void scores(uint32_t request, Nodes among, int32_t* totals) const {
    call(&hoist_planner::scores, request, &among.raw(), totals);
  }
  /// Has the next planner add these unplaced requests to the plan, on nodes of `among`, and returns how many it placed.
  /// A Placement plugin must not call it.
  uint32_t delegate(std::span<const uint32_t> requests, uint32_t least, Nodes among) const {
    return call(&hoist_planner::delegate, requests.data(), static_cast<uint32_t>(requests.size()), least, &among.raw());
  }
  /// The node that the request was nominated to before this attempt, or no_node.
  NodeId nominated_node(uint32_t request) const { return NodeId(call(&hoist_planner::nominated_node, request)); }
  /// The nodes where the request fits or where eviction may help. The set is valid until the next call.
  Nodes eviction_candidates(uint32_t request) const {
    return Nodes(*call(&hoist_planner::eviction_candidates, request));
  }
  /// A column with each node's topology domain, if the request must share a domain with the other requests that get the
  /// same pointer. Otherwise null.
  const uint32_t* domains(uint32_t request) const { return call(&hoist_planner::domains, request); }
  /// BatchTerms::may_reserve.
  bool may_reserve() const { return (detail::newer(*raw_, &hoist_planner::flags) & HOIST_BATCH_MAY_RESERVE) != 0; }

 private:
  template <class Result, class... Parameters, class... Arguments>
  Result call(Result (*hoist_planner::*function)(void*, Parameters...), Arguments... arguments) const {
    return detail::newer(*raw_, function)(raw_->context, arguments...);
  }

  hoist_planner* raw_;
};

}  // namespace hoist
