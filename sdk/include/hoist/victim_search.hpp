#pragma once

#include <hoist/detail/victim_lists.hpp>
#include <hoist/proposal.hpp>
#include <hoist/victim_policy.hpp>
#include <optional>

namespace hoist {

/// The search for victims, for one call of `post_filter`. The policy says who may be evicted. The search finds a set in
/// which no victim is needless, and which takes of each job either spare members or all members.
///
///   LowerPriority policy(pod, trial);
///   VictimSearch search(cluster, trial, policy, pod);
///   trial.candidates().for_each([&](NodeId node) {
///     if (proposal.steps.empty() && search.on_node(node)) search.propose(node, proposal);
///   });
///
/// On a node it works as kube-scheduler does: it removes every possible victim, and then puts back each one that the
/// preemptor can do without, the most important first. Where there are no jobs, its victims are kube-scheduler's.
class VictimSearch {
 public:
  VictimSearch(Cluster cluster, Trial trial, VictimPolicy& policy, PodState preemptor)
      : cluster_(cluster),
        trial_(trial),
        policy_(policy),
        preemptor_(preemptor.id()),
        lists_(cluster, policy, preemptor),
        lacks_quota_(policy.lacks_quota({})) {
    // Members that a gang needs come as a batch. So this member is spare, and not worth the end of another job.
    lists_.may_evict_whole_jobs = !lists_.joins_running_job();
  }

  /// The cost of making room on the node, or nothing if no victims would do. The trial is left as it was. A node
  /// without possible victims is tried only if `may_need_no_victim`.
  std::optional<EvictionCost> on_node(NodeId node, bool may_need_no_victim = false) {
    candidates_.clear();
    lists_.looked_beyond_node = false;
    lists_.collect(node, candidates_);
    if (candidates_.empty() && !may_need_no_victim) return std::nullopt;
    const auto fits = [&](const auto& /*returned*/) { return trial_.fits(node); };
    if (!choose(candidates_, preemptor_, node, fits, victims_)) return std::nullopt;
    if (policy_.has_limits || lacks_quota_) {
      const Trial::Point start = trial_.mark();
      const bool works = add_for_quota(victims_) && (remove(victims_), fits(victims_));
      if (works) trim(victims_, fits);
      trial_.roll_back(start);
      if (!works) return std::nullopt;
    }
    return EvictionCost::of(victims_);
  }

  /// Those of the last `on_node`, if it found any.
  std::span<const Victim> victims() const { return victims_; }
  /// The result of the last `on_node` may be remembered under Trial::memo_key.
  bool depends_only_on_node() const { return !lists_.looked_beyond_node && !policy_.has_limits && !lacks_quota_; }
  /// Some pod may be evicted only later, so the search has asked for the preemptor to be woken then.
  bool awaits_time() const { return lists_.awaits_time(); }
  /// Sorts pods of one node that are in no job into the order in which the search would put them back, and marks those
  /// that would violate a budget.
  void rank(std::vector<Victim>& victims) { lists_.sort(victims, {}); }
  /// Evicts the victims of the last `on_node`, and places the preemptor.
  void propose(NodeId node, Proposal& proposal) const {
    for (const Victim& victim : victims_) proposal.evict(victim.pod, victim.node);
    proposal.place(preemptor_, node);
  }

  /// Tentatively removes all of the node's possible victims, for a caller that asks what else is in the way. Returns
  /// false if there are none.
  bool remove_candidates(NodeId node) {
    candidates_.clear();
    lists_.collect(node, candidates_);
    remove(candidates_);
    return !candidates_.empty();
  }

 private:
  friend class BatchVictimSearch;
  using Victims = detail::Victims;

  void remove(const Victims& victims) const {
    for (auto victim = victims.rbegin(); victim != victims.rend(); ++victim) trial_.remove(victim->pod);
  }

  /// Sets `chosen` to the victims that the node's `candidates` lead to, and leaves the trial as it was.
  template <class Fits>
  bool choose(const Victims& candidates, PodId preemptor, NodeId node, const Fits& fits, Victims& chosen) {
    const auto choose_among = [&](const Victims& among) {
      const Trial::Point start = trial_.mark();
      remove(chosen = among);
      const bool works = fits(chosen);
      if (works) reprieve(chosen, fits, false);
      trial_.roll_back(start);
      return works && lists_.complete(chosen, taken_);
    };
    if (!choose_among(candidates)) return false;
    // The pods that are really in the way are tried first, or others could use up what the limits allow.
    return is_allowed(chosen, preemptor, node) ||
           (choose_among(allowed_part(candidates, preemptor, node)) && is_allowed(chosen, preemptor, node));
  }

  /// The victims so far, followed by `victims`. The result is valid until the next call.
  std::span<const Victim> with_taken(const Victims& victims) {
    if (taken_.empty()) return victims;
    scratch_ = taken_;
    scratch_.insert(scratch_.end(), victims.begin(), victims.end());
    return scratch_;
  }

  bool is_allowed(const Victims& victims, PodId preemptor, NodeId node) {
    return !policy_.has_limits || policy_.allows(with_taken(victims), preemptor, node);
  }

  /// As many of the candidates as may go together, the least important first. A run of candidates that may not go is
  /// halved, so that a long list takes few questions.
  Victims allowed_part(Victims candidates, PodId preemptor, NodeId node) {
    constexpr int most_questions = 256;
    lists_.sort(candidates, taken_);
    Victims part;
    std::vector<std::pair<size_t, size_t>> runs{{0, candidates.size()}};
    for (int questions = 0; !runs.empty() && questions < most_questions; ++questions) {
      const auto [first, end] = runs.back();
      runs.pop_back();
      Victims more = part;
      more.insert(more.end(), candidates.data() + first, candidates.data() + end);
      Victims all = more;
      if (lists_.complete(all, taken_) && is_allowed(all, preemptor, node)) {
        part = std::move(more);
      } else if (end - first > 1) {
        runs.insert(runs.end(), {{first, (first + end) / 2}, {(first + end) / 2, end}});
      }
    }
    return part;
  }

  /// Adds victims from any node, the least important first, until the preemptor has quota enough.
  bool add_for_quota(Victims& victims) {
    if (!lacks_quota_) return true;
    list_anywhere();
    bool lacks = policy_.lacks_quota(with_taken(victims));
    for (auto next = anywhere_->rbegin(); lacks && next != anywhere_->rend(); ++next) {
      if (!policy_.frees_quota(next->pod) || cluster_.pod(next->pod).node() == no_node) continue;
      if (std::any_of(victims.begin(), victims.end(), [&](const Victim& each) { return each.pod == next->pod; }))
        continue;
      Victims more = victims;
      more.push_back(*next);
      if (!lists_.complete(more, taken_) || !is_allowed(more, preemptor_, no_node)) continue;
      victims = std::move(more);
      lacks = policy_.lacks_quota(with_taken(victims));
    }
    return !lacks;
  }

  /// The first call must come while the trial has removed no pod.
  void list_anywhere() {
    if (anywhere_) return;
    anywhere_.emplace();
    cluster_.nodes().for_each([&](NodeId node) { lists_.collect(node, *anywhere_); });
    lists_.sort(*anywhere_, {});
  }

  /// Reprieves until no victim can return. One return can allow another, as when it evens out a topology spread.
  template <class Fits>
  void trim(Victims& victims, const Fits& fits) {
    for (size_t before = 0; before != victims.size();) {
      before = victims.size();
      reprieve(victims, fits, lacks_quota_);
    }
  }

  /// Puts back in the trial each of the removed `victims` that the preemptor can do without, and drops it from the
  /// list. `fits(returned)` says whether the preemptor still has its place, now that those victims have returned.
  template <class Fits>
  void reprieve(Victims& victims, const Fits& fits, bool mind_quota) {
    lists_.sort(victims, taken_);
    const auto try_return = [&](std::span<Victim* const> group) {
      for (Victim* victim : group) victim->returned = true;
      bool works = !mind_quota || !policy_.lacks_quota(still_out(victims, nullptr));
      if (works) {
        const Trial::Point without = trial_.mark();
        for (const Victim* victim : group) trial_.add(victim->pod, victim->node);
        if (works = fits(group); !works) trial_.roll_back(without);
      }
      for (Victim* victim : group) victim->returned = works;
      return works;
    };

    std::map<const VictimJob*, bool> spares_may_return;
    for (Victim& victim : victims) {
      Victim* const alone = &victim;
      if (victim.job != nullptr && !spares_may_return.contains(victim.job)) {
        spares_may_return[victim.job] = reprieve_job(victims, victim.job, try_return);
      }
      if (victim.job == nullptr || (victim.spare && spares_may_return[victim.job])) try_return({&alone, 1});
    }
    std::erase_if(victims, [](const Victim& victim) { return victim.returned; });
  }

  /// Tries to keep a job running. Returns true if its essential members are back, and its spare members yet to be
  /// tried.
  template <class TryReturn>
  bool reprieve_job(Victims& victims, const VictimJob* job, const TryReturn& try_return) {
    std::vector<Victim*> members;
    std::vector<Victim*> essential;
    for (Victim& victim : victims) {
      if (victim.job != job) continue;
      members.push_back(&victim);
      if (!victim.spare) essential.push_back(&victim);
    }
    if (essential.empty() || try_return(essential)) return true;
    if (essential.size() == members.size()) return false;

    // The members that were taken for spare may not be those that are in the way.
    const Trial::Point without = trial_.mark();
    for (Victim* const& member : members) try_return({&member, 1});
    const bool is_broken = detail::JobLosses(with_taken(still_out(victims, job))).is_broken(job);
    if (is_broken) trial_.roll_back(without);
    for (Victim* member : members) {
      member->returned = member->returned && !is_broken;
      member->spare = !is_broken;
    }
    return false;
  }

  /// The victims that have not returned: those of one job, or all if `job` is null.
  static Victims still_out(const Victims& victims, const VictimJob* job) {
    Victims out;
    std::copy_if(victims.begin(), victims.end(), std::back_inserter(out),
                 [job](const Victim& victim) { return !victim.returned && (job == nullptr || victim.job == job); });
    return out;
  }

  Cluster cluster_;
  Trial trial_;
  VictimPolicy& policy_;
  PodId preemptor_;
  detail::VictimLists lists_;
  bool lacks_quota_;
  Victims taken_;  ///< for a batch: the victims of its earlier members, which the trial has removed
  std::optional<Victims> anywhere_;
  Victims candidates_;
  Victims victims_;
  Victims scratch_;
};

}  // namespace hoist
