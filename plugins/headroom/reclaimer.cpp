#include "reclaimer.hpp"

#include <hoist/node_selector.hpp>
#include <hoist/owners.hpp>

#include "entitlement.hpp"

namespace hoist::headroom {
namespace {

constexpr std::string_view allow_preemption = "yunikorn.apache.org/allow-preemption";
constexpr std::string_view pinning_path =
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.matchFields";
constexpr Time pause_after_failure = 15 * second;
/// How many nodes are compared for each victim that the best node so far needs.
constexpr size_t nodes_compared = 32;

struct Victim {
  /// The victim that sorts first is evicted first.
  bool operator<(const Victim& other) const {
    return std::tie(breaks_budget, opted_out, originator, other.age) <
           std::tie(other.breaks_budget, other.opted_out, other.originator, age);
  }

  PodId id;
  NodeId node;
  const Shape* shape;
  const Entitlement::Branch* branch;
  Age age;
  bool opted_out;
  bool originator;
  bool breaks_budget = false;
};

using Victims = std::vector<Victim>;

/// Whether evicting `a` is better than evicting `b`. Both must be sorted.
bool costs_less(const Victims& a, const Victims& b) {
  const auto counts = [](const Victims& victims) {
    return std::tuple(std::ranges::count(victims, true, &Victim::breaks_budget),
                      std::ranges::count(victims, true, &Victim::opted_out), victims.size(),
                      std::ranges::count(victims, true, &Victim::originator));
  };
  return counts(a) != counts(b) ? counts(a) < counts(b) : !a.empty() && a.back() < b.back();
}

bool is_last_resort(const Victim& victim) { return victim.breaks_budget || victim.opted_out; }

bool has_victims_leaving(Cluster cluster, NodeId node) {
  return std::ranges::any_of(cluster.pods_on(node), [&](PodId id) { return cluster.pod(id).preempted(); });
}

bool has_guarantee(const Queue& queue) {
  return !queue.guaranteed.empty() || (queue.parent != nullptr && has_guarantee(*queue.parent));
}

bool is_pinned(Value pod) { return is_daemon(pod) || pinned_names(RequiredNodes::affinity_of(pod["spec"])); }

}  // namespace

/// The search for one preemptor's victims. Each node is tried in a trial, which is then rolled back.
class Reclaimer::Search {
 public:
  Search(Reclaimer& owner, PodId pod, const Shape& shape, const Entitlement& entitlement, Trial trial)
      : owner_(owner), cluster_(owner.cluster_), pod_(pod), shape_(shape), entitlement_(entitlement), trial_(trial) {}

  /// False if no node will do.
  bool propose(Proposal& proposal) {
    const bool lacked_headroom = shortfall().has_value();
    const auto [node, victims] = cheapest();
    if (node == no_node) return false;
    for (const auto& [nominee, held] : displaced_) {
      if (held == node || lacked_headroom) proposal.unreserve(nominee, held);
    }
    for (const Victim& victim : victims) proposal.evict(victim.id, victim.node);
    proposal.place(pod_, node);
    return true;
  }

 private:
  std::pair<NodeId, Victims> cheapest() {
    owner_.waives_headroom_ = true;
    const Nodes candidates = trial_.candidates();
    owner_.waives_headroom_ = false;
    std::pair<NodeId, Victims> best(no_node, {});
    if (entitlement_.finds_nominations()) displace_nominations();
    start_ = trial_.mark();
    if (shortfall()) {
      cluster_.nodes().for_each([&](NodeId node) { collect(node, anywhere_); });
      sort(anywhere_);
      if (!free_headroom()) return best;
    }
    size_t compared = 0;
    bool content = false;
    candidates.for_each([&](NodeId node) {
      if (content) return;
      start_over();
      if (!free_node(node) || !free_headroom() || !trial_.fits(node)) return;
      sort(taken_);
      while (reprieve(taken_, node)) {
      }
      sort(taken_);
      if (best.first == no_node || costs_less(taken_, best.second)) best = {node, taken_};
      content = ++compared >= nodes_compared * best.second.size() && std::ranges::none_of(best.second, is_last_resort);
    });
    return best;
  }

  /// A nomination of a queue that is over its guarantee yields to the preemptor, unless pods were already evicted for
  /// it.
  void displace_nominations() {
    cluster_.nodes().for_each([&](NodeId node) {
      if (cluster_.reservations_on(node).empty() || has_victims_leaving(cluster_, node)) return;
      const std::vector<PodId> nominees(cluster_.reservations_on(node).rbegin(), cluster_.reservations_on(node).rend());
      for (const PodId nominee : nominees) {
        const Shape* shape = cluster_.shape<Shape>(nominee);
        if (shape == nullptr || shape->assignment.application == nullptr) continue;
        const auto* branch = entitlement_.against(shape->assignment.leaf(), cluster_.pod(nominee).priority());
        if (branch == nullptr || !Entitlement::may_displace(*branch, *shape)) continue;
        trial_.unreserve(nominee);
        displaced_.emplace_back(nominee, node);
      }
    });
  }

  std::optional<Shortfall> shortfall() const { return QuotaUsage::shortfall(cluster_.pod(pod_), shape_); }

  void start_over() {
    trial_.roll_back(start_);
    taken_.clear();
    sum_ = {};
  }

  bool shares_resource(const Shape& other) const {
    return std::ranges::any_of(other.requests, [&](const Amount& held) {
      return find(shape_.requests, held.resource) != nullptr && owner_.names_[held.resource] != "pods";
    });
  }

  void collect(NodeId node, Victims& victims) const {
    for (const PodId id : cluster_.pods_on(node)) {
      const PodState pod = cluster_.pod(id);
      const Shape* shape = cluster_.shape<Shape>(id);
      if (shape == nullptr || shape->assignment.application == nullptr) continue;
      const auto* branch = entitlement_.against(shape->assignment.leaf(), pod.priority());
      if (branch == nullptr || pod.terminating() || pod.reserved() != no_node) continue;
      if (!Entitlement::may_take(*branch, *shape, sum_, scarce_)) continue;
      if (!shares_resource(*shape) || is_pinned(shape->fields)) continue;
      const bool originator = std::get<2>(shape->assignment.application->originator) == pod.arrival();
      victims.push_back({id, node, shape, branch, age_of(pod), owner_.opted_out(*shape), originator});
    }
  }

  /// Disruption budgets are spent in the order of eviction. Victims that would violate a budget then move to the end.
  void sort(Victims& victims) const {
    for (Victim& victim : victims) victim.breaks_budget = false;
    std::sort(victims.begin(), victims.end());
    DisruptionBudgets& budgets = owner_.budgets_;
    budgets.start_walk();
    for (Victim& victim : victims) {
      victim.breaks_budget = budgets.spend(cluster_.pod(victim.id), budgets.group_of(victim.shape->fields));
    }
    std::stable_partition(victims.begin(), victims.end(), [](const Victim& each) { return !each.breaks_budget; });
  }

  /// Evicts the victim in the trial, if Entitlement still allows that.
  bool take(const Victim& victim) {
    if (!Entitlement::may_take(*victim.branch, *victim.shape, sum_, scarce_)) return false;
    trial_.remove(victim.id);
    taken_.push_back(victim);
    sum_.add(victim.shape->requests, 1);
    return true;
  }

  /// Puts back each of the sorted victims that the preemptor fits without evicting, the most valuable first. Returns
  /// true if any was put back: its return to another zone may even out a spread, so another pass may spare one more.
  bool reprieve(Victims& victims, NodeId node) const {
    const size_t before = victims.size();
    for (size_t i = victims.size(); i-- > 0;) {
      const Trial::Point without = trial_.mark();
      trial_.add(victims[i].id, victims[i].node);
      if (trial_.fits(node)) {
        victims.erase(victims.begin() + static_cast<ptrdiff_t>(i));
      } else {
        trial_.roll_back(without);
      }
    }
    return victims.size() < before;
  }

  bool free_node(NodeId node) {
    scarce_.clear();
    for (const Amount& asked : shape_.requests) {
      if (cluster_.resource(owner_.names_[asked.resource]).free(node) < asked.amount) scarce_.push_back(asked);
    }
    Victims local;
    collect(node, local);
    if (local.empty() && !scarce_.empty()) return false;
    sort(local);
    owner_.waives_headroom_ = true;
    const bool freed = choose_among(local, node);
    owner_.waives_headroom_ = false;
    return freed;
  }

  /// First finds the pods that are really in the way, so that other pods do not use up what their queues can spare. If
  /// those cannot all be evicted, it evicts whichever pods it may, in order.
  bool choose_among(const Victims& local, NodeId node) {
    if (scarce_.empty() && trial_.fits(node)) return true;
    for (const Victim& victim : local) trial_.remove(victim.id);
    if (!trial_.fits(node)) return false;
    Victims needed = local;
    reprieve(needed, node);
    start_over();
    if (std::ranges::all_of(needed, [&](const Victim& victim) { return take(victim); })) return true;
    start_over();
    return std::ranges::any_of(local, [&](const Victim& victim) { return take(victim) && trial_.fits(node); });
  }

  /// Evicts pods until the preemptor is within every ancestor's max. Those pods may be on any node.
  bool free_headroom() {
    auto lacking = shortfall();
    for (auto next = anywhere_.begin(); lacking && lacking->asked != nullptr && next != anywhere_.end(); ++next) {
      if (find(scarce_, lacking->asked->resource) == nullptr) scarce_.push_back(*lacking->asked);
      const bool helps = find(next->shape->requests, lacking->asked->resource) != nullptr;
      if (helps && cluster_.pod(next->id).node() != no_node && take(*next)) lacking = shortfall();
    }
    return !lacking;
  }

  Reclaimer& owner_;
  Cluster cluster_;
  PodId pod_;
  const Shape& shape_;
  const Entitlement& entitlement_;
  Trial trial_;
  Trial::Point start_{};
  std::vector<std::pair<PodId, NodeId>> displaced_;
  Victims anywhere_;  ///< possible victims on all nodes; empty unless a quota is exceeded
  Amounts scarce_;
  Victims taken_;
  Totals sum_;  ///< the requests of taken_
};

Reclaimer::Reclaimer(Setup& setup, const ResourceNames& names)
    : cluster_(setup.cluster()), names_(names), budgets_(setup) {
  const std::string annotation = "metadata.annotations[" + std::string(allow_preemption) + "]";
  setup.declare_pod_fields(
      {"spec.preemptionPolicy", "spec.priorityClassName", annotation, owner_kinds_path, pinning_path});
  setup.declare_object_fields("scheduling.k8s.io/v1", "PriorityClass", {annotation});
}

void Reclaimer::on_object(const ObjectEvent& object) {
  budgets_.on_object(object);
  if (object.kind != "PriorityClass") return;
  opted_out_classes_.erase(object.name);
  if (object.fields["metadata"]["annotations"][allow_preemption].text() == "false") {
    opted_out_classes_.insert(object.name);
  }
}

/// A new pod can take a queue over its guarantee, which makes that queue's pods possible victims.
void Reclaimer::on_pod(const PodEvent& event, const Shape& shape) {
  if (event.evicted()) budgets_.on_pod(event, budgets_.group_of(shape.fields));
  if (without_victims_.empty() || event.tentative() || !event.added()) return;
  if (shape.assignment.application == nullptr || !has_guarantee(shape.assignment.leaf())) return;
  for (const PodId pod : std::exchange(without_victims_, {})) cluster_.wake(pod);
}

bool Reclaimer::opted_out(const Shape& shape) const {
  const Value own = shape.fields["metadata"]["annotations"][allow_preemption];
  return own ? own.text() == "false" : opted_out_classes_.contains(shape.fields["spec"]["priorityClassName"]);
}

bool Reclaimer::awaits_victims(PodState pod, const Shape& shape) const {
  if (pod.reserved() == no_node) return false;
  if (const auto lacking = QuotaUsage::shortfall(pod, shape)) {
    return lacking->quota->queue != nullptr && lacking->quota->queue->preempted > 0;
  }
  return has_victims_leaving(cluster_, pod.reserved());
}

Time Reclaimer::earliest_search(PodState pod, const Shape& shape) const {
  const Time delay = shape.assignment.leaf().policy.delay;
  const bool dated = pod.created() < max_amount - delay;
  const size_t id = index(pod.id());
  // A gang may try its members in several orders, all at one instant.
  const bool paused = id < pauses_.size() && pauses_[id].arrival == pod.arrival() && pauses_[id].since < cluster_.now();
  return std::max(dated ? pod.created() + delay : 0, paused ? pauses_[id].since + pause_after_failure : 0);
}

void Reclaimer::post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal) {
  if (shape.fields["spec"]["preemptionPolicy"] == "Never") return;
  const Entitlement entitlement(pod, shape);
  if (!entitlement.under_guarantee()) return;
  const PodId id = pod.id();
  const auto explain = [&](const char* why) {
    if (proposal.wants_note)
      proposal.note = "queue " + shape.assignment.leaf().path + " is under its guarantee, " + why;
  };
  if (awaits_victims(pod, shape)) {
    proposal.reserve(id, pod.reserved());
    return explain("and waits for its victims to leave.");
  }
  if (!proposal.wants_note) without_victims_.insert(id);
  if (!entitlement.finds_surplus() && !entitlement.finds_nominations())
    return explain("but no queue that it may take from is over its own.");
  if (const Time earliest = earliest_search(pod, shape); cluster_.time_passes() && cluster_.now() < earliest) {
    cluster_.wake(id, earliest);
    return explain("and will look for victims after a delay.");
  }

  if (Search(*this, id, shape, entitlement, trial).propose(proposal)) return;
  explain("but the pods that it may evict would not make room.");
  if (proposal.wants_note || !cluster_.time_passes()) return;
  if (pauses_.size() <= index(id)) pauses_.resize(index(id) + 1);
  pauses_[index(id)] = {pod.arrival(), cluster_.now()};
}

}  // namespace hoist::headroom
