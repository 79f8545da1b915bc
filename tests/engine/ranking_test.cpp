#include "engine/ranking/ranking.hpp"

#include <random>

#include "catch.hpp"
#include "engine/ranking/ranker.hpp"

using namespace hoist;
using namespace hoist::engine;

namespace {

/// Calls `check` with each SIMD level that this processor has.
template <class Check>
void at_every_level(const Check& check) {
  for (const auto level : {simd::Level::plain, simd::Level::avx2, simd::Level::avx512}) {
    simd::level = std::min(level, simd::detect());
    check();
  }
}

Bounds plain_bounds(Nodes nodes, const int32_t* raw) {
  Bounds bounds;
  nodes.for_each([&](NodeId node) {
    const int32_t score = raw[index(node)];
    bounds.include(score == HOIST_NO_SCORE ? Bounds{.has_gaps = true} : Bounds{score, score});
  });
  return bounds;
}

NodeId plain_best(Nodes nodes, std::span<const ScoreColumn> columns) {
  NodeId best = no_node;
  int64_t best_sum = -1;
  nodes.for_each([&](NodeId node) {
    int64_t sum = 0;
    for (const ScoreColumn& column : columns) sum += int64_t{column.weight} * column.scaled(node);
    if (sum > best_sum) std::tie(best, best_sum) = std::pair(node, sum);
  });
  return best;
}

}  // namespace

TEST_CASE("every SIMD variant finds the node that the plain rule does") {
  constexpr size_t capacity = 1216;  // more than one tile
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    NodeSet nodes;
    const uint32_t percent = std::array{2U, 50U, 100U}[random() % 3];
    for (size_t n = 0; n < capacity; ++n) {
      if (random() % 100 < percent) nodes.add(NodeId(n));
    }
    std::vector<std::vector<int32_t>> raws(1 + random() % 4, std::vector<int32_t>(capacity));
    std::vector<ScoreColumn> columns;
    for (auto& raw : raws) {
      const auto scale = static_cast<uint32_t>(random() % 5);
      const uint32_t range = scale == HOIST_SCALE_NONE ? 101 : std::array{1U, 3U, 101U, 16000U, 1U << 30}[random() % 5];
      for (size_t n = 0; n < capacity; ++n) {
        raw[n] = static_cast<int32_t>(random() % range - (scale == HOIST_SCALE_TO_RANGE ? range / 2 : 0));
        if (scale != HOIST_SCALE_NONE && random() % 40 == 0) raw[n] = HOIST_NO_SCORE;
        if (!nodes.contains(NodeId(n))) raw[n] = static_cast<int32_t>(random());
      }
      columns.push_back({raw.data(), static_cast<int32_t>(1 + random() % 5), scale, plain_bounds(nodes, raw.data())});
    }
    at_every_level([&] {
      for (const ScoreColumn& column : columns) REQUIRE(bounds_of(nodes, column.raw) == column.bounds);
      REQUIRE(best_node(nodes, columns) == plain_best(nodes, columns));
    });
  }
}

TEST_CASE("remembered ceilings never hide the winner") {
  constexpr size_t blocks = 5;
  std::mt19937 random(2);
  std::vector raws(3, std::vector<int32_t>(blocks * block_size, 20));
  uint64_t clock = 1;
  std::vector stamps(3, std::vector<uint64_t>(blocks, clock));
  Ranker ranker;
  NodeSet all;
  for (size_t n = 0; n < raws[0].size(); ++n) all.add(NodeId(n));
  for (int round = 0; round < 2000; ++round) {
    const size_t changed = random() % raws.size();
    const size_t at = random() % raws[changed].size();
    raws[changed][at] = static_cast<int32_t>(random() % 40);
    stamps[changed][at / block_size] = ++clock;
    NodeSet nodes;
    const uint32_t percent = std::array{1U, 50U, 100U}[random() % 3];
    for (size_t n = 0; n < raws[0].size(); ++n) {
      if (random() % 100 < percent) nodes.add(NodeId(n));
    }
    std::vector<ScoreColumn> columns;
    for (size_t i = random() % 2; i < raws.size(); ++i) {
      const uint32_t scale = i == 2 ? HOIST_SCALE_MIRRORED : HOIST_SCALE_NONE;
      columns.push_back({raws[i].data(), 2, scale, plain_bounds(nodes, raws[i].data()), stamps[i].data()});
    }
    at_every_level([&] {
      REQUIRE(ranker.best(nodes, columns, round % 5 == 0 ? nodes : all, 0, {}) == plain_best(nodes, columns));
    });
  }
}

TEST_CASE("scaling without division is exact for every score") {
  // Node 0 has the score under test, and node 1 nothing but a rival's points. Which wins shows the scaled value.
  NodeSet nodes;
  nodes.add(NodeId{0});
  nodes.add(NodeId{1});
  std::array<int32_t, block_size> raw{0, HOIST_NO_SCORE};
  std::array<int32_t, block_size> rival{};
  size_t wrong = 0;
  for (const uint32_t scale : {HOIST_SCALE_TO_MAX, HOIST_SCALE_FROM_MAX, HOIST_SCALE_MIRRORED, HOIST_SCALE_TO_RANGE}) {
    for (const int32_t max : {0, 1, 3, 7, 50, 100, 300, 701, 5750, 5791, 5792, 5793, 16300}) {
      const std::array<ScoreColumn, 2> columns{{{raw.data(), 1, scale, {0, max, true}}, {rival.data()}}};
      for (raw[0] = 0; raw[0] <= max; ++raw[0]) {
        rival[1] = columns[0].scaled(NodeId{0});
        wrong += best_node(nodes, columns) == NodeId{0} ? 0 : 1;
        ++rival[1];
        wrong += best_node(nodes, columns) == NodeId{1} ? 0 : 1;
      }
    }
  }
  CHECK(wrong == 0);
}
