#pragma once

#include <hoist/abi/batch.h>
#include <hoist/abi/placement.h>

#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <string>
#include <vector>

/// Planning requests together. abi/batch.h and abi/placement.h have the contracts.
namespace hoist {

/// On what terms a batch is planned. By default each of its pods that has a place gets it.
struct BatchTerms {
  void add_placeholders(Value fields, uint32_t count) { placeholders.push_back({fields.raw(), count, 0}); }

  /// The pending pods. Reorder them, or shorten the span to leave the last ones for a round of their own.
  std::span<PodId> pods;
  uint32_t least = 0;  ///< unless 0: at least so many start, or none does
  bool may_reserve = false;
  std::string hold{};  ///< unless empty, why the batch is not ready to be tried
  std::vector<hoist_placeholders> placeholders{};
  Time placeholders_until = 0;
};

/// What an algorithm plans with. Requests are numbered from 0. The plan is what stands when the algorithm returns.
class Planner {
 public:
  explicit Planner(hoist_planner* raw) : raw_(raw) {}

  uint32_t size() const { return raw_->count; }
  PodId pod(uint32_t request) const { return PodId(raw_->requests[request].pod); }
  /// Dense, from 0. Requests of one kind are replicas, alike but for labels that number them.
  uint32_t kind(uint32_t request) const { return raw_->requests[request].kind; }
  /// A plan that places fewer is of no use.
  uint32_t least() const { return raw_->least; }
  /// How often a batch is planned before a refusal at commit is final.
  void set_attempts(uint32_t attempts) const { raw_->attempts = attempts; }

  /// The nodes that pass every Filter. The caller may remove some. They hold until this is next called.
  Nodes candidates(uint32_t request) const { return Nodes(*raw_->candidates(raw_->context, request)); }
  /// The candidate that scores highest and that Commit would accept, or no_node.
  NodeId best(uint32_t request, Nodes among) const {
    hoist_nodes set = among.raw();
    return NodeId(raw_->best(raw_->context, request, &set));
  }
  bool fits(uint32_t request, NodeId node) const { return raw_->fits(raw_->context, request, index(node)) != 0; }
  /// No further placement can give it a candidate. This ends the life of the last `candidates`.
  bool exhausted(uint32_t request) const { return raw_->exhausted(raw_->context, request) != 0; }

  void place(uint32_t request, NodeId node) const { raw_->place(raw_->context, request, index(node)); }
  void remove(uint32_t request) const { raw_->remove(raw_->context, request); }
  /// Commit would still accept a placed request, had it been placed last.
  bool holds(uint32_t request) const { return raw_->holds(raw_->context, request) != 0; }

 private:
  hoist_planner* raw_;
};

}  // namespace hoist
