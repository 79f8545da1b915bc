#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "engine/commit/change.hpp"
#include "engine/cycle/plugin_runner.hpp"
#include "engine/cycle/proposal.hpp"
#include "engine/listener.hpp"

namespace hoist::engine {

/// Checks a proposal against the true state of the cluster, and applies all of it or none. Its view must be current,
/// and no other committer may run meanwhile.
class Committer {
 public:
  explicit Committer(PluginRunner& runner) : runner_(runner), view_(runner.view()) {}

  /// False if it was refused, which leaves no trace but its unconditional releases. Throws PluginFailure, likewise.
  bool commit(const Proposal& proposal, Listener& listener);

  /// What the last commit did.
  std::span<const Change> changes() const { return changes_; }
  /// Why the last commit was refused, and the pod at whose step that was.
  const std::string& refusal() const { return refusal_; }
  PodId refused_pod() const { return refused_pod_; }

 private:
  struct Claim {
    hoist_step step;
    const Attempt* attempt;
  };

  bool accept(const Proposal& proposal);
  bool accept_claim(const Proposal& proposal, const Claim& claim);
  bool refuse(const hoist_step& step, std::string_view reason);
  bool is_current(const hoist_step& step) const;
  bool is_renewal(const hoist_step& step) const;
  void release_tentatively(const hoist_step& step);
  const Attempt& attempt_for(const Proposal& proposal, PodId pod);

  void apply(const Proposal& proposal, Listener& listener);
  void release(const hoist_step& step, Listener& listener);
  void place(const Claim& claim, Listener& listener);
  void hold_room(const Claim& claim, Listener& listener);
  Placement describe(const Claim& claim);
  void report_other_victims(Listener& listener);
  void record(const Change& change);

  PluginRunner& runner_;
  View& view_;
  std::vector<Claim> claims_;
  size_t next_attempt_ = 0;  ///< where to look first among a proposal's
  std::deque<Attempt> made_attempts_;
  std::vector<std::pair<NodeId, PodName>> victims_;
  std::vector<Change> changes_;
  std::string refusal_;
  PodId refused_pod_ = no_pod;
};

PodName name_of(const model::Cluster& cluster, PodId pod);

}  // namespace hoist::engine
