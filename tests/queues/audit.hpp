#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "queue_rig.hpp"

namespace hoist::rig {

/// A plain model of a cluster with queues. It hears each commit, and notes every rule that the commit breaks.
class Audit : public engine::Listener {
 public:
  /// In cpus, and 0 for none.
  struct Queue {
    int guaranteed = 0;
    int max = 0;
    int max_per_user = 0;
    size_t max_applications = 0;
  };
  struct Node {
    int cpus;
    int zone;
  };
  enum class Kind { plain, alone, even };  ///< `alone` is one to a node, and `even` is spread over zones
  struct Job {
    std::string queue;
    std::string application;
    std::string user;
    int cpus;
    int priority;
    Kind kind;
    std::string node{};
    std::string reserved{};
  };
  static constexpr int zones = 3;

  /// What a queue's pods run and hold.
  int used(const std::string& path, bool running_only = false) const {
    int sum = 0;
    for (const auto& [name, job] : jobs) {
      if (is_within(job.queue, path) && (running_only ? !job.node.empty() : counts(job))) sum += job.cpus;
    }
    return sum;
  }

  bool fits(const Job& job, const std::string& node) const {
    return node_takes(job, node, false) && node_takes(job, node, true) && has_headroom(job);
  }

  std::map<std::string, Queue> queues;  ///< by path
  std::map<std::string, Node> nodes;
  std::map<std::string, Job> jobs;
  Names faults;
  int placements = 0;
  int reservations = 0;
  int reclaimed = 0;

 private:
  static bool is_within(const std::string& path, const std::string& above) {
    return (path + ".").starts_with(above + ".");
  }
  static bool counts(const Job& job) { return !job.node.empty() || !job.reserved.empty(); }

  void require(bool holds, const engine::PodName& pod, const char* fault) {
    if (!holds) faults.push_back(pod.text() + " " + fault);
  }

  bool node_takes(const Job& job, const std::string& node, bool with_held_room) const {
    int cpus = job.cpus;
    std::vector<int> even(zones);
    for (const auto& [name, other] : jobs) {
      const bool held = with_held_room && &other != &job && other.reserved == node && other.priority >= job.priority;
      const std::string& place = held ? node : other.node;
      if (place.empty()) continue;
      if (other.kind == Kind::even) ++even[nodes.at(place).zone];
      if (place != node) continue;
      if (job.kind == Kind::alone && other.kind == Kind::alone) return false;
      cpus += other.cpus;
    }
    const bool skewed = job.kind == Kind::even && even[nodes.at(node).zone] > std::ranges::min(even);
    return !skewed && cpus <= nodes.at(node).cpus;
  }

  bool has_headroom(const Job& job) const {
    return std::ranges::all_of(
        queues, [&](const auto& entry) { return !is_within(job.queue, entry.first) || admits(entry.first, job); });
  }

  bool admits(const std::string& path, const Job& job) const {
    int total = 0;
    int by_user = 0;
    std::set<std::string> applications;
    for (const auto& [name, other] : jobs) {
      if (!is_within(other.queue, path) || !(counts(other) || &other == &job)) continue;
      total += other.cpus;
      by_user += other.user == job.user ? other.cpus : 0;
      applications.insert(other.queue + "/" + other.application);
    }
    const Queue& queue = queues.at(path);
    return (queue.max == 0 || total <= queue.max) && (queue.max_per_user == 0 || by_user <= queue.max_per_user) &&
           (queue.max_applications == 0 || applications.size() <= queue.max_applications);
  }

  void check_laws(const Job& asker, const Job& victim, const engine::PodName& name) {
    if (victim.queue == asker.queue)
      return require(victim.priority < asker.priority, name, "fell to an equal of its own queue");
    ++reclaimed;
    require(victim.priority <= asker.priority, name, "outranked the pod that evicted it");
    bool entitled = false;
    for (const auto& [path, queue] : queues) {
      if (queue.guaranteed == 0 || is_within(asker.queue, path) == is_within(victim.queue, path)) continue;
      if (is_within(victim.queue, path)) {
        require(used(path, true) >= queue.guaranteed, name, "left a queue below its guarantee");
      } else {
        require(used(path, true) + asker.cpus <= queue.guaranteed, name, "fell to a queue beyond its guarantee");
        entitled = true;
      }
    }
    require(entitled, name, "fell to a queue without a guarantee");
  }

  void placed(engine::Placement&& placement) override {
    ++placements;
    Job& job = jobs.at(Rig::name_of(placement.pod));
    const std::string node(placement.node.text());
    require(job.node.empty(), placement.pod, "was placed twice");
    std::map<std::string, Job> gone;
    for (const engine::PodName& victim : placement.victims) gone.insert(jobs.extract(Rig::name_of(victim)));
    require(fits(job, node), placement.pod, "broke a limit or a rule");
    for (const engine::PodName& victim : placement.victims) {
      const auto back = jobs.insert(*gone.find(Rig::name_of(victim))).first;
      require(!fits(job, node), victim, "was evicted for nothing");
      check_laws(job, jobs.extract(back).mapped(), victim);
    }
    job.node = node;
    job.reserved.clear();
  }

  void nominated(engine::Placement&& reservation) override {
    ++reservations;
    Job& job = jobs.at(Rig::name_of(reservation.pod));
    require(job.node.empty() && has_headroom(job), reservation.pod, "holds room that it may not");
    require(reservation.victims.empty(), reservation.pod, "evicted without being placed");
    job.reserved = reservation.node.text();
  }

  void nomination_cleared(const engine::PodName& pod) override { jobs.at(Rig::name_of(pod)).reserved.clear(); }
  void evicted(const engine::PodName& pod) override { require(false, pod, "was evicted for nobody"); }
};

}  // namespace hoist::rig
