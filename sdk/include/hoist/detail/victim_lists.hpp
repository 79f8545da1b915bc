#pragma once

#include <algorithm>
#include <hoist/victim_policy.hpp>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace hoist::detail {

using Victims = std::vector<Victim>;

/// Counts the members that jobs lose, against what they can spare.
class JobLosses {
 public:
  JobLosses() = default;
  explicit JobLosses(std::span<const Victim> victims) {
    for (const Victim& victim : victims) add(victim);
  }

  bool can_spare(const Victim& victim) {
    return by_job_[victim.job].count < victim.job->spare && by_role_[{victim.job, victim.role}] < victim.role_spare;
  }
  void add(const Victim& victim) {
    if (victim.job == nullptr) return;
    const bool breaks = !can_spare(victim);
    Loss& loss = by_job_[victim.job];
    loss = {loss.count + 1, loss.broken || breaks};
    ++by_role_[{victim.job, victim.role}];
  }
  /// The job has lost more than it can spare, and so must go whole.
  bool is_broken(const VictimJob* job) { return job != nullptr && by_job_[job].broken; }

 private:
  struct Loss {
    uint32_t count = 0;
    bool broken = false;
  };

  std::map<const VictimJob*, Loss> by_job_;
  std::map<std::pair<const VictimJob*, uint32_t>, uint32_t> by_role_;
};

/// Lists, sorts and completes the possible victims of one preemptor. It changes nothing in the cluster.
class VictimLists {
 public:
  VictimLists(Cluster cluster, VictimPolicy& policy, PodState preemptor)
      : cluster_(cluster),
        policy_(policy),
        preemptor_(preemptor.id()),
        own_job_(cluster.job(preemptor.id())),
        now_(preemptor.priority() >= system_critical_priority ? INT64_MAX - 1 : cluster.now()) {}

  /// Appends the node's possible victims.
  void collect(NodeId node, Victims& victims) {
    for (const PodId pod : cluster_.pods_on(node)) {
      JobInfo job;
      std::optional<Victim> victim = describe(pod, job);
      if (!victim) continue;
      if (job.members.size() > 1) victim->job = &job_for(job);
      if (victim->job == nullptr || victim->job->spare > 0 || !victim->job->members.empty()) victims.push_back(*victim);
    }
  }

  /// Sorts possible victims so that those that most deserve to stay come first. `taken` are evicted already.
  ///
  /// That is kube-scheduler's order: pods whose eviction would violate a budget, then by rank, then by age. Within a
  /// rank, the members of large jobs come before lone pods, since a job is lost whole, and spare members come last.
  void sort(Victims& victims, std::span<const Victim> taken) {
    uint32_t position = 0;
    for (Victim& victim : victims) {
      victim.position = position++;
      victim.spare = victim.violates_budget = victim.returned = false;
    }
    std::sort(victims.begin(), victims.end(),
              [](const Victim& a, const Victim& b) { return by_importance(a) < by_importance(b); });
    policy_.start_budget_walk();
    for (const Victim& victim : taken) policy_.spend_budget(cluster_.pod(victim.pod));
    bool reorder = false;
    for (Victim& victim : victims) {
      victim.violates_budget = policy_.spend_budget(cluster_.pod(victim.pod));
      reorder = reorder || victim.violates_budget || victim.job != nullptr;
    }
    if (!reorder) return;

    JobLosses losses(taken);
    for (auto victim = victims.rbegin(); victim != victims.rend(); ++victim) {
      victim->spare = victim->job != nullptr && losses.can_spare(*victim);
      if (victim->spare) losses.add(*victim);
    }
    std::stable_sort(victims.begin(), victims.end(),
                     [](const Victim& a, const Victim& b) { return by_cost(a) > by_cost(b); });
  }

  /// Adds the other members of each job that cannot spare these victims. Returns false if such a job may not be
  /// evicted.
  bool complete(Victims& victims, std::span<const Victim> taken) const {
    if (std::none_of(victims.begin(), victims.end(), [](const Victim& each) { return each.job != nullptr; }))
      return true;
    JobLosses losses(taken);
    for (const Victim& victim : victims) losses.add(victim);
    std::vector<const VictimJob*> broken;
    std::erase_if(victims, [&](const Victim& victim) {
      if (!losses.is_broken(victim.job)) return false;
      if (std::find(broken.begin(), broken.end(), victim.job) == broken.end()) broken.push_back(victim.job);
      return true;
    });
    for (const VictimJob* job : broken) {
      if (job->members.empty()) return false;
      std::vector<PodId> gone;
      for (const Victim& victim : taken) {
        if (victim.job == job) gone.push_back(victim.pod);
      }
      std::sort(gone.begin(), gone.end());
      for (const Victim& member : job->members) {
        if (!std::binary_search(gone.begin(), gone.end(), member.pod)) victims.push_back(member);
      }
    }
    return true;
  }

  /// Whether the preemptor joins a job that runs already.
  bool joins_running_job() const { return !own_job_.members.empty(); }

  bool awaits_time() const { return wake_at_ != INT64_MAX; }

  /// If false, a job can lose only its spare members.
  bool may_evict_whole_jobs = true;
  /// Set by `collect` when what it found depends on the time, or on pods of other nodes.
  bool looked_beyond_node = false;

 private:
  static std::tuple<int64_t, bool, Time, uint32_t> by_importance(const Victim& victim) {
    return {-victim.importance.rank, !victim.importance.leads, victim.importance.since, victim.position};
  }
  static std::tuple<bool, bool, int64_t, size_t> by_cost(const Victim& victim) {
    if (victim.job == nullptr || victim.spare) {
      return {false, victim.violates_budget, victim.importance.rank, victim.spare ? 0 : 1};
    }
    return {victim.job->members.empty(), victim.violates_budget || victim.job->violates_budget, victim.importance.rank,
            victim.job->size};
  }

  std::optional<Victim> describe(PodId id, JobInfo& job) {
    const PodState pod = cluster_.pod(id);
    if (!policy_.may_evict(pod)) return std::nullopt;
    if (!pod.terminating()) job = cluster_.job(id);
    looked_beyond_node = looked_beyond_node || job.name || !job.members.empty() || job.evictable_from > now_;
    if (job.name && job.name == own_job_.name) return std::nullopt;
    if (!policy_.evicts) job = {};
    if (job.evictable_from <= now_) {
      Importance importance = policy_.importance(pod);
      importance.leads = importance.leads || (job.spare > 0 && job.members.size() > 1 && job.members.front() == id);
      return Victim{id, pod.node(), importance, nullptr, job.role, job.role_spare};
    }
    if (job.evictable_from < wake_at_) cluster_.wake(preemptor_, wake_at_ = job.evictable_from);
    return std::nullopt;
  }

  VictimJob& job_for(const JobInfo& info) {
    const auto [entry, is_new] =
        jobs_.try_emplace(info.members.front(), VictimJob{{}, info.members.size(), info.spare});
    VictimJob& job = entry->second;
    if (!is_new || !may_evict_whole_jobs) return job;
    policy_.start_budget_walk();
    for (const PodId pod : info.members) {
      JobInfo own;
      std::optional<Victim> member = describe(pod, own);
      if (!member) {
        job.members.clear();
        break;
      }
      member->job = &job;
      member->violates_budget = policy_.spend_budget(cluster_.pod(pod));
      job.violates_budget = job.violates_budget || member->violates_budget;
      job.members.push_back(*member);
    }
    return job;
  }

  Cluster cluster_;
  VictimPolicy& policy_;
  PodId preemptor_;
  JobInfo own_job_;
  Time now_;  ///< far in the future for a system-critical pod, which does not wait for a job's least running time
  Time wake_at_ = INT64_MAX;
  std::unordered_map<PodId, VictimJob> jobs_;  ///< by first member
};

}  // namespace hoist::detail
