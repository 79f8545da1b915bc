#pragma once

#include <array>
#include <hoist/events.hpp>
#include <hoist/owners.hpp>
#include <hoist/proposal.hpp>
#include <hoist/trial.hpp>
#include <hoist/verdict.hpp>

#include "shape.hpp"

namespace hoist::headroom {

/// Nominates a large pod to a node, so that the resources which free up there are kept for that pod.
///
/// Those resources stand idle meanwhile, so the plugin nominates sparingly: to the node that is closest to fitting the
/// pod, on few nodes at a time, and only while pods keep leaving that node. A nomination begins when part of what the
/// pod needs is free, so that smaller pods could take it, or when a younger, smaller pod has overtaken the pod. A pod
/// that has lost its nomination gets another only after it is overtaken.
class Reservations {
 public:
  static constexpr auto description = "Holds room on a node for a large pod, so that small ones cannot starve it.";

  struct Needs {
    std::vector<std::pair<Value, int64_t>> amounts;
    Value requests;
    bool daemon;
    /// The version_ at which no node was worth a nomination, for a pod that was not overtaken and for one that was. It
    /// saves the pod's replicas the same search.
    std::array<uint64_t, 2> fruitless_at{};
  };

  explicit Reservations(Setup& setup)
      : cluster_(setup.cluster()),
        most_percent_(setup.argument("maxNodesPercentage", "The share of nodes that may be held; 10 by default.")
                          .integer(10, 1, 100)),
        patience_(second *
                  setup.argument("patienceSeconds", "How long to hold a node that no pod leaves; 600 by default.")
                      .integer(600, 1, 1'000'000)) {
    setup.declare_pod_fields({"requests", owner_kinds_path});
  }

  static Needs compile(Pod pod) {
    Needs needs{{}, pod["requests"], is_daemon(pod)};
    for (const auto [name, amount] : needs.requests.members()) {
      needs.amounts.emplace_back(name, amount.integer().value_or(0));
    }
    return needs;
  }

  Skip skips(const Needs& /*needs*/) const {
    return skip_if(!cluster_.time_passes(), Skip::events | Skip::post_filter);
  }

  void on_pod(const PodEvent& event, const Needs& needs) {
    if (event.tentative()) return;
    ++version_;
    if (needs.daemon || event.updated()) return;
    if (event.added()) {
      ++arrivals_;
      recent_[arrivals_ % recent_.size()] = {arrivals_, seniority(event.pod), event.pod.priority(), needs.requests};
      return;
    }
    for (const PodId nominee : cluster_.reservations_on(event.node))
      hold_of(cluster_.pod(nominee)).progress = cluster_.now();
  }

  void on_reservation(const PodEvent& event, const Needs& /*needs*/) {
    if (event.tentative()) return;
    ++version_;
    held_ += event.delta();
    Hold& hold = hold_of(event.pod);
    if (!event.added()) {
      hold.arrivals_before = arrivals_;
      hold.ended = cluster_.now();
      return;
    }
    const bool expired = hold.node != no_node && hold.ended >= deadline(hold);
    // Updating the pod or the node ends the nomination and makes it again.
    if (!expired && hold.node == event.node && hold.ended == cluster_.now()) return;
    hold = {hold.arrival, event.node, cluster_.now(), hold.expiries + (expired ? 1 : 0)};
  }

  void on_node(NodeId /*node*/, Value /*fields*/) { ++version_; }

  void post_filter(PodState pod, Needs& needs, Trial trial, Proposal& proposal) {
    const PodId id = pod.id();
    const Hold hold = hold_of(pod);
    NodeId node = pod.reserved();
    if (node != no_node) {
      if (cluster_.now() >= deadline(hold) || !fits_once_drained(node, trial)) return;
      cluster_.wake(id, deadline(hold));
      if (proposal.wants_note)
        proposal.note = "Room is held for it on " + std::string(cluster_.name(node).text()) + ".";
    } else {
      const auto most = std::max<int64_t>(1, static_cast<int64_t>(cluster_.node_count()) * most_percent_ / 100);
      if (proposal.wants_note || held_ >= most) return;
      const bool overtaken = is_overtaken(pod, needs, hold);
      if (!overtaken && hold.node != no_node) return;
      node = nearest_node(needs, hold, overtaken, trial);
      if (node == no_node) return;
      cluster_.wake(id, cluster_.now() + patience_);
    }
    proposal.reserve(id, node);
  }

 private:
  using Seniority = std::pair<Time, uint64_t>;

  /// A pod that came to a node.
  struct Arrival {
    uint64_t number = 0;
    Seniority seniority;
    int32_t priority = 0;
    Value requests;
  };

  /// A pod's current or last nomination.
  struct Hold {
    uint64_t arrival = 0;  ///< tells the pod from an earlier one with the same id
    NodeId node = no_node;
    Time progress = 0;  ///< when the nomination began, or a pod last left the node
    int expiries = 0;
    Time ended = 0;
    uint64_t arrivals_before = 0;  ///< arrivals_ when the nomination ended
  };

  static Seniority seniority(PodState pod) { return {pod.created(), pod.arrival()}; }

  Hold& hold_of(PodState pod) {
    if (holds_.size() <= index(pod.id())) holds_.resize(index(pod.id()) + 1);
    Hold& hold = holds_[index(pod.id())];
    if (hold.arrival != pod.arrival()) hold = {pod.arrival()};
    return hold;
  }

  /// The patience doubles each time that it runs out, so that in the end it outlasts any pod that finishes.
  Time deadline(const Hold& hold) const {
    constexpr int most_doublings = 12;
    return hold.progress + (patience_ << std::min(hold.expiries, most_doublings));
  }

  bool is_overtaken(PodState pod, const Needs& needs, const Hold& hold) const {
    return std::ranges::any_of(recent_, [&](const Arrival& other) {
      const auto asks_less = [&](const auto& own) {
        return other.requests[own.first].integer().value_or(0) < own.second;
      };
      return other.number > hold.arrivals_before && other.priority <= pod.priority() &&
             other.seniority > seniority(pod) && std::ranges::any_of(needs.amounts, asks_less);
    });
  }

  /// The fraction of the request that the node lacks, in the worst resource. 0 if the node lacks nothing, or could
  /// never fit the pod.
  static double lack_on(NodeId node, std::span<const std::pair<Resource, int64_t>> asked) {
    double worst = 0;
    for (const auto& [resource, amount] : asked) {
      if (resource.allocatable(node) < amount) return 0;
      if (amount == 0) continue;
      worst = std::max(worst, 1 - static_cast<double>(resource.free(node)) / static_cast<double>(amount));
    }
    return worst;
  }

  /// The node that is closest to fitting the pod. The node of the pod's last nomination is tried last.
  NodeId nearest_node(Needs& needs, const Hold& hold, bool overtaken, Trial trial) const {
    constexpr size_t most_trials = 16;
    uint64_t& fruitless_at = needs.fruitless_at.at(overtaken ? 1 : 0);
    if (fruitless_at == version_) return no_node;
    std::vector<std::pair<Resource, int64_t>> asked;
    asked.reserve(needs.amounts.size());
    for (const auto& [name, amount] : needs.amounts) asked.emplace_back(cluster_.resource(name), amount);
    std::vector<std::tuple<bool, double, NodeId>> nodes;
    cluster_.nodes().for_each([&](NodeId node) {
      const double lack = lack_on(node, asked);
      if (lack > 0 && (overtaken || lack < 1) && cluster_.reservations_on(node).empty())
        nodes.emplace_back(node == hold.node, lack, node);
    });
    if (nodes.empty()) {
      fruitless_at = version_;
      return no_node;
    }
    const Nodes candidates = trial.candidates();
    std::erase_if(nodes, [&](const auto& each) { return !candidates.contains(std::get<2>(each)); });
    const auto end = nodes.begin() + static_cast<ptrdiff_t>(std::min(nodes.size(), most_trials));
    std::partial_sort(nodes.begin(), end, nodes.end());
    const auto found =
        std::find_if(nodes.begin(), end, [&](const auto& each) { return fits_once_drained(std::get<2>(each), trial); });
    return found == end ? no_node : std::get<2>(*found);
  }

  bool fits_once_drained(NodeId node, Trial trial) const {
    const Trial::Point start = trial.mark();
    const std::vector<PodId> pods(cluster_.pods_on(node).rbegin(), cluster_.pods_on(node).rend());
    for (const PodId pod : pods) {
      const Needs* other = cluster_.shape<Needs>(pod);
      if (other != nullptr && !other->daemon) trial.remove(pod);
    }
    const bool fits = trial.fits(node);
    trial.roll_back(start);
    return fits;
  }

  Cluster cluster_;
  int64_t most_percent_;
  Time patience_;
  uint64_t version_ = 1;  ///< grows with each change to the cluster
  int64_t held_ = 0;
  uint64_t arrivals_ = 0;
  std::array<Arrival, 16> recent_{};
  std::vector<Hold> holds_;  ///< by pod
};

}  // namespace hoist::headroom
