#include "queue_rig.hpp"
#include "rig/scripted.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// It only carries the proposals.
Object asker() { return job("asker", "free", 0).priority(1).set("spec.preemptionPolicy", "Never"); }

Setting with_free_queue(const std::string& queues) { return batch(tree("{name: free}, " + queues), Mode::simulated); }

}  // namespace

TEST_CASE("of two proposals for the same room, the second is refused") {
  const bool node_binds = GENERATE(true, false);
  ScriptedRig cluster(with_free_queue(capped("a", node_binds ? 99 : 4)));
  cluster.add({node("n").cpu(node_binds ? "4" : "99"), asker(), job("first", "a", 3), job("second", "a", 3)});
  CHECK(cluster.propose([&](Proposal& proposal) { proposal.place(cluster.id("first"), NodeId{0}); }));
  CHECK_FALSE(cluster.propose([&](Proposal& proposal) { proposal.place(cluster.id("second"), NodeId{0}); }));
  CHECK(cpus_used(cluster, "root.a") == 3);
}

TEST_CASE("the placements of one proposal are held against each ancestor and the user together") {
  const std::string children = "queues: [{name: a}, {name: b}]";
  const auto [parent, accepted] = GENERATE_COPY(table<std::string, bool>({
      {capped("p", 4, children), true},
      {capped("p", 3, children), false},
      {"{name: p, maxapplications: 1, " + children + "}", false},
      {"{name: p, limits: [{users: [nobody], maxresources: {vcore: 3}}], " + children + "}", false},
  }));
  ScriptedRig cluster(with_free_queue(parent));
  cluster.add({node("n"), asker(), job("x", "p.a", 2), job("y", "p.b", 2)});
  CHECK(accepted == cluster.propose([&](Proposal& proposal) {
    proposal.place(cluster.id("x"), NodeId{0});
    proposal.place(cluster.id("y"), NodeId{0});
  }));
  CHECK(cpus_used(cluster, "root") == (accepted ? 4 : 0));
}

TEST_CASE("a queue at its max takes a placement only with the release of its reservation") {
  const bool releases = GENERATE(true, false);
  ScriptedRig cluster(with_free_queue(capped("a", 10)));
  cluster.add({node("n1").cpu("8"), node("n2"), asker(), job("old", "a", 6).on("n1"), job("new", "a", 4),
               job("holder", "a", 4).set("status.nominatedNodeName", "n1")});
  Scripted::script = [&](Proposal& proposal) {
    if (releases) proposal.unreserve(cluster.id("holder"), NodeId{0});
    proposal.place(cluster.id("new"), NodeId{1});
  };
  cluster.step();
  CHECK(cluster.node_of("new") == (releases ? "n2" : ""));
  CHECK(cluster.reserved_for("holder") == (releases ? "" : "n1"));
  CHECK(cpus_used(cluster, "root.a") == 10);
}

TEST_CASE("a release is credited only along its owner's path") {
  const std::string owner = GENERATE("a", "free");
  ScriptedRig cluster(with_free_queue(capped("a", 2)));
  cluster.add(
      {node("n").cpu("8"), asker(), job("a", "a", 2).on("n"), job("free", "free", 2).on("n"), job("new", "a", 2)});
  CHECK((owner == "a") == cluster.propose([&](Proposal& proposal) {
    proposal.evict(cluster.id(owner), NodeId{0});
    proposal.place(cluster.id("new"), NodeId{0});
  }));
  CHECK(cpus_used(cluster, "root") == 4);
  CHECK(cluster.has("free"));
}

TEST_CASE("a proposal is refused if one of its victims finished first") {
  ScriptedRig cluster(with_free_queue("{name: a}, {name: b}"));
  cluster.add({node("n").cpu("7"), asker(), job("new", "b", 4), job("x", "a", 2).on("n"), job("y", "a", 2).on("n"),
               job("z", "a", 2).on("n")});
  const PodId finished = cluster.id("z");
  cluster.remove_pod("z");
  CHECK_FALSE(cluster.propose([&](Proposal& proposal) {
    proposal.evict(cluster.id("y"), NodeId{0});
    proposal.evict(finished, NodeId{0});
    proposal.place(cluster.id("new"), NodeId{0});
  }));
  CHECK(cpus_used(cluster, "root.a") == 4);
}

TEST_CASE("a queue counts on an unconditional release, and a node does not") {
  const bool same_node = GENERATE(true, false);
  ScriptedRig cluster(with_free_queue(capped("a", 5)));
  cluster.add({node("n").cpu("6"), node("m"), asker(), job("two", "a", 2).on("n"),
               job("three", "a", 3).on(same_node ? "n" : "m"), job("new", "a", 4)});
  CHECK(same_node != cluster.propose([&](Proposal& proposal) {
    proposal.evict(cluster.id("two"), NodeId{0});
    proposal.evict(cluster.id("three"), NodeId{same_node ? 0U : 1U}, HOIST_RELEASE_UNCONDITIONAL);
    proposal.place(cluster.id("new"), NodeId{0});
  }));
  CHECK(cpus_used(cluster, "root.a") == (same_node ? 2 : 4));
}
