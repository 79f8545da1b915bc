#pragma once

#include "offline/drain.hpp"
#include "offline/plan/outcome.hpp"

namespace hoist::offline::planning {

/// Tries plans with the user's profile, each in a new scheduler, and counts the work that this takes.
class Trials {
 public:
  /// How a plan is played.
  enum class Way {
    /// As on a cluster, where a new node has its DaemonSets' pods from the start. No pod may evict another.
    joined,
    /// As the user's own `schedule` or `drain` would, with the new nodes after the input.
    checked,
  };

  explicit Trials(Problem& problem);

  /// Plays the plan unless it was played before. The reference stays valid.
  const Outcome& outcome_of(const Counts& counts);
  bool has_tried(const Counts& counts) const { return outcomes_.contains(counts); }
  /// `loss` is what happens to the nodes that the plan turns off.
  Run play(const Counts& counts, Way way, bool may_evict = false, Loss loss = Loss::removed);
  /// Adds the outages, from the cluster as the run has left it.
  void play_outages(Run& run, const Counts& counts, bool may_evict = false);
  /// Plays the outages again, with the volumes that the run's pods have claimed. This is for the final plan only,
  /// because it binds the claims in the reader.
  void play_outages_with_volumes(Run& run, const Counts& counts);

  /// For each of these offers of nodes: a pod that stays pending if only those nodes are drained, with `counts` of new
  /// nodes at hand. The entry has no name if all pods are placed.
  std::vector<engine::Unschedulable> drain_each(std::span<const uint32_t> offers, const Counts& counts);

  size_t count() const { return outcomes_.size(); }
  /// Work is counted in steps that take about a microsecond, so that a search ends at the same point on any machine.
  double work() const { return work_; }
  void charge(double work) { work_ += work; }
  /// The work of loading the input and scheduling all of its pods.
  double work_of_a_schedule() const;

 private:
  manifest::Input input_with(const Counts& counts, Way way);
  std::unique_ptr<engine::Scheduler> start(const model::Snapshot& cluster, bool may_evict);
  std::vector<Value> nodes_of(const Offer& offer) const;
  std::vector<std::pair<Value, ScheduleResult>> outages_of(const manifest::Input& running, const Counts& counts,
                                                           bool may_evict);
  void check(const Counts& counts, Failures& failures);

  Problem& problem_;
  std::map<Counts, Outcome> outcomes_;
  std::pair<size_t, size_t> fewest_failures_{SIZE_MAX, SIZE_MAX};
  std::unordered_map<Value, Value> cut_down_;  ///< the bodies of DaemonSets' pods, as the Survey leaves other pods'
  double work_ = 0;
};

}  // namespace hoist::offline::planning
