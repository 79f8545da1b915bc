#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "engine/ranking/score_sums.hpp"

namespace hoist::engine {

/// A faster way to the result of `best_node`, which works out the exact sums of only the nodes that could win.
///
/// Every node has a *ceiling* that its sum does not exceed. Toward the ceiling, a complete column counts with its
/// score, and any other with the bound that its plugin gave. The ranker finds the highest ceiling in each block of 64
/// nodes, scores the highest node of all exactly, and after that only the nodes whose ceilings are above the best so
/// far.
///
/// Where the columns with a figure for each node are all cached, the blocks' ceilings are remembered until the block
/// changes. A pod then costs far less than a pass over the nodes.
class Ranker {
 public:
  /// Writes the exact scores of some nodes into the columns that are not complete.
  using Complete = std::function<void(Nodes)>;

  /// `eligible` contains `nodes`, and `key` is a hint: it is the same for pods that tend to have the same eligible
  /// nodes. Returns no_node if `nodes` is empty, or if the ceilings are so loose that completing every column is
  /// faster.
  NodeId best(Nodes nodes, std::span<const ScoreColumn> columns, Nodes eligible, uint64_t key,
              const Complete& complete);

 private:
  struct Memo {
    std::vector<ScoreColumn> columns;
    const hoist_label* label = nullptr;
    std::vector<uint64_t> stamps;    ///< by block: the newest of the columns' when the block was added up
    std::vector<uint64_t> eligible;  ///< by block: the nodes that were added up
    std::vector<int32_t> highest;    ///< for each domain of the label, and in that for each block
  };
  class Search;

  void sort_columns(std::span<const ScoreColumn> columns);
  /// Null unless the columns by node are all cached, and were seen together before.
  Memo* memo_for(Nodes eligible, uint64_t key);
  void find_ceilings(Memo& memo, Nodes eligible);
  void find_ceilings(Nodes nodes);
  void add_two_estimates(Nodes nodes);

  /// What makes up a node's ceiling: the columns that have a figure for each node, points for the node's domain of a
  /// label, and points for all nodes.
  std::vector<ScoreColumn> by_node_;
  std::span<const Scaler> scalers_;  ///< for those columns
  const hoist_label* label_ = nullptr;
  std::vector<int32_t> by_domain_;
  int32_t for_all_ = 0;

  std::vector<int32_t> ceilings_;  ///< by block, without `for_all_`; negative if the block has no node
  std::unordered_map<uint64_t, Memo> memos_;
  size_t memo_bytes_ = 0;
  NodeSet contenders_;
};

}  // namespace hoist::engine
