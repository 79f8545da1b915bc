#pragma once

#include <string>

#include "engine/cycle/plugin_runner.hpp"
#include "engine/cycle/proposal.hpp"
#include "engine/cycle/trial_api.hpp"

namespace hoist::engine {

/// From a pending pod to a proposal. It changes nothing.
class Phases {
 public:
  explicit Phases(PluginRunner& runner) : runner_(runner) {}

  /// A plugin that fails leaves `attempt` failed and `proposal` empty.
  void propose(PodId pod, Attempt& attempt, Proposal& proposal);
  /// After a veto: the same attempt, among only the nodes that the Commit plugins would accept.
  void propose_again(Attempt& attempt, Proposal& proposal);

  /// The node where room is held for the pod, if it passes there. It then needs no scores.
  NodeId reserved_node(const Attempt& attempt);
  /// Asks the PostFilter plugins until one proposes. With `notes`, collects what they have to say.
  void post_filter(const Attempt& attempt, Proposal& proposal, std::string* notes = nullptr);
  MemoKeys& memo_keys() { return memo_keys_; }

 private:
  void decide(Attempt& attempt, Proposal& proposal, bool heed_vetoes);
  NodeId choose_node(Attempt& attempt, bool heed_vetoes);
  bool may_reserve(const Attempt& attempt, std::span<const hoist_step> steps) const;

  PluginRunner& runner_;
  MemoKeys memo_keys_;
  NodeSet feasible_;
};

/// Records that a plugin failed in this attempt.
void fail(Attempt& attempt, Proposal& proposal, const PluginFailure& failure);

}  // namespace hoist::engine
