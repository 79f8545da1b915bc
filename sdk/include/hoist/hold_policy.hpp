#pragma once

#include <array>
#include <hoist/batch_victim_search.hpp>
#include <hoist/detail/held_nodes.hpp>
#include <hoist/patience.hpp>
#include <set>

namespace hoist {

/// Holds nodes for a large pod or a gang until the pods there finish, so that smaller pods cannot starve it.
///
/// Held nodes stand idle, so the policy holds as little as will do:
///  - Only where the job would fit once the pods that do finish have left.
///  - Only for as long as Patience allows. After that, the job must be overtaken before it holds again.
///  - On a capped share of the nodes. One gang may go past the cap, or a large gang could never start. Senior jobs take
///    over the nodes of junior ones, and each hold is planned around the others, so holds never block each other.
///
/// A plugin passes on its events and its PostFilter calls. It needs none of them where no time passes.
class HoldPolicy {
 public:
  static constexpr int64_t default_nodes_percentage = 10;
  static constexpr int64_t default_patience_seconds = 600;

  HoldPolicy(Cluster cluster, int64_t nodes_percentage, Time patience)
      : cluster_(cluster), nodes_percentage_(nodes_percentage), patience_(cluster, patience), held_(cluster) {}

  /// `never_finishes` and `is_daemon` are as in hoist/owners.hpp.
  void on_pod(const PodEvent& event, bool never_finishes, bool is_daemon) {
    if (event.tentative()) return;
    ++version_;
    if (never_finishes_.size() <= index(event.pod.id())) never_finishes_.resize(index(event.pod.id()) + 1);
    never_finishes_[index(event.pod.id())] = never_finishes;
    if (never_finishes && !event.added()) ++obstacles_version_;
    if (is_daemon || event.updated()) return;
    if (event.added()) {
      const Patience::Start start = patience_.note_start(event.pod);
      recent_[start.number % recent_.size()] = {start, cluster_.demands(event.pod.id())};
      return;
    }
    for (const PodId holder : cluster_.reservations_on(event.node))
      patience_.note_departure(cluster_.pod(holder), event.pod);
  }

  void on_reservation(const PodEvent& event) {
    if (event.tentative()) return;
    ++version_;
    obstacles_version_ += event.added() ? 0 : 1;
    held_.on_reservation(event);
    patience_.on_hold(event.pod, event.added());
    patience_.of(event.pod).node = event.node;
  }

  void on_node() {
    ++version_;
    ++obstacles_version_;
  }

  void export_memory(MemoryWriter memory) const { patience_.export_memory(memory, memory_key); }
  void import_memory(PodState pod, const MemoryNote& note) {
    if (note.key == memory_key) patience_.import_memory(pod, note.numbers);
  }

  /// Tells a pod that is kept out by other pods' nominations for whom the nodes are held.
  void explain(PodState pod, Trial trial, Proposal& proposal) const {
    if (!proposal.wants_note || pod.reserved() != no_node) return;
    proposal.note = held_.describe_obstacles(trial, [&](NodeId node) { return trial.fits(node); });
  }

  /// For a single pod. A hold begins when part of the pod's room is free, which smaller pods could take, or when a
  /// smaller pod has overtaken it. `requests` is the pod's field of that name.
  void hold_pod(PodState pod, Value requests, Trial trial, Proposal& proposal) {
    explain(pod, trial, proposal);
    const PodId id = pod.id();
    const Patience::Hold hold = patience_.of(pod);
    NodeId node = pod.reserved();
    if (node != no_node) {
      if (cluster_.now() >= patience_.deadline(hold) || !fits_once_drained(node, hold, trial)) return;
      cluster_.wake(id, patience_.deadline(hold));
      if (proposal.wants_note)
        proposal.note = "Room is held for it on " + std::string(cluster_.name(node).text()) + ".";
    } else {
      if (proposal.wants_note || held_.count() >= cap()) return;
      const bool overtaken = is_overtaken(pod, hold, true);
      if (!overtaken && hold.has_held) return;
      node = nearest_node(id, requests, hold, overtaken, trial);
      if (node == no_node) return;
      cluster_.wake(id, cluster_.now() + patience_.length());
    }
    proposal.reserve(id, node);
  }

  /// For `hold_batch`.
  void hold_batch(PodState pod, Planner planner, Trial trial, Proposal& proposal) {
    std::vector<PodId> pods;
    for (uint32_t request = 0; request < planner.size(); ++request) {
      if (!cluster_.pod(planner.pod(request)).placeholder()) pods.push_back(planner.pod(request));
    }
    const Patience::Hold hold = patience_.of_all(pods);
    const bool may_hold =
        hold.active ? cluster_.now() < patience_.deadline(hold) : !hold.has_held || is_overtaken(pod, hold, false);
    const Trial::Point start = trial.mark();
    if (planner.may_reserve() && may_hold &&
        ((hold.active && renew(planner, trial, hold)) || plan_hold(pod, pods, planner, trial, hold, proposal))) {
      const bool fits_now = !proposal.steps.empty() && !awaits_any_;
      for (uint32_t request = 0; request < planner.size() && !fits_now; ++request) {
        proposal.reserve(planner.pod(request), cluster_.pod(planner.pod(request)).node());
      }
      cluster_.wake(pods.front(), hold.active ? patience_.deadline(hold) : cluster_.now() + patience_.length());
      if (hold.active || !proposal.wants_note) proposal.note = "Room is held for it.";
      return;
    }
    trial.roll_back(start);
    proposal.note =
        held_.describe_obstacles(trial, [&](NodeId node) { return planner.fits(planner.size() - 1, node); });
  }

 private:
  static constexpr std::string_view memory_key = "held nodes";

  struct RecentStart {
    Patience::Start start;
    Demands demands;
  };

  /// To the search for victims, a hold is a preemption whose victims leave by themselves.
  struct FinishingPods final : VictimPolicy {
    FinishingPods(const HoldPolicy& its_owner, const Patience::Hold& its_hold) : owner(its_owner), hold(its_hold) {
      evicts = false;
    }
    bool may_evict(PodState pod) override { return owner.will_finish(pod, hold); }
    Importance importance(PodState pod) override { return {0, false, ~pod.started()}; }  // the oldest may end first

    const HoldPolicy& owner;
    const Patience::Hold& hold;
  };

  size_t cap() const { return std::max<size_t>(1, cluster_.node_count() * nodes_percentage_ / 100); }

  bool will_finish(PodState pod, const Patience::Hold& hold) const {
    if (pod.terminating()) return true;
    const bool never = index(pod.id()) < never_finishes_.size() && never_finishes_[index(pod.id())];
    return !never && hold.waits_for(pod) && !cluster_.job(pod.id()).runs_forever;
  }

  bool is_overtaken(PodState pod, const Patience::Hold& hold, bool by_smaller) const {
    const Demands own = cluster_.demands(pod.id());
    return std::any_of(recent_.begin(), recent_.end(), [&](const RecentStart& other) {
      const auto asks_less = [&](hoist_demand mine) {
        return std::none_of(other.demands.begin(), other.demands.end(), [=](hoist_demand theirs) {
          return theirs.resource == mine.resource && theirs.amount >= mine.amount;
        });
      };
      return other.start.overtook(pod, hold) && (!by_smaller || std::any_of(own.begin(), own.end(), asks_less));
    });
  }

  void drain(NodeId node, const Patience::Hold& hold, Trial trial) const {
    const std::vector<PodId> pods(cluster_.pods_on(node).rbegin(), cluster_.pods_on(node).rend());
    for (const PodId pod : pods) {
      if (will_finish(cluster_.pod(pod), hold)) trial.remove(pod);
    }
  }

  bool fits_once_drained(NodeId node, const Patience::Hold& hold, Trial trial) const {
    const Trial::Point start = trial.mark();
    drain(node, hold, trial);
    const bool fits = trial.fits(node);
    trial.roll_back(start);
    return fits;
  }

  /// The part of the pod's request that the node lacks, in the worst resource. 0 if it lacks nothing, or is too small.
  static double lack_on(NodeId node, Demands demands) {
    double worst = 0;
    for (const auto [raw, amount] : demands) {
      const Resource resource(raw);
      if (resource.allocatable(node) < amount) return 0;
      worst = std::max(worst, 1 - static_cast<double>(resource.free(node)) / static_cast<double>(amount));
    }
    return worst;
  }

  /// The node that is nearest to fitting the pod. The node of the pod's last hold comes last.
  NodeId nearest_node(PodId pod, Value requests, const Patience::Hold& hold, bool overtaken, Trial trial) {
    constexpr size_t most_trials = 16;
    if (std::exchange(fruitless_version_, version_) != version_) fruitless_.clear();
    if (fruitless_.contains({requests, overtaken})) return no_node;
    std::vector<std::tuple<bool, double, NodeId>> nodes;
    const Demands demands = cluster_.demands(pod);
    cluster_.nodes().for_each([&](NodeId node) {
      const double lack = lack_on(node, demands);
      if (lack > 0 && (overtaken || lack < 1) && cluster_.reservations_on(node).empty()) {
        nodes.emplace_back(node == hold.node, lack, node);
      }
    });
    if (nodes.empty()) {
      fruitless_.emplace(requests, overtaken);
      return no_node;
    }
    const Nodes candidates = trial.candidates();
    // Arithmetic comes first, or nodes that are full of pods that never finish could use up the trials.
    std::sort(nodes.begin(), nodes.end());
    size_t trials = 0;
    std::vector<PodId> leaving;
    for (const auto& [was_held, lack, node] : nodes) {
      if (!candidates.contains(node)) continue;
      leaving.clear();
      for (const PodId other : cluster_.pods_on(node)) {
        if (will_finish(cluster_.pod(other), hold)) leaving.push_back(other);
      }
      if (count_fitting(cluster_, demands, node, leaving) == 0) continue;
      if (fits_once_drained(node, hold, trial)) return node;
      if (++trials == most_trials) break;
    }
    return no_node;
  }

  /// Places each request on its nominated node, if all would still fit there in the end.
  bool renew(Planner planner, Trial trial, const Patience::Hold& hold) {
    const Trial::Point start = trial.mark();
    NodeSet nodes;
    for (uint32_t request = 0; request < planner.size(); ++request) {
      if (planner.nominated_node(request) == no_node) return false;
      nodes.add(planner.nominated_node(request));
    }
    nodes.view().for_each([&](NodeId node) { drain(node, hold, trial); });
    for (uint32_t request = 0; request < planner.size(); ++request) {
      if (!planner.fits(request, planner.nominated_node(request))) {
        trial.roll_back(start);
        return false;
      }
      planner.place(request, planner.nominated_node(request));
    }
    return true;
  }

  /// Plans the batch on nodes that will be free, and adds to `proposal` the junior holds that must give way.
  bool plan_hold(PodState pod, std::span<const PodId> pods, Planner planner, Trial trial, const Patience::Hold& hold,
                 Proposal& proposal) {
    Failure& failure = failures_[pods.front()];
    const Failure state{cluster_.pod(pods.front()).arrival(), planner.size(),
                        hold.expiries < 2 ? obstacles_version_ : version_, cluster_.now() / patience_.length()};
    if (failure == state) return false;

    const JobInfo job = cluster_.job(pod.id());
    detail::Seniority seniority = detail::seniority_of(pod, job);
    for (const PodId member : pods) seniority = std::min(seniority, detail::seniority_of(cluster_.pod(member), job));
    std::vector<detail::JobHold> juniors = held_.by_job();
    NodeSet held;
    bool senior_gang_holds = false;
    std::erase_if(juniors, [&](const detail::JobHold& other) {
      if (other.is_firm || other.seniority > seniority) return other.is_firm;
      for (const auto& [member, node] : other.nominations) held.add(node);
      senior_gang_holds = senior_gang_holds || other.nominations.size() > 1;
      return true;
    });
    if (senior_gang_holds && held.view().count() >= cap()) return false;
    for (const detail::JobHold& junior : juniors) {
      for (const auto& [member, node] : junior.nominations) trial.unreserve(member);
    }

    FinishingPods policy(*this, hold);
    BatchVictimSearch search(cluster_, planner, trial, policy, pod);
    NodeSet own;
    const bool found = search.run();
    for (uint32_t request = 0; found && request < planner.size(); ++request)
      own.add(cluster_.pod(planner.pod(request)).node());
    held.add(own);
    if (!found || (senior_gang_holds && held.view().count() > cap())) {
      failure = state;
      return false;
    }
    awaits_any_ = !search.victims().empty();
    give_way(juniors, own, held, proposal);
    return true;
  }

  /// Junior jobs lose their holds if they share a node with the new hold, or if they are gangs that no longer fit the
  /// cap.
  void give_way(const std::vector<detail::JobHold>& juniors, const NodeSet& own, NodeSet held,
                Proposal& proposal) const {
    for (const detail::JobHold& junior : juniors) {
      NodeSet theirs;
      for (const auto& [member, node] : junior.nominations) theirs.add(node);
      const bool conflicts = own.view().intersects(theirs);
      theirs.add(held);
      if (conflicts || (junior.nominations.size() > 1 && theirs.view().count() > cap())) {
        for (const auto& [member, node] : junior.nominations) proposal.unreserve(member, node);
      } else {
        held = theirs;
      }
    }
  }

  /// The state in which no hold could be planned for a gang. The search is slow, so it is not repeated in that state.
  struct Failure {
    bool operator==(const Failure&) const = default;

    uint64_t arrival = 0;
    size_t requests = 0;
    uint64_t version = 0;
    Time period = 0;  ///< it is repeated once in each length of the patience, in case an object has changed
  };

  Cluster cluster_;
  size_t nodes_percentage_;
  Patience patience_;
  detail::HeldNodes held_;
  std::vector<bool> never_finishes_;  ///< by pod
  std::array<RecentStart, 16> recent_{};
  uint64_t version_ = 1;            ///< grows with each change to the cluster
  uint64_t obstacles_version_ = 1;  ///< grows when something goes that no hold waits for
  std::map<PodId, Failure> failures_;
  std::set<std::pair<Value, bool>>
      fruitless_;  ///< requests for which no node is worth holding, as of the version below
  uint64_t fruitless_version_ = 0;
  bool awaits_any_ = true;  ///< the last planned hold waits for some pod
};

}  // namespace hoist
