#include <functional>
#include <hoist/batch_victim_search.hpp>
#include <thread>

#include "catch.hpp"
#include "placement/batch_rig.hpp"
#include "queues/queue_rig.hpp"
#include "rig/local_plugin.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

struct ScriptedPlacement {
  static inline std::function<void(Planner)> script;

  static void plan(Planner planner) { script(planner); }
};

loader::Profile planning(std::function<void(Planner)> script) {
  ScriptedPlacement::script = std::move(script);
  return with<ScriptedPlacement>("ScriptedPlacement", profile("batch"));
}

/// Plans only on the nodes from this index on.
void place_from(Planner planner, uint32_t first) {
  for (uint32_t request = 0; request < planner.size(); ++request) {
    const Nodes nodes = planner.candidates(request);
    nodes.keep_if([=](NodeId node) { return index(node) >= first; });
    if (const NodeId node = planner.best(request, nodes); node != no_node) planner.place(request, node);
  }
}

/// A third party's preemption, on the SDK's search: it evicts only pods whose names start with "spot".
struct SpotPreemption {
  struct Policy final : VictimPolicy {
    bool may_evict(PodState pod) override { return pod.name().text().starts_with("spot"); }
  };

  explicit SpotPreemption(Setup& setup) : cluster(setup.cluster()) {}

  void post_filter(PodState pod, Pod /*shape*/, Trial trial, Proposal& proposal) const {
    Policy policy;
    VictimSearch search(cluster, trial, policy, pod);
    trial.candidates().for_each([&](NodeId node) {
      if (proposal.steps.empty() && search.on_node(node)) search.propose(node, proposal);
    });
  }
  void post_filter_batch(PodState pod, Pod /*shape*/, Planner planner, Trial trial, Proposal& proposal) const {
    Policy policy;
    BatchVictimSearch search(cluster, planner, trial, policy, pod);
    if (search.run()) search.propose(proposal);
  }

  Cluster cluster;
};

/// As a plugin of ABI 1.0 may be: it knows no jobs, and evicts the first pod of the first node that has one.
struct JobBlind {
  explicit JobBlind(Setup& setup) : cluster(setup.cluster()) {}

  void post_filter(PodState pod, Pod /*shape*/, Trial /*trial*/, Proposal& proposal) const {
    cluster.nodes().for_each([&](NodeId node) {
      if (!proposal.steps.empty() || cluster.pods_on(node).empty()) return;
      const PodId victim = cluster.pods_on(node).front();
      if (!cluster.pod(victim).name().text().starts_with("old")) return;
      proposal.evict(victim, node);
      proposal.place(pod.id(), node);
    });
  }

  Cluster cluster;
};

/// Holds up the worker that has the pod "urgent", so that another worker could overtake it.
struct Slow {
  static Admission pre_filter(PodState pod, Pod /*shape*/) {
    if (pod.name() == "urgent") std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return {};
  }
};

void run_gang(BatchRig& cluster, const std::string& name, int size) {
  cluster.add_gang(name, size, "4");
  REQUIRE(std::ssize(cluster.run().placements) >= size);
}

/// What `hoist serve` does when it compacts its memory or reloads a plugin.
void rebuild(Rig& from, engine::Scheduler& to, int now) {
  model::Snapshot snapshot = from.scheduler().snapshot();
  to.advance_to(now * second);
  to.load(snapshot);
  to.restore(from.scheduler().carryover());
}

}  // namespace

TEST_CASE("an empty plan places nothing and evicts nothing, and its reason reaches the pods") {
  BatchRig cluster(planning([](Planner planner) { planner.refuse("the fabric is down"); }));
  cluster.add_nodes(3);
  cluster.add(pod("old").cpu("4").on("n1"));
  cluster.add_gang("a", GENERATE(2, 3), "4", 9);
  CHECK(cluster.run().placements.empty());
  CHECK(cluster.has("old"));
  CHECK(cluster.fate("a-0").pending_because("cannot start: the fabric is down."));
}

TEST_CASE("the Placement plugin is asked again with victims gone, and has the last word on the nodes") {
  BatchRig cluster(planning([](Planner planner) { place_from(planner, 2); }));
  cluster.add_nodes(4);
  cluster.add({pod("cheap").cpu("1").on("n1"), pod("old-3").cpu("4").on("n3"), pod("old-4").cpu("4").on("n4")});
  cluster.add_gang("a", 2, "4", 9);
  cluster.run();
  CHECK(cluster.nodes_of("a") == Names{"n3", "n4"});
  CHECK(cluster.has("cheap"));
}

TEST_CASE("no worker overtakes a pod of higher priority to evict", "[threads]") {
  BatchRig cluster(Setting{{with<Slow>("Slow", profile("batch"))}, {.workers = 2}});
  cluster.add_nodes(1);
  cluster.add({pod("old").cpu("4").on("n1"), pod("urgent").cpu("4").priority(9)});
  if (GENERATE(false, true)) {
    cluster.add_gang("middling", 2, "2", 5);
  } else {
    cluster.add(pod("middling").cpu("4").priority(5));
  }
  CHECK(cluster.run().placements.size() == 1);
  CHECK(cluster.fate("urgent").victims == Names{"old"});
}

TEST_CASE("a Placement plugin sees the profile's scores") {
  std::vector<int32_t> totals(64);
  BatchRig cluster(planning([&](Planner planner) { planner.scores(0, planner.candidates(0), totals.data()); }));
  cluster.add_nodes(2);
  cluster.add(pod("old").cpu("2").memory("4Gi").on("n1"));
  cluster.add_gang("a", 1, "1");
  cluster.run();
  CHECK(totals[0] > 0);
  CHECK(totals[1] > totals[0]);
}

TEST_CASE("a third party's policy gets whole jobs from the SDK's search") {
  BatchRig cluster(with<SpotPreemption>("SpotPreemption", profile("batch")));
  cluster.add_nodes(5);
  run_gang(cluster, "kept", 2);
  run_gang(cluster, "spot", 3);
  GENERATE(false, true) ? cluster.add_gang("a", 2, "4") : cluster.add_copies("a", 2, pod("").cpu("4"));
  cluster.run();
  CHECK(cluster.nodes_of("a").size() == 2);
  CHECK(cluster.nodes_of("spot").empty());
  CHECK(cluster.nodes_of("kept").size() == 2);
}

TEST_CASE("a PostFilter that knows no jobs can make room for a gang, but cannot break one") {
  BatchRig cluster(with<JobBlind>("JobBlind", profile("batch")));
  cluster.add_nodes(2);
  SECTION("single victims") {
    cluster.add({pod("old-1").cpu("4").on("n1"), pod("old-2").cpu("4").on("n2")});
    cluster.add_gang("a", 2, "4");
    cluster.run();
    CHECK(cluster.nodes_of("a") == Names{"n1", "n2"});
  }
  SECTION("a gang in the way") {
    run_gang(cluster, "old", 2);
    CHECK(cluster.place(pod("a").cpu("4")).pending_because("cannot be evicted without the rest of its job"));
    CHECK(cluster.nodes_of("old").size() == 2);
  }
}

TEST_CASE("a pod that held room keeps out is told for whom the room is held") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(2);
  cluster.add(pod("busy").cpu("4").on("n1"));
  cluster.add_gang("large", 2, "4");
  cluster.advance_to(10);
  cluster.run();
  CHECK(cluster.place(pod("small").cpu("1").created(10)).pending_because("Room on n2 is held for gang default/large."));
  CHECK(cluster.reservations.front().is_hold);
}

TEST_CASE("a pod that held quota keeps out is told for whom the quota is held") {
  BatchRig cluster(batch(tree(capped("a", 4)), Mode::simulated));
  cluster.add_nodes(3);
  cluster.add(job("first", "a", 2).created(0)).run();
  cluster.add(job("large", "a", 4).created(1)).run();
  cluster.advance_to(10);
  CHECK_FALSE(cluster.place(job("overtaker", "a", 1).created(10)).node.empty());
  cluster.advance_to(20);
  cluster.remove_pod("overtaker");
  CHECK(cluster.run().place(job("small", "a", 1).created(20)).pending_because("held for pod default/large"));
}

TEST_CASE("a rebuilt engine keeps a hold, and ends it when the old engine would have") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(2);
  cluster.add(pod("endless").cpu("4").on("n1").started(0));
  cluster.add_gang("large", 2, "4");
  cluster.advance_to(10);
  cluster.run();

  const loader::Profile same = profile("batch");
  engine::Scheduler next(cluster.pool(), {&same, 1}, {.mode = Mode::simulated});
  rebuild(cluster, next, 500);
  struct : engine::Listener {
    void placed(engine::Placement&& /*placement*/) override { FAIL("no node has room"); }
  } nobody;
  const auto holds_at = [&](int now) {
    next.advance_to(now * second);
    next.run(nobody);
    return std::ranges::count_if(next.snapshot().pods, [](const model::PodSpec& each) { return bool(each.nominated); });
  };
  CHECK(holds_at(609) == 2);
  CHECK(holds_at(611) == 0);
}

TEST_CASE("only a pod that a new node would help asks an autoscaler for one") {
  BatchRig cluster(batch(tree(capped("a", 8) + "," + capped("b", 1)), Mode::live));
  cluster.add_nodes(1);
  cluster.add({job("too-large", "a", 5), job("over-quota", "b", 5), pod_group("short", 2), member("short", "alone")});
  cluster.run();
  const auto needs_nodes = [&](const std::string& name) {
    return cluster.scheduler().why_pending(cluster.id(name)).needs_nodes;
  };
  CHECK(needs_nodes("too-large"));
  CHECK_FALSE(needs_nodes("over-quota"));
  CHECK_FALSE(needs_nodes("alone"));
}
