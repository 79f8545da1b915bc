#pragma once

#include <array>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "engine/cycle/attempt.hpp"
#include "engine/cycle/result_cache.hpp"
#include "engine/ranking/ranker.hpp"

namespace hoist::engine {

/// Gets a column of scores from each Score plugin of an attempt, as cheaply as the plugin allows: from the cache, as
/// bounds that the Ranker refines, or in full. Any member may throw PluginFailure.
class Scoring {
 public:
  Scoring(View& view, ResultCache& cache) : view_(view), cache_(cache) {}

  /// The node of `feasible` with the highest score, or no_node if the set is empty.
  NodeId best(const Attempt& attempt, Nodes feasible);
  /// A complete column for each participant that scores. The columns are valid until the next call.
  std::span<const ScoreColumn> all(const Attempt& attempt, Nodes feasible);

 private:
  /// Where a column that is not cached is kept.
  struct Scratch {
    const Participant* plugin = nullptr;
    Column<int32_t> scores;
    Column<uint8_t> ceilings;
    std::array<int32_t, HOIST_MOST_SCORE_DOMAINS> best_by_domain{};
  };

  ScoreColumn column_of(const Participant& plugin, Nodes feasible, bool in_full);
  bool ask_for_bounds(Scratch& scratch, Nodes feasible, ScoreColumn& column) const;
  static void fill(Scratch& scratch, Nodes feasible, ScoreColumn& column);
  void complete(Nodes nodes);
  std::pair<Nodes, uint64_t> find_eligible(const Attempt& attempt, Nodes feasible);

  View& view_;
  ResultCache& cache_;
  Ranker ranker_;
  std::vector<ScoreColumn> columns_;
  std::deque<Scratch> scratch_;  ///< one for each column, which points into it
  NodeSet eligible_;
};

}  // namespace hoist::engine
