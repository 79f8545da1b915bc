#pragma once

#include "books.hpp"

namespace hoist::headroom {

/// The laws of preemption between queues: what one request may take, and from whom.
///
/// An eviction moves resources only between the two branches below the queue where the asker's and the victim's paths
/// meet. So only guarantees and priority offsets on those branches have a say.
class Entitlement {
 public:
  /// What the asker brings to one of its ancestors.
  struct Standing {
    const Queue* ancestor;
    Amounts unused;  ///< the least that is left of any guarantee on the way
    bool entitled;   ///< some guarantee covers the request, and it overdraws none
    int32_t priority;
  };

  Entitlement(PodState pod, const Shape& shape) : demands_(shape.demands) {
    standings_ = Books::without(pod, shape, [&] { return climb(shape.seat.leaf(), pod.priority()); });
  }

  bool under_guarantee() const { return std::ranges::any_of(standings_, &Standing::entitled); }
  /// The queue that all victims lie within. There is one if the request is under its guarantee.
  const Queue& fence() const { return *standings_.back().ancestor; }
  /// Room is held for others within the fence.
  bool finds_reservations() const { return fence().reserved.any(); }

  /// False if no queue within the fence has more than its guarantee, which saves looking at any node.
  bool finds_surplus() const {
    const Queue* own_branch = leaf_;
    for (const Standing& standing : standings_) {
      const auto gives = [&](const Queue* other) { return other != own_branch && has_surplus(*other); };
      if (standing.entitled && std::ranges::any_of(standing.ancestor->children, gives)) return true;
      own_branch = standing.ancestor;
    }
    return false;
  }

  /// Null if the request has no claim on a pod of this leaf and priority.
  const Standing* against(const Queue& leaf, int32_t priority) const {
    if (leaf.policy.never_victim) return nullptr;
    for (const Queue* queue = &leaf; queue != nullptr && queue != leaf_; queue = queue->parent) {
      if (queue->depth < leaf_->depth && leaf_->depth - queue->depth <= standings_.size()) {
        const Standing& standing = standings_[leaf_->depth - queue->depth - 1];
        if (standing.ancestor == queue) return standing.entitled && priority <= standing.priority ? &standing : nullptr;
      }
      priority = queue->outward(priority);
    }
    return nullptr;
  }

  /// Whether the victim may go, after those that add up to `taken` and have left the books. `scarce` are the resources
  /// that the request lacks.
  static bool may_take(const Standing& standing, const Shape& victim, const Totals& taken, const Amounts& scarce) {
    for (const auto [resource, amount] : victim.demands) {
      const Amount* unused = find(standing.unused, resource);
      if (unused != nullptr && taken[resource] + amount > unused->amount) return false;
    }
    for (const Queue* queue = &victim.seat.leaf(); queue != standing.ancestor; queue = queue->parent) {
      if (!can_spare(*queue, victim.demands, scarce)) return false;
    }
    return true;
  }

  /// Whether room that is held for this pod must yield: each guarantee on its branch is overdrawn with it.
  static bool may_displace(const Standing& standing, const Shape& holder) {
    for (const Queue* queue = &holder.seat.leaf(); queue != standing.ancestor; queue = queue->parent) {
      bool covered = false;
      bool overdrawn = false;
      for (const auto [resource, promised] : queue->guaranteed) {
        if (find(holder.demands, resource) == nullptr) continue;
        covered = true;
        overdrawn = overdrawn || queue->quota.used[resource] > promised;
      }
      if (covered && !overdrawn) return false;
    }
    return true;
  }

 private:
  std::vector<Standing> climb(const Queue& leaf, int32_t priority) {
    leaf_ = &leaf;
    std::vector<Standing> standings;
    Amounts unused;
    // Room that is merely awaited does not use up a guarantee, or two requests that hold some would stop each other
    // from reclaiming it. Room that victims are leaving does.
    const bool counts_reserved = leaf.root().preempted > 0;
    for (const Queue* queue = &leaf; queue->parent != nullptr && !is_fence(*queue); queue = queue->parent) {
      for (const auto [resource, amount] : queue->guaranteed) {
        const int64_t left =
            clamped(amount - queue->quota.used[resource] + (counts_reserved ? 0 : queue->reserved[resource]));
        const auto known = std::ranges::find(unused, resource, &Amount::resource);
        if (known == unused.end()) {
          unused.push_back({resource, left});
        } else {
          known->amount = std::min(known->amount, left);
        }
      }
      priority = queue->outward(priority);
      standings.push_back({queue->parent, unused, covers(unused), priority});
    }
    return standings;
  }

  bool is_fence(const Queue& queue) const {
    return queue.policy.preemption_fence || std::ranges::any_of(queue.quota.max, [&](const Amount& most) {
             const Amount* asked = find(demands_, most.resource);
             return asked != nullptr && queue.quota.used[most.resource] + asked->amount > most.amount;
           });
  }

  bool covers(const Amounts& unused) const {
    bool any = false;
    for (const auto [resource, amount] : demands_) {
      const Amount* left = find(unused, resource);
      if (left != nullptr && amount > left->amount) return false;
      any = any || left != nullptr;
    }
    return any;
  }

  static bool has_surplus(const Queue& queue) {
    bool any = false;
    for (uint32_t resource = 0; resource < queue.quota.used.size() && !any; ++resource) {
      const Amount* promised = find(queue.guaranteed, resource);
      any = queue.firm(resource) > (promised != nullptr ? promised->amount : 0);
    }
    if (!any || queue.policy.never_victim) return false;
    return !queue.applications.empty() ||
           std::ranges::any_of(queue.children, [](const Queue* child) { return has_surplus(*child); });
  }

  /// A queue seldom fills its guarantee in every resource. One that it underuses anyway is no obstacle, unless it is
  /// what the asker lacks, or the queue is over its guarantee in nothing that the victim holds.
  static bool can_spare(const Queue& queue, const Amounts& held, const Amounts& scarce) {
    bool over = false;
    bool under = false;
    for (const auto [resource, promised] : queue.guaranteed) {
      const Amount* lost = find(held, resource);
      if (lost == nullptr) continue;
      const Total before = queue.firm(resource);
      const bool stays_above = before - lost->amount >= promised;
      if (!stays_above && (before >= promised || find(scarce, resource) != nullptr)) return false;
      (stays_above ? over : under) = true;
    }
    return over || !under;
  }

  const Amounts& demands_;
  const Queue* leaf_ = nullptr;
  std::vector<Standing> standings_;  ///< from the leaf's parent up to the fence
};

}  // namespace hoist::headroom
