#pragma once

#include <hoist/disruption_budgets.hpp>
#include <hoist/node_selector.hpp>
#include <hoist/owners.hpp>
#include <hoist/victim_policy.hpp>
#include <set>

#include "applicant.hpp"
#include "entitlement.hpp"

namespace hoist::headroom {

inline constexpr std::string_view allow_preemption = "yunikorn.apache.org/allow-preemption";

/// What the policy reads besides the tree. It outlasts every search.
struct VictimFacts {
  Cluster cluster;
  const ResourceNames& names;
  DisruptionBudgets budgets;
  std::set<Value> opted_out_classes{};
};

/// The queues' policy for the SDK's search for victims: whom one applicant may evict.
class QueueVictims final : public VictimPolicy {
 public:
  /// With an `entitlement`, pods of other queues may be reclaimed. With `by_priority`, pods of a lower priority in the
  /// applicant's own leaf may be evicted. With both, the applicant's own leaf gives way last.
  QueueVictims(VictimFacts& facts, const Applicant& applicant, Trial trial, const Entitlement* entitlement,
               bool by_priority)
      : facts_(facts),
        cluster_(facts.cluster),
        applicant_(applicant),
        lower_priority_(applicant.pod, trial),
        entitlement_(entitlement),
        by_priority_(by_priority),
        deficits_(applicant.deficits()) {
    has_limits = entitlement != nullptr;
  }

  bool may_evict(PodState pod) override {
    const Shape* shape = shape_of(pod.id());
    if (shape == nullptr || pod.terminating() || pod.reserved() != no_node || is_pinned(shape->fields)) return false;
    if (is_own(*shape)) return by_priority_ && lower_priority_.may_evict(pod);
    const Entitlement::Branch* branch = branch_against(pod, *shape);
    if (branch == nullptr) return false;
    // The trial will change the queues' usage, and the limits are about the usage before any eviction.
    for (const Queue* queue = &shape->assignment.leaf(); queue != branch->ancestor; queue = queue->parent) {
      if (!queue->guaranteed.empty() && !surplus_.contains(queue))
        surplus_.emplace(queue, Entitlement::surplus_of(*queue));
    }
    // A gang goes whole, so its launcher may have to go although it has nothing that the applicant wants.
    return shares_resource(*shape) || cluster_.job(pod.id()).members.size() > 1;
  }

  Importance importance(PodState pod) override {
    const Shape& shape = *shape_of(pod.id());
    constexpr int64_t above_other_queues = int64_t{1} << 33;
    if (is_own(shape)) return {above_other_queues + pod.priority(), false, pod.started()};
    const bool leads = std::get<2>(shape.assignment.application->originator) == pod.arrival();
    return {opted_out(shape) ? 1 : 0, leads, std::min(pod.created(), pod.started())};
  }

  void start_budget_walk() override { facts_.budgets.start_walk(); }
  bool spend_budget(PodState pod) override {
    return facts_.budgets.spend(pod, facts_.budgets.group_of(shape_of(pod.id())->fields));
  }

  /// Each queue between a victim and the applicant keeps its guarantee.
  bool allows(std::span<const Victim> victims, PodId preemptor, NodeId node) override {
    std::map<const Queue*, Totals> losses;
    for (const Victim& victim : victims) {
      const Shape& shape = *shape_of(victim.pod);
      if (is_own(shape)) continue;
      const Queue* ancestor = branch_against(cluster_.pod(victim.pod), shape)->ancestor;
      for (const Queue* queue = &shape.assignment.leaf(); queue != ancestor; queue = queue->parent) {
        if (!queue->guaranteed.empty()) losses[queue].add(shape.requests, 1);
      }
    }
    const auto is_scarce = [&](uint32_t resource) {
      const Amount* asked = find(shape_of(preemptor)->requests, resource);
      if (asked != nullptr && node != no_node && cluster_.resource(facts_.names[resource]).free(node) < asked->amount)
        return true;
      return std::ranges::count(deficits_, resource, &Applicant::Deficit::resource) > 0;
    };
    return std::ranges::all_of(losses, [&](const auto& loss) {
      return Entitlement::can_spare(surplus_.at(loss.first), loss.second, is_scarce);
    });
  }

  bool lacks_quota(std::span<const Victim> victims) override {
    remaining_ = deficits_;
    for (Applicant::Deficit& deficit : remaining_) {
      for (const Victim& victim : victims) deficit.amount -= share_in(deficit, victim.pod);
    }
    std::erase_if(remaining_, [](const Applicant::Deficit& deficit) { return deficit.amount <= 0; });
    return !remaining_.empty();
  }
  bool frees_quota(PodId pod) override {
    return std::ranges::any_of(remaining_,
                               [&](const Applicant::Deficit& deficit) { return share_in(deficit, pod) > 0; });
  }

  /// Whether another pod's nomination must give way to the applicant.
  bool may_displace(PodState nominee) {
    const Shape* shape = shape_of(nominee.id());
    if (shape == nullptr) return false;
    if (is_own(*shape)) return by_priority_ && !deficits_.empty() && nominee.priority() < applicant_.pod.priority();
    const Entitlement::Branch* branch = branch_against(nominee, *shape);
    return branch != nullptr && Entitlement::may_displace(*branch, *shape);
  }
  /// Call this after displacing nominations, which frees quota.
  void recount_quota() { deficits_ = applicant_.deficits(); }

  bool is_reclaimed(const Victim& victim) const { return !is_own(*shape_of(victim.pod)); }

 private:
  static bool is_pinned(Value pod) { return is_daemon(pod) || pinned_names(RequiredNodes::affinity_of(pod["spec"])); }

  /// Null for a pod that is in no queue.
  const Shape* shape_of(PodId pod) const {
    const Shape* shape = cluster_.shape<Shape>(pod);
    return shape != nullptr && shape->assignment.application != nullptr ? shape : nullptr;
  }
  bool is_own(const Shape& other) const { return &other.assignment.leaf() == &applicant_.shape.assignment.leaf(); }
  const Entitlement::Branch* branch_against(PodState pod, const Shape& shape) const {
    return entitlement_ != nullptr ? entitlement_->against(shape.assignment.leaf(), pod.priority()) : nullptr;
  }

  bool shares_resource(const Shape& other) const {
    return std::ranges::any_of(other.requests, [&](const Amount& held) {
      return find(applicant_.requests, held.resource) != nullptr && facts_.names[held.resource] != "pods";
    });
  }

  bool opted_out(const Shape& shape) const {
    const Value own = shape.fields["metadata"]["annotations"][allow_preemption];
    return own ? own.text() == "false" : facts_.opted_out_classes.contains(shape.fields["spec"]["priorityClassName"]);
  }

  /// How much of the deficit's resource the pod counts toward the deficit's quota.
  int64_t share_in(const Applicant::Deficit& deficit, PodId pod) const {
    const Shape& shape = *shape_of(pod);
    const Amount* held = find(shape.requests, deficit.resource);
    const bool is_charged = std::ranges::count(shape.assignment.charges, deficit.quota, &Assignment::Charge::quota) > 0;
    return held != nullptr && is_charged ? held->amount : 0;
  }

  VictimFacts& facts_;
  Cluster cluster_;
  const Applicant& applicant_;
  LowerPriority lower_priority_;
  const Entitlement* entitlement_;
  bool by_priority_;
  std::vector<Applicant::Deficit> deficits_;
  std::vector<Applicant::Deficit> remaining_;  ///< after the victims that `lacks_quota` was last asked about
  std::map<const Queue*, Entitlement::Surplus> surplus_;
};

}  // namespace hoist::headroom
