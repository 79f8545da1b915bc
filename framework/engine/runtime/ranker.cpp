#include "engine/runtime/ranker.hpp"

#include "engine/runtime/score_sums.hpp"

namespace hoist::engine {
namespace {

/// About 20 MiB.
constexpr size_t most_remembered_blocks = size_t{1} << 20;

/// They give the same points for the same raw scores.
bool scale_alike(const ScoreColumn& a, const ScoreColumn& b) {
  return a.stamps == b.stamps && a.weight == b.weight && a.scale == b.scale &&
         (a.scale == HOIST_SCALE_NONE || a.bounds == b.bounds);
}

/// The best node so far. Of equal sums, the lowest id wins.
struct Leader {
  /// The least sum with which a node of this block could take over.
  int32_t sum_to_win(size_t block) const { return sum + (block * block_size > index(node) ? 1 : 0); }
  void challenge(NodeId other, int32_t its_sum) {
    if (its_sum > sum || (its_sum == sum && other < node)) *this = {other, its_sum};
  }

  NodeId node = no_node;
  int32_t sum = -1;
};

}  // namespace

const int32_t* Ranker::remembered_ceilings(Nodes eligible, uint64_t key) {
  for (const ScoreColumn& column : known_) {
    if (column.stamps == nullptr) return nullptr;
    key = (key + std::bit_cast<uintptr_t>(column.stamps)) * 0x9E3779B97F4A7C15U;
    if (column.scale != HOIST_SCALE_NONE) key += static_cast<uint64_t>(column.bounds.max);
  }
  const hoist_nodes set = eligible.raw();
  if (remembered_blocks_ > most_remembered_blocks) {
    memos_.clear();
    remembered_blocks_ = 0;
  }
  const auto [entry, is_new] = memos_.try_emplace(key);
  Memo& memo = entry->second;
  if (is_new) remembered_blocks_ += set.end + block_size;
  if (!std::equal(known_.begin(), known_.end(), memo.columns.begin(), memo.columns.end(), scale_alike)) {
    memo.columns = known_;
    memo.stamps.clear();
    return nullptr;
  }
  if (memo.stamps.size() < set.end) {
    memo.stamps.resize(set.end);
    memo.eligible.assign(set.end, 0);
    memo.ceilings.assign(set.end, -1);
  }
  simd::run([&memo, set, columns = std::span(known_), scalers = scalers_for(known_)] {
    for (size_t first = set.first; first < set.end; first += block_size) {
      const size_t count = std::min<size_t>(block_size, set.end - first);
      alignas(64) std::array<uint64_t, block_size> stamps{};
      for (const ScoreColumn& column : columns) {
        for (size_t i = 0; i < count; ++i) stamps[i] = std::max(stamps[i], column.stamps[first + i]);
      }
      uint64_t stale = 0;
      for (size_t i = 0; i < count; ++i) {
        const bool differs = ((stamps[i] ^ memo.stamps[first + i]) | (set.words[first + i] ^ memo.eligible[first + i])) != 0;
        stale |= uint64_t{differs} << i;
      }
      for (; stale != 0; stale &= stale - 1) {
        const size_t w = first + std::countr_zero(stale);
        memo.stamps[w] = stamps[w - first];
        memo.eligible[w] = set.words[w];
        memo.ceilings[w] = Sums<1>(scalers, w, 1).highest_member(w, set.words[w]);
      }
    }
  });
  return memo.ceilings.data();
}

const int32_t* Ranker::fresh_ceilings(Nodes nodes) {
  fresh_.resize(nodes.raw().end);
  simd::run([set = nodes.raw(), scalers = scalers_for(known_), ceilings = fresh_.data()] {
    for (size_t first = set.first; first < set.end; first += tile_blocks) {
      const size_t end = std::min<size_t>(first + tile_blocks, set.end);
      const Sums<tile_blocks> tile(scalers, first, end - first);
      for (size_t w = first; w < end; ++w) ceilings[w] = tile.highest_member(w, set.words[w]);
    }
  });
  return fresh_.data();
}

NodeId Ranker::best(Nodes nodes, std::span<const ScoreColumn> columns, Nodes eligible, uint64_t key,
                    const Complete& complete) {
  if (columns.empty()) return nodes.first();
  known_.clear();
  int32_t unknown_points = 0;
  bool is_complete = true;
  for (const ScoreColumn& column : columns) {
    is_complete = is_complete && column.is_complete;
    if (column.is_complete || column.ceilings != nullptr) {
      known_.push_back(column);
    } else {
      unknown_points += 100 * column.weight;
    }
  }
  const int32_t* ceilings = remembered_ceilings(eligible, key);
  if (ceilings == nullptr && is_complete) return best_node(nodes, columns);
  if (ceilings == nullptr) ceilings = fresh_ceilings(nodes);

  const hoist_nodes set = nodes.raw();
  const std::span scalers = scalers_for(known_);
  Leader leader;
  int64_t nodes_left = static_cast<int64_t>(set.end - set.first) * 4 + static_cast<int64_t>(block_size);
  const auto score_exactly = [&](size_t block, uint64_t members) {
    nodes_left -= std::popcount(members);
    contenders_.assign(NodeId(block * block_size));
    contenders_.view().raw().words[block] = members;
    complete(contenders_);
    contenders_.view().for_each([&](NodeId node) {
      int32_t sum = 0;
      for (const ScoreColumn& column : columns) sum += column.weight * column.scaled(node);
      leader.challenge(node, sum);
    });
  };
  const auto visit = [&](size_t block) {
    const Sums<1> sums = simd::run([=] { return Sums<1>(scalers, block, 1); });
    // The block's highest goes first, since its exact score often rules out all the others.
    const auto [highest, firsts] = simd::run([&] {
      const int32_t top = sums.highest_member(block, set.words[block]);
      return std::pair(top, set.words[block] & sums.at_least(block, top));
    });
    if (highest + unknown_points < leader.sum_to_win(block)) return;
    const NodeId first{static_cast<uint32_t>(block * block_size + std::countr_zero(firsts))};
    if (is_complete) return leader.challenge(first, highest);
    score_exactly(block, firsts & -firsts);
    const int32_t wanted = leader.sum - unknown_points;
    const uint64_t earlier = leader.sum_to_win(block) > leader.sum ? 0
                             : index(leader.node) / block_size > block
                                 ? ~uint64_t{0}
                                 : (uint64_t{1} << index(leader.node) % block_size) - 1;
    const uint64_t rivals =
        simd::run([&] { return sums.at_least(block, wanted + 1) | (sums.at_least(block, wanted) & earlier); });
    if (const uint64_t rest = rivals & set.words[block] & ~(firsts & -firsts); rest != 0) score_exactly(block, rest);
  };

  size_t top = set.end;
  for (size_t w = set.first, top_ceiling = 0; w < set.end; ++w) {
    const size_t ceiling = set.words[w] != 0 ? static_cast<size_t>(ceilings[w]) + 1 : 0;
    if (ceiling > top_ceiling) std::tie(top, top_ceiling) = std::pair(w, ceiling);
  }
  if (top == set.end) return no_node;
  visit(top);
  for (size_t w = set.first; w < set.end; ++w) {
    if (ceilings[w] + unknown_points < leader.sum_to_win(w) || set.words[w] == 0 || w == top) continue;
    if (nodes_left < 0) return no_node;
    visit(w);
  }
  return leader.node;
}

}  // namespace hoist::engine
