#pragma once

#include <string>

#include "engine/cycle/plugin_runner.hpp"
#include "engine/cycle/proposal.hpp"
#include "engine/cycle/trial_api.hpp"

namespace hoist::engine {

/// The result of Filter.
struct Feasible {
  Nodes nodes;  ///< valid until the next call of Phases::filter
  /// The pod's nominated node, if the pod fits there. As in kube-scheduler, no other node is then filtered or scored.
  NodeId nominated_node = no_node;
};

/// The phases of the scheduling cycle that lead from a pending pod to a proposal. None of them changes the cluster.
///
/// The four phases do not throw. A plugin's failure is recorded in the attempt, and the later phases then do nothing.
class Phases {
 public:
  explicit Phases(PluginRunner& runner) : runner_(runner) {}

  PluginRunner& runner() const { return runner_; }
  MemoKeys& memo_keys() { return memo_keys_; }

  /// Starts a new attempt, and reuses the memory of the old one.
  void pre_filter(PodId pod, Attempt& attempt);
  Feasible filter(Attempt& attempt);
  /// Returns the best feasible node, or no_node.
  NodeId score(Attempt& attempt, const Feasible& feasible);
  /// Adds the steps of the first PostFilter plugin that proposes any.
  void post_filter(Attempt& attempt, Proposal& proposal);

  /// PostFilter for a caller that handles a PluginFailure itself. With `notes`, appends the plugins' messages. With
  /// `only`, asks no other plugin.
  /// Returns true if every plugin said that the pod awaits room.
  bool run_post_filters(const Attempt& attempt, Proposal& proposal, std::string* notes = nullptr,
                        const Instance* only = nullptr);
  /// Returns the pod's nominated node if the pod fits there, or else no_node. Throws PluginFailure.
  NodeId usable_nominated_node(const Attempt& attempt);

 private:
  bool may_hold(const Attempt& attempt, std::span<const hoist_step> steps) const;

  PluginRunner& runner_;
  MemoKeys memo_keys_;
  NodeSet feasible_;
};

}  // namespace hoist::engine
