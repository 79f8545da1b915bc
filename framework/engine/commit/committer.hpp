#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "engine/commit/change.hpp"
#include "engine/cycle/plugin_runner.hpp"
#include "engine/cycle/proposal.hpp"
#include "engine/listener.hpp"
#include "engine/queue/batches.hpp"

namespace hoist::engine {

/// Why the committer refused a proposal.
struct Refusal {
  PodId pod = no_pod;  ///< the pod of the step that failed
  std::string reason;
};

/// The only code through which scheduling changes the cluster. The committer checks a proposal against the true state
/// of the cluster, and applies all of the proposal or none. Its view must be up to date, and no other worker's
/// committer may run meanwhile.
class Committer {
 public:
  Committer(PluginRunner& runner, Memberships& memberships)
      : runner_(runner), view_(runner.view()), memberships_(memberships) {}

  const model::Cluster& cluster() const { return view_.cluster(); }

  /// Returns false if the proposal is refused. Only its unconditional releases are then applied. Throws PluginFailure,
  /// in which case nothing is applied.
  bool commit(const Proposal& proposal, Listener& listener);
  /// Creates a pending placeholder with the name and priority of `owner`. A proposal can then nominate the placeholder.
  PodId create_placeholder(PodId owner, Value body);
  /// Also clears the placeholder's nomination.
  void delete_placeholder(PodId placeholder);

  /// What the last of those three calls changed.
  std::span<const Change> changes() const { return changes_; }
  /// Valid after `commit` has returned false.
  const Refusal& refusal() const { return refusal_; }

 private:
  /// A step that places or nominates a pod, with that pod's attempt.
  struct Assignment {
    hoist_step step;
    const Attempt* attempt;
  };

  bool keeps_jobs_whole(const Proposal& proposal, bool only_unconditional);
  bool accept(const Proposal& proposal);
  bool accept_assignment(const Proposal& proposal, Assignment& assignment);
  const Instance* bypassed_chooser(const Attempt& attempt);
  bool admit_other_pod(const Proposal& proposal, Assignment& assignment);
  bool refuse(const hoist_step& step, std::string_view reason);
  bool is_current(const hoist_step& step) const;
  bool is_renewal(const hoist_step& step) const;
  void release_tentatively(const hoist_step& step);
  void release_unconditional_tentatively(const Proposal& proposal);
  const Attempt* find_attempt(const Proposal& proposal, PodId pod);

  void apply(const Proposal& proposal, Listener& listener);
  void release(const hoist_step& step, Listener& listener);
  void place(const Assignment& assignment, Listener& listener);
  void nominate(const Assignment& assignment, Listener& listener);
  Placement describe(const Assignment& assignment);
  void report_other_victims(Listener& listener);
  PodId record(const Change& change);

  PluginRunner& runner_;
  View& view_;
  Memberships& memberships_;
  std::vector<Assignment> assignments_;
  size_t next_attempt_ = 0;  ///< where `find_attempt` looks first
  std::deque<Attempt> own_attempts_;
  std::vector<std::pair<NodeId, PodName>> unreported_victims_;
  std::vector<Change> changes_;
  Refusal refusal_;
};

}  // namespace hoist::engine
