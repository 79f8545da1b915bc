#pragma once

#include <span>
#include <vector>

#include "engine/batch/plan.hpp"
#include "engine/commit/committer.hpp"
#include "engine/cycle/phases.hpp"
#include "engine/queue/backlog.hpp"

namespace hoist::engine {

/// What workers share, and use only while it is their turn to commit.
struct Ledger {
  Backlog& backlog;
  Listener& listener;
  /// Every change of this run, for the other workers. Null if there are none.
  std::vector<Change>* journal = nullptr;
};

/// A view with its own plugin instances, and all that one thread needs to make attempts on it.
class Worker {
 public:
  Worker(Environment& environment, std::span<const loader::Profile> profiles, bool is_main);

  View& view() { return view_; }
  const View& view() const { return view_; }
  Profiles& profiles() { return profiles_; }
  PluginRunner& runner() { return runner_; }
  Phases& cycle() { return cycle_; }
  const Committer& committer() const { return committer_; }
  Memberships& memberships() { return memberships_; }
  Plan& plan() { return plan_; }
  bool is_main() const { return is_main_; }
  /// Without the plugins', which the instances have.
  const Stats& stats() const { return stats_; }

  /// The first half of an attempt, which touches nothing that is shared.
  void propose(PodId pod);
  /// The second half: commits the proposal, or puts the pod back. `missed` has the HOIST_ON_ changes that other workers
  /// made meanwhile, which the view must show by now.
  void conclude(const Ledger& ledger, uint32_t missed = 0);
  /// Commits a proposal of the processor's, during `conclude`. Throws PluginFailure.
  bool submit(const Proposal& proposal, const Ledger& ledger);

 private:
  bool commit(const Ledger& ledger);
  void publish(const Ledger& ledger);
  void leave_pending(const Ledger& ledger);

  bool is_main_;
  View view_;
  Profiles profiles_;
  PluginRunner runner_;
  Phases cycle_;
  Committer committer_;
  Memberships memberships_;
  Plan plan_;
  std::optional<Membership> batch_;  ///< of the pod of the attempt
  Attempt attempt_;
  Proposal proposal_;
  Stats stats_;
};

}  // namespace hoist::engine
