#pragma once

#include <algorithm>
#include <hoist/events.hpp>
#include <hoist/trial.hpp>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace hoist::detail {

/// Decides which of two waiting jobs may hold a node. The lesser value wins.
using Seniority = std::tuple<bool, int64_t, Time, uint64_t>;

/// A job that is half running comes first, since its running pods are wasted until the rest starts.
inline Seniority seniority_of(PodState pod, const JobInfo& job) {
  return {job.members.empty(), -int64_t{pod.priority()}, pod.created(), pod.arrival()};
}

/// The nominations of one job.
struct JobHold {
  std::vector<std::pair<PodId, NodeId>> nominations;
  Seniority seniority;
  /// The job has evicted pods for these nodes, or has running pods that were promised them. No other job takes them
  /// over.
  bool is_firm = false;
};

/// Follows which nodes have nominated pods, and says for whom they are held.
class HeldNodes {
 public:
  explicit HeldNodes(Cluster cluster) : cluster_(cluster) {}

  /// For lasting events only.
  void on_reservation(const PodEvent& event) {
    if ((counts_[event.node] += event.delta()) == 0) counts_.erase(event.node);
  }
  size_t count() const { return counts_.size(); }

  /// As the trial stands.
  std::vector<JobHold> by_job() const {
    std::vector<JobHold> holds;
    std::map<Value, size_t> by_name;
    for (const auto& [node, count] : counts_) {
      const auto running = cluster_.pods_on(node);
      const bool has_victims =
          std::any_of(running.begin(), running.end(), [this](PodId pod) { return cluster_.pod(pod).preempted(); });
      for (const PodId id : cluster_.reservations_on(node)) {
        const JobInfo job = cluster_.job(id);
        const Seniority seniority = seniority_of(cluster_.pod(id), job);
        const size_t number = job.name ? by_name.try_emplace(job.name, holds.size()).first->second : holds.size();
        if (number == holds.size()) holds.push_back({{}, seniority});
        JobHold& hold = holds[number];
        hold.nominations.emplace_back(id, node);
        hold.seniority = std::min(hold.seniority, seniority);
        hold.is_firm = hold.is_firm || has_victims || (cluster_.pod(id).placeholder() && !job.members.empty());
      }
    }
    return holds;
  }

  /// Names the jobs whose nominations alone keep a pod off some node, or returns an empty string. `fits(node)` is about
  /// that pod.
  template <class Fits>
  std::string describe_obstacles(Trial trial, const Fits& fits) const {
    constexpr size_t most_named = 3;
    std::vector<std::string> holders;
    std::vector<NodeId> nodes;
    for (const auto& [node, count] : counts_) {
      const std::vector<PodId> nominated(cluster_.reservations_on(node).begin(), cluster_.reservations_on(node).end());
      if (nominated.empty() || fits(node)) continue;
      const Trial::Point start = trial.mark();
      for (const PodId pod : nominated) trial.unreserve(pod);
      const bool is_kept_out = fits(node);
      trial.roll_back(start);
      if (!is_kept_out) continue;
      nodes.push_back(node);
      const std::string holder = name_of(nominated.front());
      if (std::find(holders.begin(), holders.end(), holder) == holders.end()) holders.push_back(holder);
    }
    if (nodes.empty()) return {};
    std::string text = "Room on " + (nodes.size() == 1 ? std::string(cluster_.name(nodes.front()).text())
                                                       : std::to_string(nodes.size()) + " nodes");
    for (size_t i = 0; i < std::min(holders.size(), most_named); ++i)
      text += (i == 0 ? " is held for " : ", ") + holders[i];
    return text + (holders.size() > most_named ? " and others." : ".");
  }

 private:
  std::string name_of(PodId id) const {
    if (const Value job = cluster_.job(id).name) return std::string(job.text());
    const PodState pod = cluster_.pod(id);
    return std::string("pod ").append(pod.name_space().text()).append("/").append(pod.name().text());
  }

  Cluster cluster_;
  std::map<NodeId, int64_t> counts_;  ///< of nominated pods
};

}  // namespace hoist::detail
