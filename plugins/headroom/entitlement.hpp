#pragma once

#include "quota_usage.hpp"

namespace hoist::headroom {

/// The rules of preemption between queues: which pods one preemptor may evict.
///
/// An eviction moves resources only between the two branches below the lowest common ancestor of the preemptor's queue
/// and the victim's. So only the guarantees and priority offsets on those two branches matter. For example, if a pod of
/// root.ml.train evicts a pod of root.ml.serve, the guarantees of train and serve count. That of root.ml does not,
/// because its usage stays the same.
class Entitlement {
 public:
  /// The preemptor's branch of the tree, from its leaf up to just below `ancestor`.
  struct Branch {
    const Queue* ancestor;
    bool entitled;  ///< a guarantee of the branch covers the pod's requests, and the pod exceeds none
    int32_t priority;
  };

  /// `requests` are the pod's own, or those of its whole gang.
  Entitlement(PodState pod, const Shape& shape, const Amounts& requests) : requests_(requests) {
    branches_ = QuotaUsage::without(pod, shape, [&] { return climb(shape.assignment.leaf(), pod.priority()); });
  }

  bool under_guarantee() const { return std::ranges::any_of(branches_, &Branch::entitled); }
  /// The queue that all victims must be under. Call it only if `under_guarantee()`.
  const Queue& fence() const { return *branches_.back().ancestor; }
  /// Whether any pod under the fence is nominated.
  bool finds_nominations() const { return fence().nominated.any(); }

  /// False if no queue under the fence uses more than its guarantee. No node then needs to be looked at.
  bool finds_surplus() const {
    const Queue* own_branch = leaf_;
    for (const Branch& branch : branches_) {
      const auto gives = [&](const Queue* other) { return other != own_branch && has_surplus(*other); };
      if (branch.entitled && std::ranges::any_of(branch.ancestor->children, gives)) return true;
      own_branch = branch.ancestor;
    }
    return false;
  }

  /// No victims that `can_spare` allows request more than this, of a resource that the preemptor lacks.
  Total most_reclaimable(uint32_t resource) const {
    Total sum = 0;
    const Queue* own_branch = leaf_;
    for (const Branch& branch : branches_) {
      for (const Queue* other : branch.ancestor->children) {
        if (branch.entitled && other != own_branch) sum += most_to_give(*other, resource, std::nullopt);
      }
      own_branch = branch.ancestor;
    }
    return sum;
  }

  /// The preemptor's branch below the lowest ancestor that it shares with `leaf`. Null if the preemptor may not evict a
  /// pod of that leaf and priority.
  const Branch* against(const Queue& leaf, int32_t priority) const {
    if (leaf.policy.never_victim) return nullptr;
    for (const Queue* queue = &leaf; queue != nullptr && queue != leaf_; queue = queue->parent) {
      if (queue->depth < leaf_->depth && leaf_->depth - queue->depth <= branches_.size()) {
        const Branch& branch = branches_[leaf_->depth - queue->depth - 1];
        if (branch.ancestor == queue) return branch.entitled && priority <= branch.priority ? &branch : nullptr;
      }
      priority = queue->priority_for_parent(priority);
    }
    return nullptr;
  }

  /// By how much a queue's running pods exceed its guarantee, in each resource of the guarantee. It is negative where
  /// they use less.
  using Surplus = std::vector<std::pair<uint32_t, Total>>;

  static Surplus surplus_of(const Queue& queue) {
    Surplus surplus;
    for (const auto [resource, promised] : queue.guaranteed)
      surplus.emplace_back(resource, queue.running_use(resource) - promised);
    return surplus;
  }

  /// Whether a queue can lose pods that request `lost`, and keep its guarantee. The pods may be far larger than the
  /// preemptor. They cannot evict it in turn, since their queue is left with nothing to reclaim.
  ///
  /// A queue seldom fills its guarantee in every resource. Take one that is guaranteed 8 GPUs and 1Ti of memory, and
  /// uses 16 GPUs and 100Gi: its pods must be evictable for GPUs, though it is far below in memory. So a resource in
  /// which the queue is already below its guarantee is no obstacle, with two exceptions: the preemptor lacks that very
  /// resource, or the queue is over its guarantee in nothing that the victims request.
  template <class IsScarce>
  static bool can_spare(const Surplus& surplus, const Totals& lost, const IsScarce& is_scarce) {
    bool over = false;
    bool under = false;
    for (const auto& [resource, amount] : surplus) {
      if (lost[resource] == 0) continue;
      const bool stays_above = lost[resource] <= amount;
      if (!stays_above && (amount >= 0 || is_scarce(resource))) return false;
      (stays_above ? over : under) = true;
    }
    return over || !under;
  }

  /// Whether another pod's nomination may be cleared for the preemptor. It may if, counting the nominated pod, every
  /// queue of its branch that has a guarantee for what it requests is over that guarantee.
  static bool may_displace(const Branch& branch, const Shape& nominee) {
    for (const Queue* queue = &nominee.assignment.leaf(); queue != branch.ancestor; queue = queue->parent) {
      bool covered = false;
      bool overdrawn = false;
      for (const auto [resource, promised] : queue->guaranteed) {
        if (find(nominee.requests, resource) == nullptr) continue;
        covered = true;
        overdrawn = overdrawn || queue->quota.used[resource] > promised;
      }
      if (covered && !overdrawn) return false;
    }
    return true;
  }

 private:
  std::vector<Branch> climb(const Queue& leaf, int32_t priority) {
    leaf_ = &leaf;
    std::vector<Branch> branches;
    Amounts unused;  // by resource, the least that any queue of the branch has left of its guarantee
    // A nomination that only waits for pods to finish does not use up a guarantee. If it did, two nominated pods of one
    // queue would stop each other from reclaiming. While victims are terminating, nominations do count, because the
    // preemptor is about to get those resources.
    const bool counts_nominated = leaf.root().preempted > 0;
    for (const Queue* queue = &leaf; queue->parent != nullptr && !is_fence(*queue); queue = queue->parent) {
      for (const auto [resource, amount] : queue->guaranteed) {
        const int64_t left =
            clamped(amount - queue->quota.used[resource] + (counts_nominated ? 0 : queue->nominated[resource]));
        const auto known = std::ranges::find(unused, resource, &Amount::resource);
        if (known == unused.end()) {
          unused.push_back({resource, left});
        } else {
          known->amount = std::min(known->amount, left);
        }
      }
      priority = queue->priority_for_parent(priority);
      branches.push_back({queue->parent, covers(unused), priority});
    }
    return branches;
  }

  bool is_fence(const Queue& queue) const {
    return queue.policy.preemption_fence || std::ranges::any_of(queue.quota.max, [&](const Amount& most) {
             const Amount* asked = find(requests_, most.resource);
             return asked != nullptr && queue.quota.used[most.resource] + asked->amount > most.amount;
           });
  }

  bool covers(const Amounts& unused) const {
    bool any = false;
    for (const auto [resource, amount] : requests_) {
      const Amount* left = find(unused, resource);
      if (left != nullptr && amount > left->amount) return false;
      any = any || left != nullptr;
    }
    return any;
  }

  /// `limit` is the least surplus of the queues above.
  static Total most_to_give(const Queue& queue, uint32_t resource, std::optional<Total> limit) {
    const Total use = queue.running_use(resource);
    if (const Amount* promised = find(queue.guaranteed, resource)) {
      limit = std::min(limit.value_or(use), std::max<Total>(use - promised->amount, 0));
    }
    if (limit == 0) return 0;
    // Reclaiming normally ends with a queue that is over its guarantee by less than its smallest pod.
    const auto smallest = queue.pods_by_request.lower_bound({resource, 1});
    const bool has_small_pod =
        smallest != queue.pods_by_request.end() && smallest->first.first == resource && smallest->first.second <= limit;
    if (limit ? has_small_pod : !queue.applications.empty()) return std::min(use, limit.value_or(use));
    Total sum = 0;
    for (const Queue* child : queue.children) sum += most_to_give(*child, resource, limit);
    return std::min(sum, limit.value_or(sum));
  }

  static bool has_surplus(const Queue& queue) {
    bool any = false;
    for (uint32_t resource = 0; resource < queue.quota.used.size() && !any; ++resource) {
      const Amount* promised = find(queue.guaranteed, resource);
      any = queue.running_use(resource) > (promised != nullptr ? promised->amount : 0);
    }
    if (!any || queue.policy.never_victim) return false;
    return !queue.applications.empty() ||
           std::ranges::any_of(queue.children, [](const Queue* child) { return has_surplus(*child); });
  }

  const Amounts& requests_;
  const Queue* leaf_ = nullptr;
  std::vector<Branch> branches_;  ///< one for each ancestor, from the leaf's parent up to the fence
};

}  // namespace hoist::headroom
