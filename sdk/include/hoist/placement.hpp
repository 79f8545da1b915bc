#pragma once

#include <hoist/abi/batch.h>
#include <hoist/abi/placement.h>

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

 private:
  hoist_planner* raw_;
};

}  // namespace hoist
