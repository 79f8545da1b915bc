#include <deque>

#include "catch.hpp"
#include "model/cluster.hpp"
#include "random_cluster.hpp"
#include "rig/local_plugin.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// Wrecks the cluster in trials, reads the caches meanwhile, and proposes nothing.
struct Vandal {
  static inline size_t removals = 0;

  explicit Vandal(Setup& setup) : cluster(setup.cluster()) {}

  void post_filter(PodState pod, Pod /*shape*/, Trial trial, Proposal& /*proposal*/) const {
    NodeId last = no_node;
    cluster.nodes().for_each([&](NodeId node) {
      if (index(node) % 3 != 0 || cluster.pods_on(node).empty()) return;
      const PodId moved = cluster.pods_on(node).front();
      trial.remove(moved);
      if (last != no_node) trial.add(moved, last);
      last = node;
      ++removals;
    });
    if (last != no_node) trial.add(pod.id(), last);
    trial.candidates();
  }

  Cluster cluster;
};

loader::Profile vandalised() {
  loader::Profile made = with<Vandal>("Vandal");
  std::rotate(made.plugins.begin(), made.plugins.end() - 1, made.plugins.end());
  return made;
}

/// Every decision so far, and every pending pod's message.
Names history_of(Rig& cluster) {
  Names lines;
  for (const auto& placement : cluster.placements) {
    std::string& text = lines.emplace_back(placement.pod.text());
    text.append(" on ").append(placement.node.text());
    for (const auto& victim : placement.victims) text.append(" less ").append(victim.text());
  }
  for (const PodId pod : cluster.scheduler().pending()) lines.push_back(cluster.scheduler().why_pending(pod).message);
  return lines;
}

/// The same random change to each rig.
void churn(RandomCluster& random, std::deque<Rig>& rigs, size_t node_count) {
  std::vector<Object> added;
  for (size_t i = 0; i < node_count / 3 + 2; ++i) added.push_back(random.make_pod());
  added.push_back(random.make_node(random.below(node_count)));
  const std::string lost_node = "n" + std::to_string(random.below(node_count));
  Names finished;
  for (size_t i = 0; i < node_count / 10 + 1; ++i) finished.push_back(random.any_pod());
  const Object service =
      object("v1", "Service", "s").set("spec.selector", random.below(2) == 0 ? "{app: plain}" : "{}");
  added.push_back(service);

  for (Rig& rig : rigs) {
    // Its pods go first, as they would, or the node's return could bring back a conflict.
    const model::Cluster& state = rig.scheduler().cluster();
    const NodeId lost = state.find_node(rig.pool().string(lost_node));
    while (lost != no_node && !state.pods_on(lost).empty()) {
      rig.remove_pod(Rig::name_of(rig.scheduler().name(state.pods_on(lost).back())));
    }
    rig.remove_node(lost_node);
    for (const std::string& pod : finished) {
      if (rig.has(pod)) rig.remove_pod(pod);
    }
    rig.add(added).run();
  }
}

}  // namespace

TEST_CASE("under churn, caches and undone trials change no decision, and no rule is broken") {
  const auto [seed, node_count] = GENERATE(table<unsigned, size_t>({{1, 6}, {2, 12}, {3, 30}, {4, 70}, {5, 140}}));
  CAPTURE(seed);
  RandomCluster random(seed);
  std::deque<Rig> rigs;
  rigs.emplace_back(Setting{.options = {.cache = false}});
  rigs.emplace_back();
  rigs.emplace_back(Setting{.options = {.cache_bytes = 4000}});
  rigs.emplace_back(Setting{{vandalised()}});
  std::vector<Object> nodes;
  for (size_t i = 0; i < node_count; ++i) nodes.push_back(random.make_node(i));
  for (Rig& rig : rigs) rig.add(nodes);
  Vandal::removals = 0;

  for (int round = 0; round < 12; ++round) {
    churn(random, rigs, node_count);
    const Names expected = history_of(rigs.front());
    for (size_t number = 1; number < rigs.size(); ++number) {
      CAPTURE(round, number);
      const Names lines = history_of(rigs[number]);
      const auto [want, got] = std::mismatch(expected.begin(), expected.end(), lines.begin(), lines.end());
      REQUIRE((got == lines.end() ? "" : *got) == (want == expected.end() ? "" : *want));
    }
    random.check(rigs.front());
    // Nobody slept through the change that made room for them.
    for (const PodId pod : rigs[1].scheduler().pending()) REQUIRE(rigs[1].scheduler().explain(pod).feasible.empty());
  }
  const auto evicted = [](const engine::Placement& placement) { return !placement.victims.empty(); };
  CHECK(std::any_of(rigs[0].placements.begin(), rigs[0].placements.end(), evicted));
  CHECK(Vandal::removals > 0);
  CHECK(rigs[1].stats("TaintToleration").nodes_scored < rigs[0].stats("TaintToleration").nodes_scored);
}

TEST_CASE("several workers break no rule, and lose no pod", "[threads]") {
  const unsigned workers = GENERATE(2, 8);
  RandomCluster random(workers);
  std::deque<Rig> rigs;
  Rig& cluster = rigs.emplace_back(Setting{.options = {.workers = workers}});
  for (size_t i = 0; i < 70; ++i) cluster.add(random.make_node(i));
  for (int round = 0; round < 12; ++round) {
    churn(random, rigs, 70);
    random.check(cluster);
    const auto pending = cluster.scheduler().pending();
    const auto pods = cluster.scheduler().snapshot().pods;
    REQUIRE(std::count_if(pods.begin(), pods.end(), [](const auto& pod) { return !pod.node; }) == std::ssize(pending));
    for (const PodId pod : pending) REQUIRE(cluster.scheduler().explain(pod).feasible.empty());
  }
  std::set<std::string> placed;
  for (const auto& placement : cluster.placements) REQUIRE(placed.insert(placement.pod.text()).second);
  CHECK(placed.size() > 100);
}
