#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cycle/attempt.hpp"
#include "engine/cycle/result_cache.hpp"
#include "engine/runtime/trial.hpp"

namespace hoist::engine {

struct Veto {
  const Instance* by = nullptr;
  std::string_view reason;  ///< holds until the next call to that plugin
};

/// Puts questions about one pod to its profile's plugins, on the view as it stands, trial included.
/// Any member may throw PluginFailure.
class PluginRunner {
 public:
  PluginRunner(View& view, Profiles& profiles) : view_(view), profiles_(profiles), trial_(view), cache_(view, trial_) {}

  View& view() const { return view_; }
  Trial& trial() { return trial_; }

  /// Starts an attempt. It reuses the memory of `attempt`.
  void pre_filter(PodId pod, Attempt& attempt) { begin(pod, attempt, true); }
  /// For a pod that is placed as part of another's proposal: every filter applies, and PreFilter is not asked.
  void skip_pre_filter(PodId pod, Attempt& attempt) { begin(pod, attempt, false); }

  /// Sets `nodes` to those that PreFilter left.
  void allowed_nodes(const Attempt& attempt, NodeSet& nodes) const;
  /// Removes the nodes that fail, and returns the HOIST_ON_ changes that could bring some back.
  uint32_t filter(const Attempt& attempt, Nodes nodes);
  /// The same for one node, with no cache. `wary` also asks the filters that were idle.
  bool passes(const Attempt& attempt, NodeId node, bool wary = false);
  /// The first Commit plugin to refuse the step, if any.
  std::optional<Veto> veto(const Attempt& attempt, const hoist_step& step);
  bool fits(const Attempt& attempt, NodeId node) {
    return passes(attempt, node) && !veto(attempt, {HOIST_STEP_PLACE, 0, index(attempt.pod), index(node)});
  }

  /// The best of `feasible`, or no_node if it is empty.
  NodeId best(const Attempt& attempt, Nodes feasible);
  /// One for each participant that scores. They hold until the next call.
  std::span<const ScoreColumn> scores(const Attempt& attempt, Nodes feasible);

  /// One plugin's filter, from the cache where that pays.
  void filter_with(const Participant& plugin, Nodes nodes);
  /// Tentatively adds the pods whose reservations on `node` hold against this one. False if there are none.
  bool add_rivals(const Attempt& attempt, NodeId node);

 private:
  void begin(PodId pod, Attempt& attempt, bool ask);
  void ask_pre_filter(Attempt& attempt, Participant& plugin);
  bool filters_now(const Participant& plugin, bool wary) const {
    return plugin.at(HOIST_SKIP_FILTER) && (wary || !plugin.at(HOIST_SKIP_IDLE) || trial_.has_arrivals());
  }
  bool passes_as_it_is(const Attempt& attempt, NodeId node, bool wary);
  bool passes_beside_rivals(const Attempt& attempt, NodeId node);
  ScoreColumn score_with(const Participant& plugin, Nodes feasible, size_t slot, bool exact_bounds);
  void collect_scores(const Attempt& attempt, Nodes feasible, bool all);

  View& view_;
  Profiles& profiles_;
  Trial trial_;
  ResultCache cache_;
  Ranker ranker_;

  NodeSet one_node_;
  NodeSet contested_;
  std::vector<ScoreColumn> columns_;
  std::vector<Column<int32_t>> scratch_;
};

}  // namespace hoist::engine
