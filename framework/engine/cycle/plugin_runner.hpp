#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cycle/attempt.hpp"
#include "engine/cycle/result_cache.hpp"
#include "engine/cycle/scoring.hpp"
#include "engine/runtime/trial.hpp"

namespace hoist::engine {

/// A Commit plugin's refusal.
struct Veto {
  const Instance* by = nullptr;
  std::string_view reason;  ///< valid until the next call to that plugin
};

/// Runs the plugins of a pod's profile, like kube-scheduler's framework handle. Every answer is for the view as it
/// stands, with the changes of any open trial. Any member may throw PluginFailure.
class PluginRunner {
 public:
  PluginRunner(View& view, Profiles& profiles)
      : view_(view), profiles_(profiles), trial_(view), cache_(view, trial_), scoring_(view, cache_) {}

  View& view() const { return view_; }
  Profiles& profiles() const { return profiles_; }
  Trial& trial() { return trial_; }

  /// Starts a new attempt, and reuses the memory of the old one.
  void pre_filter(PodId pod, Attempt& attempt);

  /// Sets `nodes` to the nodes that PreFilter allows.
  void allowed_nodes(const Attempt& attempt, NodeSet& nodes) const;
  /// Removes the nodes that fail a Filter. Returns the HOIST_ON_ changes that could make such a node pass.
  uint32_t filter(const Attempt& attempt, Nodes nodes);
  /// Runs every Filter on one node, without the cache. With `include_idle`, also those that PreFilter declared idle.
  bool passes(const Attempt& attempt, NodeId node, bool include_idle = false);
  /// The refusal of the first Commit plugin that does not accept the step, if there is one.
  std::optional<Veto> veto(const Attempt& attempt, const hoist_step& step);
  std::optional<Veto> veto(const Attempt& attempt, NodeId node) {
    return veto(attempt, {HOIST_STEP_PLACE, 0, index(attempt.pod), index(node)});
  }
  bool fits(const Attempt& attempt, NodeId node) { return passes(attempt, node) && !veto(attempt, node); }

  /// The node of `feasible` with the highest score, or no_node if the set is empty.
  NodeId best(const Attempt& attempt, Nodes feasible) { return scoring_.best(attempt, feasible); }
  /// A column for each participant that scores. The columns are valid until the next call.
  std::span<const ScoreColumn> scores(const Attempt& attempt, Nodes feasible) {
    return scoring_.all(attempt, feasible);
  }

  /// Runs one plugin's Filter, or takes the result from the cache.
  void filter_with(const Participant& plugin, Nodes nodes);
  /// Adds to the trial the other pods that are nominated to `node` and have at least this pod's priority. Returns false
  /// if there are none.
  bool add_nominated_pods(const Attempt& attempt, NodeId node);

 private:
  void ask_pre_filter(Attempt& attempt, Participant& plugin);
  bool filters_now(const Participant& plugin, bool include_idle) const {
    return plugin.runs(Point::filter) && (include_idle || !plugin.is_idle() || trial_.has_new_pods());
  }
  bool passes_as_it_is(const Attempt& attempt, NodeId node, bool include_idle);
  bool passes_with_nominated_pods(const Attempt& attempt, NodeId node);
  bool nominated_pods_leave_too_little(const Attempt& attempt, NodeId node) const;

  View& view_;
  Profiles& profiles_;
  Trial trial_;
  ResultCache cache_;
  Scoring scoring_;

  NodeSet one_node_;
  NodeSet nominated_nodes_;
};

}  // namespace hoist::engine
