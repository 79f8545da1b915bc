#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

TEST_CASE("headroom is the least that any queue upward has left, of the resources that it names") {
  const auto [resource, amount, refusal] = GENERATE(table<std::string, std::string, std::string>({
      {"x.io/a", "5", ""},
      {"x.io/a", "6", "queue root.p.leaf has too little headroom: x.io/a asked 6, left 5"},
      {"x.io/b", "5", ""},
      {"x.io/b", "6", "queue root.p has too little headroom: x.io/b asked 6, left 5"},
      {"x.io/c", "5", ""},
      {"x.io/c", "6", "queue root.p.leaf has too little headroom: x.io/c asked 6, left 5"},
      {"x.io/d", "99", ""},
  }));
  Rig cluster(
      batch(tree("{name: p, resources: {max: {x.io/a: 20, x.io/b: 10}},"
                 " queues: [{name: leaf, resources: {max: {x.io/a: 10, x.io/c: 10}}}]}")));
  Object large = node("n");
  for (const char* name : {"x.io/a", "x.io/b", "x.io/c", "x.io/d"}) large.resource(name, "100");
  cluster.add(
      {large, job("old", "p.leaf", 0).resource("x.io/a", "5").resource("x.io/b", "5").resource("x.io/c", "5").on("n")});
  const Fate fate = cluster.place(job("new", "p.leaf", 0).resource(resource, amount));
  CHECK(fate.message == (refusal.empty() ? "" : "0/1 nodes are available: " + refusal + "."));
}

TEST_CASE("a zero in a max forbids the resource, unless the max is all zeros") {
  Rig cluster(
      batch(tree("{name: some, resources: {max: {vcore: 10, x.io/gpu: 0}}},"
                 "{name: all, resources: {max: {x.io/gpu: 0}}}")));
  cluster.add(node("n").resource("x.io/gpu", "4"));
  CHECK(cluster.place(job("p", "some", 1).resource("x.io/gpu", "1")).pending_because("x.io/gpu asked 1, left 0"));
  CHECK(cluster.place(job("q", "all", 1).resource("x.io/gpu", "1")).node == "n");
}

TEST_CASE("a queue over its max has nothing left, and still takes a pod that asks for none of that") {
  Rig cluster(batch(tree(capped("a", 1))));
  cluster.add({node("n"), job("old", "a", 3).on("n")});
  CHECK(cluster.place(job("p", "a", 1)).pending_because("cpu asked 1, left 0"));
  CHECK(cluster.place(job("q", "a", 0).memory("1Gi")).node == "n");
}

TEST_CASE("a request beyond headroom is judged once, and no node of 2,000 is looked at") {
  Rig cluster(batch(tree(capped("a", 2))));
  std::vector<Object> nodes;
  nodes.reserve(2000);
  for (int i = 0; i < 2000; ++i) nodes.push_back(node("n" + std::to_string(i)));
  CHECK(cluster.add(nodes).place(job("p", "a", 4)).pending_because("cpu asked 4, left 2"));
  CHECK(cluster.stats("Headroom").pre_filter_calls == 1);
  for (const engine::PluginStats& plugin : cluster.scheduler().stats().plugins) CHECK(plugin.nodes_filtered == 0);
}

TEST_CASE("a smaller request goes on behind a refused one, which is not tried again") {
  Rig cluster(batch(tree(capped("a", 2, "maxapplications: 5"))));
  cluster.add({node("n"), job("four", "a", 4), job("one", "a", 1)});
  CHECK(order_of(cluster) == Names{"one"});
  CHECK(cluster.scheduler().stats().attempts == 2);
}

TEST_CASE("a request's own reservation is not held against it") {
  Rig cluster(batch(tree(capped("a", 6)), Mode::simulated));
  cluster.add({node("n"), job("p", "a", 4).set("status.nominatedNodeName", "n")});
  CHECK(cpus_used(cluster, "root.a") == 4);
  CHECK(cluster.run().node_of("p") == "n");
  CHECK(cpus_used(cluster, "root.a") == 4);
}

TEST_CASE("a full cluster is for the filters to find, whatever is guaranteed") {
  Rig cluster(batch(tree(promised("a", 1000))));
  CHECK(cluster.add(node("n")).place(job("p", "a", 5)).pending_because("1 Insufficient cpu"));
}

TEST_CASE("a refused request wakes when its own quota frees something, and not for others") {
  Rig cluster(batch(tree(capped("p", 2, "queues: [{name: a}, {name: b}]") + ", {name: other}"), Mode::simulated));
  cluster.add({node("n"), job("sibling", "p.b", 2).on("n"), job("stranger", "other", 1).on("n")});
  REQUIRE(cluster.place(job("waiter", "p.a", 1)).pending_because("queue root.p has"));
  cluster.remove_pod("stranger");
  CHECK_FALSE(cluster.step());
  cluster.remove_pod("sibling");
  CHECK(cluster.run().node_of("waiter") == "n");
}

TEST_CASE("a user's limit counts the new request") {
  const int used = GENERATE(6, 7);
  Rig cluster(batch(tree("{name: a, limits: [{users: [ann], maxresources: {vcore: 8}}]}")));
  cluster.add({node("n").cpu("64"), by_user(job("old", "a", used), "ann").on("n")});
  const Fate fate = cluster.place(by_user(job("new", "a", 2), "ann"));
  CHECK(fate.pending_because("user ann in queue root.a has too little headroom: cpu asked 2, left 1") == (used == 7));
  CHECK(fate.node.empty() == (used == 7));
  CHECK(cluster.place(by_user(job("other", "a", 20), "bob")).node == "n");
}

TEST_CASE("a wildcard limits each other user alone, and a group's members share a limit") {
  Rig cluster(
      batch(tree("{name: p, queues: [{name: a}, {name: b}], limits: [{users: [ann], maxresources: {vcore: 9}},"
                 " {users: ['*'], maxresources: {vcore: 2}}, {groups: [lab], maxresources: {vcore: 3}}]}")));
  cluster.add(node("n").cpu("64"));
  CHECK(cluster.place(by_user(job("ann", "p.a", 9), "ann")).node == "n");
  CHECK(cluster.place(by_user(job("bob-1", "p.a", 2), "bob", R"("lab")")).node == "n");
  CHECK(cluster.place(by_user(job("bob-2", "p.b", 1), "bob")).pending_because("user bob in queue root.p"));
  CHECK(cluster.place(by_user(job("cy-1", "p.b", 2), "cy", R"("x", "lab")"))
            .pending_because("group lab in queue root.p"));
  CHECK(cluster.place(by_user(job("cy-2", "p.b", 2), "cy")).node == "n");
}

TEST_CASE("maxapplications holds at every level, and the next application starts whole when one ends") {
  Rig cluster(batch(tree("{name: p, maxapplications: 2, queues: [{name: a, maxapplications: 1}, {name: b}]}"),
                    Mode::simulated));
  cluster.add({node("n").cpu("64"), job("x-1", "p.a", 1, "x").on("n"), job("y-1", "p.b", 1, "y").on("n")});
  CHECK(cluster.place(job("x-2", "p.a", 1, "x")).node == "n");
  CHECK(cluster.place(job("w-1", "p.a", 1, "w"))
            .pending_because("queue root.p.a has too little headroom: it is at its maxapplications of 1"));
  cluster.add(job("z-1", "p.b", 1, "z"));
  CHECK(cluster.place(job("z-2", "p.b", 1, "z"))
            .pending_because("queue root.p has too little headroom: it is at its maxapplications of 2"));
  cluster.remove_pod("y-1");
  CHECK(order_of(cluster) == Names{"x-2", "z-1", "z-2"});
}

TEST_CASE("a pod that a limit on applications holds back goes on once its application runs") {
  Rig cluster(batch(tree("{name: a, limits: [{users: ['*'], maxapplications: 1}]}"), Mode::simulated));
  cluster.add({node("n"), job("x-1", "a", 1, "x").on("n")});
  CHECK(cluster.place(job("y-1", "a", 1, "y")).pending_because("user nobody in queue root.a"));
  CHECK(cluster.add(job("y-2", "a", 1, "y").on("n")).run().node_of("y-1") == "n");
}
