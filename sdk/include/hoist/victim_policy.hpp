#pragma once

#include <hoist/cluster.hpp>
#include <hoist/trial.hpp>
#include <span>
#include <tuple>
#include <vector>

/// What a preemption plugin decides for itself. hoist/victim_search.hpp and hoist/batch_victim_search.hpp do the rest.
namespace hoist {

/// The priority of the class system-cluster-critical. Only Kubernetes' own classes reach it.
inline constexpr int32_t system_critical_priority = 2'000'000'000;

/// How much a running pod deserves to stay. The members count in this order.
struct Importance {
  int64_t rank = 0;    ///< pods of a higher rank are evicted only if lower ones would not do
  bool leads = false;  ///< the pod started its application, as a Spark driver did
  Time since = 0;      ///< the older pod stays
};

struct VictimJob;

/// A pod that may be evicted, or that a search has chosen.
struct Victim {
  PodId pod = no_pod;
  NodeId node = no_node;
  Importance importance{};
  VictimJob* job = nullptr;  ///< null for a pod that can go alone
  uint32_t role = 0;
  uint32_t role_spare = 0;
  uint32_t position = 0;  ///< in its list; it breaks ties
  bool spare = false;     ///< its job can do without it
  bool violates_budget = false;
  bool returned = false;  ///< the search has put the pod back
};

/// A job of several running pods, as one search sees it.
struct VictimJob {
  std::vector<Victim> members;  ///< empty if the policy protects any member, so that only spare members can go
  size_t size = 0;
  uint32_t spare = 0;
  bool violates_budget = false;  ///< evicting all members would
};

/// What a set of victims costs.
struct EvictionCost {
  static EvictionCost of(std::span<const Victim> victims) {
    EvictionCost cost;
    for (const Victim& victim : victims) {
      const Importance& own = victim.importance;
      if (cost.count == 0 ||
          std::tie(own.rank, own.leads, cost.top.since) > std::tie(cost.top.rank, cost.top.leads, own.since)) {
        cost.top = own;
      }
      cost.violations += victim.violates_budget ? 1 : 0;
      cost.rank_sum += own.rank - INT32_MIN;
      cost.essential += victim.spare ? 0 : 1;
      cost.ends_job = cost.ends_job || (victim.job != nullptr && !victim.spare);
      ++cost.count;
    }
    return cost;
  }

  /// kube-scheduler's criteria for choosing a node, in its order. It knows no jobs, and so neither `essential` nor
  /// `leads`.
  bool operator<(const EvictionCost& other) const {
    return std::tie(violations, top.rank, rank_sum, count, essential, top.leads, other.top.since) <
           std::tie(other.violations, other.top.rank, other.rank_sum, other.count, other.essential, other.top.leads,
                    top.since);
  }

  int32_t violations = 0;  ///< of disruption budgets
  int32_t count = 0;
  int32_t essential = 0;  ///< victims that are not spare members of a job
  bool ends_job = false;  ///< a job of several pods goes whole, so a cheaper node is worth looking for
  int64_t rank_sum = 0;
  Importance top{INT64_MIN};  ///< that of the most important victim
};

/// Says which pods one preemptor may evict, and which it had better leave.
class VictimPolicy {
 public:
  virtual ~VictimPolicy() = default;

  /// Whether the pod could be a victim at all. It is first asked about a pod before the search removes that pod.
  virtual bool may_evict(PodState pod) = 0;
  virtual Importance importance(PodState pod) { return {pod.priority(), false, pod.started()}; }

  /// These two are DisruptionBudgets::start_walk and DisruptionBudgets::spend.
  virtual void start_budget_walk() {}
  virtual bool spend_budget(PodState /*pod*/) { return false; }

  /// A limit on the victims together, such as a guarantee that their queue must keep. It is asked only if `has_limits`.
  /// `preemptor` is about to be placed on `node`, which is no_node if the victims are only to free quota.
  virtual bool allows(std::span<const Victim> /*victims*/, PodId /*preemptor*/, NodeId /*node*/) { return true; }
  /// Whether the preemptor would still lack quota without these victims. If so, the search goes on to pods on any node.
  /// A plugin that answers true must accept the preemptor in Commit, whatever the quota, for as long as the search
  /// runs.
  virtual bool lacks_quota(std::span<const Victim> /*victims*/) { return false; }
  /// Whether evicting the pod would lessen what the last call of `lacks_quota` found lacking.
  virtual bool frees_quota(PodId /*pod*/) { return false; }

  bool has_limits = false;
  /// False if the "victims" are only awaited and not evicted. The search then takes no notice of their jobs.
  bool evicts = true;
};

/// Kubernetes' rule: a pod may evict pods of lower priority, unless a Commit plugin protects them.
class LowerPriority : public VictimPolicy {
 public:
  LowerPriority(PodState preemptor, Trial trial) : priority_(preemptor.priority()), trial_(trial) {}

  bool may_evict(PodState pod) override { return pod.priority() < priority_ && trial_.may_evict(pod.id()); }

 private:
  int32_t priority_;
  Trial trial_;
};

}  // namespace hoist
