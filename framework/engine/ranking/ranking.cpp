#include "engine/ranking/ranking.hpp"

#include <utility>

#include "engine/ranking/score_sums.hpp"

namespace hoist::engine {
namespace {

/// The least and the greatest of `read(raw)` over a set with the member `any`.
template <class Read>
std::pair<int32_t, int32_t> extremes(Nodes nodes, const int32_t* raw, NodeId any, Read read) {
  return simd::run([=, set = nodes.raw()] {
    const int32_t filler = read(raw[index(any)]);
    int32_t low = filler;
    int32_t high = filler;
    const auto include = [&](int32_t score) {
      low = std::min(low, score);
      high = std::max(high, score);
    };
    for (size_t w = set.first; w < set.end; ++w) {
      const size_t base = w * block_size;
      if (set.words[w] == ~uint64_t{0}) {
        while (w + 1 < set.end && set.words[w + 1] == ~uint64_t{0}) ++w;
        for (size_t n = base; n < (w + 1) * block_size; ++n) include(read(raw[n]));
      } else if (set.words[w] != 0) {
        for_each_lane(set.words[w],
                      [&](size_t i, int32_t mask) { include(((read(raw[base + i]) ^ filler) & mask) ^ filler); });
      }
    }
    return std::pair(low, high);
  });
}

}  // namespace

Bounds bounds_of(Nodes nodes, const int32_t* raw) {
  const NodeId any = nodes.first();
  if (any == no_node) return {};
  if (nodes.narrow() && detail::is_sparse(nodes.raw().words[nodes.raw().first])) {
    Bounds bounds;
    nodes.for_each([&](NodeId node) { bounds.include(raw[index(node)]); });
    return bounds;
  }
  const auto [low, high] = extremes(nodes, raw, any, [](int32_t score) { return score; });
  if (low != HOIST_NO_SCORE) return {low, high};
  const auto gap_last = [](int32_t score) { return score == HOIST_NO_SCORE ? INT32_MAX : score; };
  return {extremes(nodes, raw, any, gap_last).first, high, true};
}

Bounds bounds_within(const Bounds& outer, Nodes nodes, const int32_t* raw) {
  Bounds bounds;
  const hoist_nodes set = nodes.raw();
  for (uint32_t first = set.first, blocks = 2; first < set.end && bounds != outer;
       first += std::exchange(blocks, 4 * blocks)) {
    bounds.include(bounds_of(Nodes({set.words, first, std::min(first + blocks, set.end)}), raw));
  }
  return bounds;
}

NodeId best_node(Nodes nodes, std::span<const ScoreColumn> columns) {
  return simd::run([set = nodes.raw(), scalers = scalers_for(columns)] {
    NodeId winner = no_node;
    int32_t winning_sum = -1;
    for (size_t first = set.first, end = 0; first < set.end; first = std::max(first + 1, end)) {
      if (set.words[first] == 0) continue;
      end = std::min<size_t>(first + tile_blocks, set.end);
      const Sums<tile_blocks> tile(scalers, first, end - first);
      // Most tiles lose even with their other nodes' help, which is cheaper to find out.
      const int32_t ceiling = tile.highest();
      for (size_t w = first; w < end && ceiling > winning_sum; ++w)
        tile.challenge(w, set.words[w], winner, winning_sum);
    }
    return winner;
  });
}

}  // namespace hoist::engine
