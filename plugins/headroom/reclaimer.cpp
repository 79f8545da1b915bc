#include "reclaimer.hpp"

#include <hoist/batch_victim_search.hpp>

namespace hoist::headroom {
namespace {

constexpr std::string_view pinning_path =
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.matchFields";
constexpr Time pause_after_failure = 15 * second;

bool has_victims_leaving(Cluster cluster, NodeId node) {
  return std::ranges::any_of(cluster.pods_on(node), [&](PodId id) { return cluster.pod(id).preempted(); });
}

bool outranks_any_in_leaf(PodState pod, const Shape& shape) {
  const Queue& leaf = shape.assignment.leaf();
  return !leaf.policy.never_victim && !leaf.pods_by_priority.empty() &&
         leaf.pods_by_priority.begin()->first < pod.priority();
}

/// What the applicant would add to its leaf's usage, after the evictions that the leaf's max calls for.
Amounts less_leaf_deficits(const Applicant& applicant, const std::vector<Applicant::Deficit>& deficits) {
  Amounts rest = applicant.requests;
  for (const Applicant::Deficit& deficit : deficits) {
    if (deficit.quota->queue != &applicant.shape.assignment.leaf()) continue;
    std::ranges::find(rest, deficit.resource, &Amount::resource)->amount -= clamped(deficit.amount);
  }
  return rest;
}

/// Compares 32 nodes for each victim of the best so far, and more while that one has victims of last resort.
NodeId cheapest_node(VictimSearch& search, Nodes candidates, bool may_need_no_victim) {
  constexpr int32_t nodes_per_victim = 32;
  NodeId best = no_node;
  EvictionCost least;
  int32_t compared = 0;
  candidates.for_each([&](NodeId node) {
    const bool is_last_resort = least.violations > 0 || least.top.rank == 1 || least.ends_job;
    if (best != no_node && compared >= nodes_per_victim * least.count && !is_last_resort) return;
    const auto cost = search.on_node(node, may_need_no_victim);
    if (!cost) return;
    ++compared;
    if (best == no_node || *cost < least) std::tie(best, least) = std::pair(node, *cost);
  });
  return best;
}

/// Sets a flag for as long as it lives.
struct Raised {
  explicit Raised(bool& its_flag) : flag(its_flag) { flag = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag = false; }

  bool& flag;
};

}  // namespace

Reclaimer::Reclaimer(Setup& setup, const ResourceNames& names)
    : cluster_(setup.cluster()), facts_{cluster_, names, DisruptionBudgets(setup)}, lendable_(cluster_) {
  const std::string annotation = "metadata.annotations[" + std::string(allow_preemption) + "]";
  setup.declare_pod_fields(
      {"spec.preemptionPolicy", "spec.priorityClassName", annotation, owner_kinds_path, pinning_path});
  setup.declare_object_fields("scheduling.k8s.io/v1", "PriorityClass", {annotation});
}

void Reclaimer::on_object(const ObjectEvent& object) {
  facts_.budgets.on_object(object);
  if (object.kind != "PriorityClass") return;
  facts_.opted_out_classes.erase(object.name);
  if (object.fields["metadata"]["annotations"][allow_preemption].text() == "false") {
    facts_.opted_out_classes.insert(object.name);
  }
}

/// A new pod can take a queue over its guarantee, which makes that queue's pods possible victims.
void Reclaimer::on_pod(const PodEvent& event, const Shape& shape) {
  if (event.evicted()) facts_.budgets.on_pod(event, facts_.budgets.group_of(shape.fields));
  if (!event.tentative()) forget_failures();
  if (without_victims_.empty() || event.tentative() || !event.added()) return;
  if (shape.assignment.application == nullptr || !shape.assignment.leaf().has_guarantee()) return;
  for (const PodId pod : std::exchange(without_victims_, {})) cluster_.wake(pod);
}

bool Reclaimer::may_lift(PodState pod, const Shape& shape, const Shortfall& shortfall) {
  const Queue* full = shortfall.asked != nullptr ? shortfall.quota->queue : nullptr;
  if (full == nullptr) return false;
  if (outranks_any_in_leaf(pod, shape)) return true;
  return full != &shape.assignment.leaf() && Entitlement(pod, shape, shape.requests).under_guarantee();
}

void Reclaimer::post_filter(const Applicant& applicant, Trial trial, Proposal& proposal) {
  const Shape& shape = applicant.shape;
  if (shape.fields["spec"]["preemptionPolicy"] == "Never") return;
  const std::vector<Applicant::Deficit> deficits = applicant.deficits();
  const auto is_of_user = [](const Applicant::Deficit& deficit) { return deficit.quota->queue == nullptr; };
  const auto other_limit = QuotaUsage::shortfall(applicant.pod, shape);
  if (std::ranges::any_of(deficits, is_of_user) || (other_limit && other_limit->asked == nullptr)) return;

  const Entitlement entitlement(applicant.pod, shape, applicant.requests);
  const bool is_entitled = entitlement.under_guarantee();
  if ((!is_entitled && deficits.empty()) || awaits_victims(applicant, proposal)) return;
  if (is_entitled && reclaim(applicant, entitlement, trial, proposal)) return;
  if (deficits.empty() || !outranks_any_in_leaf(applicant.pod, shape)) return;
  if (search(applicant, trial, nullptr, true, proposal) || is_entitled) return;

  // The pods that must leave its full leaf also give back their part of the guarantee, so the rest may be reclaimed.
  const Amounts rest = less_leaf_deficits(applicant, deficits);
  if (const Entitlement afterwards(applicant.pod, shape, rest); afterwards.under_guarantee()) {
    reclaim(applicant, afterwards, trial, proposal);
  }
}

/// An applicant that has evicted pods keeps its nominations, and evicts no more pods, until its victims are gone.
bool Reclaimer::awaits_victims(const Applicant& applicant, Proposal& proposal) const {
  const std::vector<Applicant::Deficit> deficits = applicant.deficits();
  const bool quota_is_coming =
      std::ranges::any_of(deficits, [](const auto& deficit) { return deficit.quota->queue->preempted > 0; });
  for (uint32_t number = 0; number < applicant.pods.size(); ++number) {
    const NodeId node = applicant.planner ? applicant.planner->nominated_node(number) : applicant.pod.reserved();
    if (node != no_node && (deficits.empty() ? has_victims_leaving(cluster_, node) : quota_is_coming)) {
      proposal.reserve(applicant.pods[number], node);
    }
  }
  if (proposal.steps.empty()) return false;
  proposal.note = "Its queue " + applicant.shape.assignment.leaf().path + " waits for its victims to leave.";
  return true;
}

bool Reclaimer::reclaim(const Applicant& applicant, const Entitlement& entitlement, Trial trial, Proposal& proposal) {
  const PodState pod = applicant.pod;
  const auto fail = [&](const char* why) {
    if (proposal.wants_note || applicant.planner) {
      proposal.note = "queue " + applicant.shape.assignment.leaf().path + " is under its guarantee, " + why;
    }
    return false;
  };
  if (!proposal.wants_note) without_victims_.insert(pod.id());
  if (!entitlement.finds_surplus() && !entitlement.finds_nominations()) {
    return fail("but no queue that it may take from is over its own.");
  }
  if (const Time earliest = earliest_search(applicant); cluster_.time_passes() && cluster_.now() < earliest) {
    cluster_.wake(pod.id(), earliest);
    return fail("and will look for victims after a delay.");
  }

  if (search(applicant, trial, &entitlement, false, proposal)) return true;
  // A job may need both what other queues have borrowed and what its own queue's lesser pods hold.
  const bool may_combine =
      (applicant.planner || !applicant.deficits().empty()) && outranks_any_in_leaf(pod, applicant.shape);
  if (may_combine && search(applicant, trial, &entitlement, true, proposal)) return true;
  if (!proposal.wants_note && cluster_.time_passes()) {
    if (pauses_.size() <= index(pod.id())) pauses_.resize(index(pod.id()) + 1);
    pauses_[index(pod.id())] = {pod.arrival(), cluster_.now()};
  }
  return fail("but the pods that it may evict would not make room.");
}

Time Reclaimer::earliest_search(const Applicant& applicant) const {
  const PodState pod = applicant.pod;
  const Time delay = applicant.shape.assignment.leaf().policy.delay;
  const bool dated = pod.created() < max_amount - delay;
  const size_t id = index(pod.id());
  // The attempts of one instant see different clusters, as when other pods start between them.
  const bool paused = id < pauses_.size() && pauses_[id].arrival == pod.arrival() && pauses_[id].since < cluster_.now();
  return std::max(dated ? pod.created() + delay : 0, paused ? pauses_[id].since + pause_after_failure : 0);
}

/// The arguments `entitlement` and `by_priority` are those of QueueVictims.
bool Reclaimer::search(const Applicant& applicant, Trial trial, const Entitlement* entitlement, bool by_priority,
                       Proposal& proposal) {
  const bool may_remember = !applicant.planner && !cluster_.job(applicant.pod.id()).name;
  const uint64_t key = may_remember ? trial.memo_key() : 0;
  const std::tuple failure(&applicant.shape, applicant.pod.priority(), key, entitlement != nullptr, by_priority);
  if (key != 0 && failures_.contains(failure)) return false;

  const Raised waiver(waives_headroom_);
  const Trial::Point start = trial.mark();
  const NodeSet candidates = nodes_within_reach(applicant, trial, by_priority ? nullptr : entitlement);
  if (candidates.view().empty()) return false;
  QueueVictims policy(facts_, applicant, trial, entitlement, by_priority);
  const bool lacked_quota = policy.lacks_quota({});
  const auto displaced = applicant.shape.assignment.leaf().root().nominated.any()
                             ? displace_nominations(policy, trial)
                             : std::vector<std::pair<PodId, NodeId>>();
  NodeSet used;
  if (applicant.planner) {
    BatchVictimSearch search(cluster_, *applicant.planner, trial, policy, applicant.pod);
    // What priority alone can do where quota is no obstacle is left to the profile's preemption plugin.
    const auto is_reclaimed = [&](const Victim& victim) { return policy.is_reclaimed(victim); };
    if (search.run() &&
        (entitlement == nullptr || !by_priority || std::ranges::any_of(search.victims(), is_reclaimed))) {
      search.propose(proposal);
      for (const PodId pod : applicant.pods) used.add(cluster_.pod(pod).node());
    }
  } else {
    VictimSearch search(cluster_, trial, policy, applicant.pod);
    const bool may_need_no_victim = lacked_quota || !displaced.empty();
    if (const NodeId node = cheapest_node(search, candidates, may_need_no_victim); node != no_node) {
      search.on_node(node, may_need_no_victim);
      search.propose(node, proposal);
      used.add(node);
    } else if (key != 0 && !search.awaits_time()) {
      failures_.insert(failure);
    }
  }

  if (used.view().empty()) {
    trial.roll_back(start);
    return false;
  }
  for (const auto& [nominee, node] : displaced) {
    if (lacked_quota || used.contains(node)) proposal.unreserve(nominee, node);
  }
  return true;
}

/// The nodes where evictions may help. With an `entitlement`, only those that could have room after the most that it
/// allows has been reclaimed.
NodeSet Reclaimer::nodes_within_reach(const Applicant& applicant, Trial trial, const Entitlement* entitlement) {
  NodeSet nodes(cluster_.nodes());
  if (applicant.planner) return nodes;
  for (const hoist_demand& need : entitlement != nullptr ? trial.needs() : std::span<const hoist_demand>()) {
    for (const auto [number, asked] : applicant.requests) {
      const Resource resource = cluster_.resource(facts_.names[number]);
      if (resource.raw() != need.resource || asked != need.amount) continue;
      const int64_t least_free = asked - clamped(entitlement->most_reclaimable(number));
      nodes.view().keep_where([=, totals = resource.allocatable(), uses = resource.requested()](size_t n) {
        return totals[n] - uses[n] >= least_free;
      });
      if (nodes.view().empty() && !cluster_.time_passes()) return nodes;
      lendable_.keep_with(applicant.shape.assignment.leaf().root(), number, resource, asked, nodes);
    }
  }
  nodes.add(lendable_.awaiting_time());
  if (!nodes.view().empty()) nodes.view().keep(trial.candidates());
  return nodes;
}

/// Tentatively clears the nominations that the policy lets the applicant override. A pod that has evicted others for
/// its node keeps that node.
std::vector<std::pair<PodId, NodeId>> Reclaimer::displace_nominations(QueueVictims& policy, Trial trial) const {
  std::vector<std::pair<PodId, NodeId>> displaced;
  cluster_.nodes().for_each([&](NodeId node) {
    if (cluster_.reservations_on(node).empty() || has_victims_leaving(cluster_, node)) return;
    const std::vector<PodId> nominees(cluster_.reservations_on(node).rbegin(), cluster_.reservations_on(node).rend());
    for (const PodId nominee : nominees) {
      if (!policy.may_displace(cluster_.pod(nominee))) continue;
      trial.unreserve(nominee);
      displaced.emplace_back(nominee, node);
    }
  });
  policy.recount_quota();
  return displaced;
}

}  // namespace hoist::headroom
