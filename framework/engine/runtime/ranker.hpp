#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "engine/runtime/ranking.hpp"

namespace hoist::engine {

/// A faster way to the result of `best_node`, which adds up the scores of only the nodes that could win.
///
/// It starts from a *ceiling* for each block of 64 nodes, which no node of the block exceeds. The ceilings come from the
/// cached columns, and are remembered until the block changes; or from plugins' estimates. A column with only a range
/// counts as its highest score. The ranker scores a node of the highest block exactly, and after that only the nodes
/// whose ceilings are above the best so far.
class Ranker {
 public:
  /// Writes the exact scores of some nodes into the columns that are not complete.
  using Complete = std::function<void(Nodes)>;

  /// `eligible` contains `nodes`, and `key` is a hint: it is the same for pods that tend to have the same eligible
  /// nodes. Returns no_node if `nodes` is empty, or if the ceilings are so loose that completing every column is faster.
  NodeId best(Nodes nodes, std::span<const ScoreColumn> columns, Nodes eligible, uint64_t key,
              const Complete& complete);

 private:
  struct Memo {
    std::vector<ScoreColumn> columns;
    std::vector<uint64_t> stamps;    ///< by block: the newest of the columns' when the ceiling was found
    std::vector<uint64_t> eligible;  ///< by block: the nodes that the ceiling is over
    std::vector<int32_t> ceilings;
  };

  /// Null unless all the known columns are cached, and were seen together before.
  const int32_t* remembered_ceilings(Nodes eligible, uint64_t key);
  const int32_t* fresh_ceilings(Nodes nodes);

  std::vector<ScoreColumn> known_;  ///< the columns that have a score or a ceiling for every node
  std::vector<int32_t> fresh_;
  std::unordered_map<uint64_t, Memo> memos_;
  size_t remembered_blocks_ = 0;
  NodeSet contenders_;
};

}  // namespace hoist::engine
