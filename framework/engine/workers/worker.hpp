#pragma once

#include <span>

#include "engine/batch/plan.hpp"
#include "engine/batch/preview.hpp"
#include "engine/cycle/explainer.hpp"
#include "engine/workers/turn.hpp"

namespace hoist::engine {

/// One thread's scheduler: a view of the cluster with its own plugin instances, and the cycle that runs on that view.
class Worker {
 public:
  /// Creates the plugins. Throws InputError. The main worker is the one whose Order plugin sorts the backlog.
  Worker(Environment& environment, std::span<const loader::Profile> profiles, bool is_main);

  /// The scheduling cycle: tries to place the next pod, or the next batch. Returns false if no pod is ready.
  bool schedule_one(Turn& turn);
  /// See BatchCycle for these two.
  BatchPreview preview_batch(Turn& turn, PodId pod, const Membership& batch);
  void restore_placeholders(Turn& turn, PodId running_pod);

  Submitter submitter(const SharedState& shared) { return {committer_, shared, stats_, is_main_}; }
  View& view() { return view_; }
  const View& view() const { return view_; }
  Profiles& profiles() { return profiles_; }
  Memberships& memberships() { return memberships_; }
  Explainer& explainer() { return explainer_; }
  /// Stats::plugins is empty here: each instance counts its own calls.
  const Stats& stats() const { return stats_; }

 private:
  /// How the cycle goes on after a proposal.
  enum class Next { pre_filter, filter, stop };

  void schedule_batch(Turn& turn, Submitter& submitter, PodId pod);
  void choose(Turn& turn, Submitter& submitter, Feasible& feasible);
  Next commit(Submitter& submitter, uint32_t missed);

  bool is_main_;
  View view_;
  Profiles profiles_;
  PluginRunner runner_;
  Phases phases_;
  Explainer explainer_;
  Memberships memberships_;
  Committer committer_;
  Stats stats_;

  // These belong to the current cycle. They are members so that their memory is reused.
  Attempt attempt_;
  Proposal proposal_;
  int refusals_ = 0;
  Plan plan_;
};

}  // namespace hoist::engine
