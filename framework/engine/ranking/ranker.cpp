#include "engine/ranking/ranker.hpp"

#include <bit>

#include "engine/ranking/ranking.hpp"

namespace hoist::engine {
namespace {

constexpr size_t most_memo_bytes = size_t{24} << 20;

/// On a large cluster the cached columns are seldom in the processor's cache, and the changed blocks lie far apart.
void prefetch_block(const int32_t* column, size_t block) {
  constexpr size_t per_line = 16;
  for (size_t i = 0; i < block_size; i += per_line) __builtin_prefetch(column + block * block_size + i);
}

/// They give the same points for the same raw scores.
bool scale_alike(const ScoreColumn& a, const ScoreColumn& b) {
  return a.stamps == b.stamps && a.weight == b.weight && a.scale == b.scale &&
         (a.scale == HOIST_SCALE_NONE || a.bounds == b.bounds);
}

}  // namespace

/// Goes from the blocks' ceilings to the best node. Of equal sums, the lowest id wins.
class Ranker::Search {
 public:
  Search(Ranker& ranker, Nodes nodes, std::span<const ScoreColumn> columns, const Complete* complete)
      : ranker_(ranker), set_(nodes.raw()), columns_(columns), scalers_(ranker.scalers_), complete_(complete) {}

  NodeId run() {
    const int32_t* ceilings = ranker_.ceilings_.data();
    const size_t top = simd::run([ceilings, set = set_] {
      int32_t highest = -1;
      for (size_t w = set.first; w < set.end; ++w) highest = std::max(highest, ceilings[w]);
      return static_cast<size_t>(std::find(ceilings + set.first, ceilings + set.end, highest) - ceilings);
    });
    visit(top);
    const size_t most_scored = 4 * size_t{set_.end - set_.first} + block_size;
    // No block before the top one reaches its ceiling. So if a node does, no other block can win.
    if (index(leader_) / block_size == top && leading_sum_ == ceilings[top] + ranker_.for_all_) return leader_;
    for (size_t w = set_.first; w < set_.end; ++w) {
      if (ceilings[w] < ceiling_to_win(w * block_size) || w == top) continue;
      if (scored_ > most_scored) return no_node;
      visit(w);
    }
    return leader_;
  }

 private:
  int32_t ceiling_to_win(size_t node) const {
    return leading_sum_ - ranker_.for_all_ + (node > index(leader_) ? 1 : 0);
  }

  void challenge(NodeId node, int32_t sum) {
    if (sum > leading_sum_ || (sum == leading_sum_ && node < leader_))
      std::tie(leader_, leading_sum_) = std::pair(node, sum);
  }

  /// Scores the block's nodes from the highest ceiling down, for as long as one could win.
  void visit(size_t block) {
    if (set_.words[block] == 0) return;
    const Sums<1> sums = simd::run([&] {
      Sums<1> made(scalers_, block, 1);
      if (ranker_.label_ != nullptr) made.add_by_domain(ranker_.label_->domains, ranker_.by_domain_);
      return made;
    });
    for (uint64_t rest = set_.words[block]; rest != 0;) {
      const auto [ceiling, highest] = simd::run([&] {
        const int32_t top = sums.highest_member(block, rest);
        return std::pair(top, rest & sums.at_least(block, top));
      });
      rest &= ~highest;
      for (uint64_t each = highest; each != 0; each &= each - 1) {
        const size_t node = block * block_size + std::countr_zero(each);
        if (ceiling < ceiling_to_win(node)) return;
        challenge(NodeId(node), complete_ != nullptr ? exact_sum(NodeId(node)) : ceiling);
      }
      if (ceiling <= ceiling_to_win(block * block_size)) return;
    }
  }

  int32_t exact_sum(NodeId node) {
    ++scored_;
    ranker_.contenders_.assign(node);
    (*complete_)(ranker_.contenders_);
    int32_t sum = 0;
    for (const ScoreColumn& column : columns_) sum += column.weight * column.scaled(node);
    return sum;
  }

  Ranker& ranker_;
  hoist_nodes set_;
  std::span<const ScoreColumn> columns_;
  std::span<const Scaler> scalers_;
  const Complete* complete_;  ///< null if every column is complete
  NodeId leader_ = no_node;
  int32_t leading_sum_ = -1;
  size_t scored_ = 0;
};

NodeId Ranker::best(Nodes nodes, std::span<const ScoreColumn> columns, Nodes eligible, uint64_t key,
                    const Complete& complete) {
  if (columns.empty() || nodes.empty()) return nodes.first();
  const bool is_complete = std::ranges::all_of(columns, &ScoreColumn::is_complete);
  sort_columns(columns);
  scalers_ = scalers_for(by_node_);
  Memo* memo = memo_for(eligible, key);
  if (memo == nullptr && is_complete) return best_node(nodes, columns);
  ceilings_.assign(std::max(nodes.raw().end, eligible.raw().end), -1);
  memo != nullptr ? find_ceilings(*memo, eligible) : find_ceilings(nodes);
  return Search(*this, nodes, columns, is_complete ? nullptr : &complete).run();
}

void Ranker::sort_columns(std::span<const ScoreColumn> columns) {
  by_node_.clear();
  label_ = nullptr;
  by_domain_.assign(1, 0);
  for_all_ = 0;
  for (const ScoreColumn& column : columns) {
    if (column.is_complete || column.ceilings != nullptr) {
      by_node_.push_back(column);
    } else if (column.label != nullptr && (label_ == nullptr || label_ == column.label)) {
      label_ = column.label;
      by_domain_.resize(label_->domain_end);
      for (size_t each = 0; each < by_domain_.size(); ++each)
        by_domain_[each] += column.weight * column.best_by_domain[each];
    } else {
      for_all_ += column.weight * 100;
    }
  }
}

Ranker::Memo* Ranker::memo_for(Nodes eligible, uint64_t key) {
  if (by_node_.empty()) return nullptr;  // a column's stamps also tell when a node's label has changed
  key += std::bit_cast<uintptr_t>(label_);
  for (const ScoreColumn& column : by_node_) {
    if (column.stamps == nullptr) return nullptr;
    key = (key + std::bit_cast<uintptr_t>(column.stamps)) * 0x9E3779B97F4A7C15U;
    if (column.scale != HOIST_SCALE_NONE) key += static_cast<uint64_t>(column.bounds.max);
  }
  if (memo_bytes_ > most_memo_bytes) {
    memos_.clear();
    memo_bytes_ = 0;
  }
  const auto [entry, is_new] = memos_.try_emplace(key);
  Memo& memo = entry->second;
  const size_t blocks = eligible.raw().end;
  if (is_new) memo_bytes_ += 512 + blocks * (2 * sizeof(uint64_t) + by_domain_.size() * sizeof(int32_t));
  if (memo.label != label_ || !std::ranges::equal(by_node_, memo.columns, scale_alike)) {
    memo.columns = by_node_;
    memo.label = label_;
    memo.stamps.clear();
    return nullptr;
  }
  if (memo.stamps.size() != blocks || memo.highest.size() != blocks * by_domain_.size()) {
    memo.stamps.assign(blocks, 0);
    memo.eligible.assign(blocks, 0);
    memo.highest.assign(blocks * by_domain_.size(), -1);
  }
  return &memo;
}

void Ranker::find_ceilings(Memo& memo, Nodes eligible) {
  simd::run([set = eligible.raw(), columns = std::span(by_node_), scalers = scalers_, label = label_,
             points = std::span(by_domain_), known_stamps = memo.stamps.data(), known_nodes = memo.eligible.data(),
             highest = memo.highest.data(), ceilings = ceilings_.data()] {
    const size_t blocks = set.end;
    for (size_t first = set.first; first < blocks; first += block_size) {
      const size_t count = std::min(block_size, blocks - first);
      alignas(64) std::array<uint64_t, block_size> stamps;
      for (const ScoreColumn& column : columns) {
        const uint64_t* own = column.stamps + first;
        const bool is_first = &column == columns.data();
        for (size_t i = 0; i < count; ++i) stamps[i] = is_first ? own[i] : std::max(stamps[i], own[i]);
      }
      uint64_t stale = 0;
      for (size_t i = 0; i < count; ++i) {
        const uint64_t change = (stamps[i] ^ known_stamps[first + i]) | (set.words[first + i] ^ known_nodes[first + i]);
        stale |= static_cast<uint64_t>(change != 0) << i;
      }
      for (uint64_t rest = stale & (stale - 1); rest != 0; rest &= rest - 1) {
        for (const ScoreColumn& column : columns) prefetch_block(column.raw, first + std::countr_zero(rest));
      }
      for (; stale != 0; stale &= stale - 1) {
        const size_t w = first + std::countr_zero(stale);
        known_stamps[w] = stamps[w - first];
        known_nodes[w] = set.words[w];
        const Sums<1> sums(scalers, w, 1);
        if (label == nullptr) {
          highest[w] = sums.highest_member(w, set.words[w]);
        } else {
          sums.highest_by_domain(w, set.words[w], *label,
                                 [=](size_t domain, int32_t sum) { highest[domain * blocks + w] = sum; });
        }
      }
    }
    for (size_t domain = 0; domain < points.size(); ++domain) {
      const int32_t* __restrict own = highest + domain * blocks;
      const int32_t more = points[domain];
      for (size_t w = set.first; w < blocks; ++w) ceilings[w] = std::max(ceilings[w], own[w] + (own[w] < 0 ? 0 : more));
    }
  });
}

/// For pods that all differ, the usual columns are two of estimates. They are added in 16 bits, over members and
/// others.
void Ranker::add_two_estimates(Nodes nodes) {
  simd::run([set = nodes.raw(), a = by_node_[0].ceilings, b = by_node_[1].ceilings, ceilings = ceilings_.data(),
             weight_a = static_cast<int16_t>(by_node_[0].weight), weight_b = static_cast<int16_t>(by_node_[1].weight)] {
    for (size_t w = set.first; w < set.end; ++w) {
      int16_t highest = 0;
      for (size_t i = 0; i < block_size; ++i) {
        const size_t n = w * block_size + i;
        highest = std::max(highest, static_cast<int16_t>(weight_a * a[n] + weight_b * b[n]));
      }
      ceilings[w] = set.words[w] != 0 ? highest : -1;
    }
  });
}

void Ranker::find_ceilings(Nodes nodes) {
  const auto is_small_estimate = [](const ScoreColumn& column) { return !column.is_complete && column.weight <= 100; };
  if (by_node_.size() == 2 && label_ == nullptr && std::ranges::all_of(by_node_, is_small_estimate)) {
    return add_two_estimates(nodes);
  }
  simd::run([set = nodes.raw(), scalers = scalers_, label = label_, points = std::span(by_domain_),
             ceilings = ceilings_.data()] {
    for (size_t first = set.first; first < set.end; first += tile_blocks) {
      const size_t end = std::min<size_t>(first + tile_blocks, set.end);
      Sums<tile_blocks> tile(scalers, first, end - first);
      if (label != nullptr) tile.add_by_domain(label->domains, points);
      for (size_t w = first; w < end; ++w) ceilings[w] = tile.highest_member(w, set.words[w]);
    }
  });
}

}  // namespace hoist::engine
