#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// One node of 10, on which queue a runs two pods of 5. Queue b has asked for 5 for 31 seconds.
struct Contest {
  void set_up(Rig& cluster) const {
    cluster.advance_to(now);
    cluster.add({node("n").cpu("10"), older, newer, ask});
  }
  Setting setting() const { return batch(tree(a + "," + b, partition), mode); }
  Names victims() const {
    Rig cluster(setting());
    set_up(cluster);
    return cluster.run().fate("ask").victims;
  }

  std::string a = promised("a", 5);
  std::string b = promised("b", 5);
  std::string partition;
  Object older = job("older", "a", 5).created(1).on("n");
  Object newer = job("newer", "a", 5).created(2).on("n");
  Object ask = job("ask", "b", 5).created(100);
  int now = 131;
  Mode mode = Mode::simulated;
};

const Names nobody;

}  // namespace

TEST_CASE_METHOD(Contest, "a queue below its guarantee evicts the newest pod of one above") {
  Rig cluster(setting());
  set_up(cluster);
  CHECK(cluster.run().fate("ask").victims == Names{"newer"});
  CHECK(cluster.node_of("ask") == "n");
  CHECK(cluster.scheduler().stats().proposals_accepted == 1);
  CHECK(cluster.stats("Headroom").pre_filter_calls == 1);
}

TEST_CASE_METHOD(Contest, "on a live cluster the node is reserved while the victim terminates") {
  mode = Mode::live;
  Rig cluster(setting());
  set_up(cluster);
  cluster.place(job("replacement", "a", 5));
  CHECK(cluster.fate("ask").pending_because("waits for its victims to leave"));
  CHECK(cluster.reserved_for("ask") == "n");
  cluster.remove_pod("newer");
  CHECK(order_of(cluster) == Names{"ask"});
  CHECK(cluster.fate("ask").victims == Names{"newer"});
}

TEST_CASE_METHOD(Contest, "a request waits out the delay, and then wakes by itself") {
  const auto [properties, delay] = GENERATE(table<std::string, int>({{"", 30}, {"preemption.delay: 1m30s", 90}}));
  b = promised("b", 5, "properties: {" + properties + "}");
  now = 100 + delay - 1;
  Rig cluster(setting());
  set_up(cluster);
  CHECK(cluster.run().fate("ask").pending_because("after a delay"));
  CHECK(cluster.scheduler().next_deadline() == (100 + delay) * second);
  cluster.advance_to(100 + delay);
  CHECK(cluster.run().fate("ask").victims == Names{"newer"});
}

TEST_CASE_METHOD(Contest, "where no time passes, the delay is over") {
  mode = Mode::instant;
  now = 100;
  CHECK(victims() == Names{"newer"});
}

TEST_CASE_METHOD(Contest, "what stops an eviction") {
  SECTION("no guarantee on the asker's path") { b = "{name: b}"; }
  SECTION("nor does priority make up for that") {
    b = "{name: b}";
    ask.priority(100);
  }
  SECTION("an ask beyond the guarantee") { b = promised("b", 4); }
  SECTION("victims that outrank it") {
    older.priority(1);
    newer.priority(1);
  }
  SECTION("or do so after offsets") { a = promised("a", 5, "properties: {priority.offset: 1}"); }
  SECTION("a fence round the asker") { b = promised("b", 5, "properties: {preemption.policy: fence}"); }
  SECTION("victims in a disabled queue") { a = promised("a", 5, "properties: {preemption.policy: disabled}"); }
  SECTION("victims within their guarantee") { a = promised("a", 10); }
  SECTION("victims that would end below it") { a = promised("a", 6); }
  SECTION("victims that every term pins to their node") {
    const std::string term = "{matchFields: [{key: metadata.name, operator: In, values: [n]}]}";
    for (Object* victim : {&older, &newer}) {
      victim->set("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
                  "[" + term + ", " + term + "]");
    }
  }
  SECTION("an ask that may not preempt") { ask.set("spec.preemptionPolicy", "Never"); }
  SECTION("a partition without preemption") { partition = "preemption: {enabled: false}"; }
  SECTION("a node that would not take it anyway") { ask.set("spec.nodeSelector", "{disk: ssd}"); }
  CHECK(victims() == nobody);
}

TEST_CASE_METHOD(Contest, "what does not") {
  SECTION("a fence round the victims") { a = promised("a", 5, "properties: {preemption.policy: fence}"); }
  SECTION("victims without a guarantee") { a = "{name: a}"; }
  SECTION("a pod of lower priority, which stays because it is older") { older.priority(-1); }
  SECTION("a guarantee that the asker inherits") {
    b = promised("b", 5, "queues: [{name: leaf}]");
    ask = job("ask", "b.leaf", 5).created(100);
  }
  SECTION("a guarantee of memory that the victims' queue never used") {
    a = "{name: a, resources: {guaranteed: {vcore: 5, memory: 4Gi}}}";
    newer.memory("1Gi");
  }
  SECTION("anti-affinity to the victim") {
    newer.label("app", "foe");
    ask.anti_affine("foe", host_key);
  }
  CHECK(victims() == Names{"newer"});
}

TEST_CASE_METHOD(Contest, "what turns it on the older pod") {
  SECTION("anti-affinity") {
    older.label("app", "foe");
    ask.anti_affine("foe", host_key);
  }
  SECTION("the newer one outranks the ask") { newer.priority(1); }
  SECTION("it belongs to its node") { newer.set("metadata.ownerReferences", "[{kind: DaemonSet, name: d}]"); }
  SECTION("it opts out") { newer.annotation("yunikorn.apache.org/allow-preemption", "false"); }
  CHECK(victims() == Names{"older"});
}

TEST_CASE_METHOD(Contest, "a class that opts out only makes its pods the last resort") {
  const bool both = GENERATE(false, true);
  newer.set("spec.priorityClassName", "dear");
  if (both) older.set("spec.priorityClassName", "dear");
  Rig cluster(setting());
  cluster.add(object("scheduling.k8s.io/v1", "PriorityClass", "dear")
                  .set("value", "0")
                  .annotation("yunikorn.apache.org/allow-preemption", "false"));
  set_up(cluster);
  CHECK(cluster.run().fate("ask").victims == Names{both ? "newer" : "older"});
}

TEST_CASE_METHOD(Contest, "a disruption budget is spared if it can be") {
  newer.label("app", "dear");
  Rig cluster(setting());
  cluster.add(object("policy/v1", "PodDisruptionBudget", "b")
                  .set("spec", "{minAvailable: 1, selector: {matchLabels: {app: dear}}}")
                  .set("status", "{disruptionsAllowed: 0}"));
  set_up(cluster);
  CHECK(cluster.run().fate("ask").victims == Names{"older"});
}

TEST_CASE("no victim is taken that would leave its queue below its guarantee") {
  Rig cluster(batch(tree(promised("a", 5) + "," + promised("b", 7))));
  cluster.add({node("n").cpu("12"), job("only", "a", 7).on("n")});
  CHECK(cluster.place(job("ask", "b", 6)).pending_because("would not make room"));
  CHECK(cluster.has("only"));
}

TEST_CASE("as few victims die as will do, and none if all would not do") {
  const int asked = GENERATE(4, 8);
  Rig cluster(batch(tree("{name: a}, " + promised("b", 8))));
  cluster.add({node("n").cpu("8"), job("fixed", "a", 1).priority(1).on("n")});
  for (int i = 1; i <= 3; ++i) cluster.add(job("v" + std::to_string(i), "a", 2).created(i).on("n"));
  CHECK(cluster.place(job("ask", "b", asked)).victims == (asked == 4 ? Names{"v2", "v3"} : nobody));
  CHECK(cpus_used(cluster, "root") == 7);
}

TEST_CASE("the node that needs the fewest victims wins, and an application's first pod goes last") {
  Rig cluster(batch(tree("{name: a}, " + promised("b", 4))));
  cluster.add({node("two"), node("driver"), node("one"), job("x-0", "a", 2, "x").created(5).on("two"),
               job("x-1", "a", 2, "x").created(6).on("two"), job("y-0", "a", 4, "y").created(9).on("driver"),
               job("x-2", "a", 4, "x").created(7).on("one")});
  CHECK(cluster.place(job("ask", "b", 4)).victims == Names{"x-2"});
}

TEST_CASE("an ancestor's max is relieved from within it, on any node, and only for a request under its guarantee") {
  const Mode mode = GENERATE(Mode::instant, Mode::live);
  Rig cluster(batch(
      tree(capped("p", 4, "queues: [{name: a}, {name: c}, " + promised("b", 2) + "]") + ", {name: outside}"), mode));
  cluster.advance_to(100);
  cluster.add({node("full").cpu("6"), node("empty").label("disk", "ssd"), job("a-0", "p.a", 2).created(1).on("full"),
               job("a-1", "p.a", 2).created(2).on("full"), job("stranger", "outside", 2).created(3).on("full")});
  CHECK(cluster.place(job("unentitled", "p.c", 2).priority(9)).pending_because("queue root.p has too little headroom"));
  CHECK(cluster.stats("NodeResourcesFit").nodes_filtered == 0);

  CHECK(cluster.place(job("ask", "p.b", 2).created(4).set("spec.nodeSelector", "{disk: ssd}")).victims == Names{"a-1"});
  if (mode == Mode::live) cluster.remove_pod("a-1");
  CHECK(order_of(cluster) == Names{"ask"});
  CHECK(cluster.fate("ask").victims == Names{"a-1"});
}

TEST_CASE("a leaf's own max evicts only lower priorities of that leaf, and a user's limit nobody") {
  const std::string limit =
      GENERATE("resources: {max: {vcore: 4}, guaranteed: {vcore: 4}}",
               "resources: {guaranteed: {vcore: 8}}, limits: [{users: ['*'], maxresources: {vcore: 4}}]");
  Rig cluster(batch(tree("{name: a}, {name: b, " + limit + "}")));
  cluster.add({node("n").cpu("8"), job("other", "a", 4).on("n"), job("own", "b", 4).on("n")});
  CHECK(cluster.place(job("equal", "b", 4)).pending_because("too little headroom"));
  const bool limits_users = limit.find("users") != std::string::npos;
  CHECK(cluster.place(job("urgent", "b", 2).priority(9)).victims == (limits_users ? Names{} : Names{"own"}));
}

TEST_CASE("within a leaf, priority evicts as in the default profile") {
  Rig cluster(batch(tree("{name: a}, {name: b}")));
  cluster.add({node("n"), job("own", "a", 2).priority(1).on("n"), job("other", "b", 2).on("n")});
  CHECK(cluster.place(job("ask", "a", 2).priority(9)).victims == Names{"own"});
}

TEST_CASE("what priority found for one queue, or under an earlier tree, is not taken for another") {
  Rig cluster({{profile("batch")}});
  cluster.add({config_map("ops", tree("{name: a}, {name: b}, {name: c}")), node("n"), node("m"),
               job("of-a", "a", 4).on("n"), job("of-b", "b", 4).on("m")});
  CHECK(cluster.place(job("for-c", "c", 4).priority(9)).node.empty());
  CHECK(cluster.place(job("for-b", "b", 4).priority(9)).victims == Names{"of-b"});
  CHECK(cluster.add(config_map("ops", tree("{name: default}"))).run().fate("for-c").victims == Names{"of-a"});
}

TEST_CASE("a request that found no victim tries again when a queue grows past its guarantee") {
  Rig cluster(batch(tree(promised("a", 4) + "," + promised("b", 4))));
  cluster.add({node("large"), node("small").cpu("2"), node("tiny").cpu("2"), job("wide", "a", 4).on("large"),
               job("ask", "b", 4), job("a-1", "a", 2), job("a-2", "a", 2)});
  CHECK(cluster.run().fate("ask").victims == Names{"wide"});
}

TEST_CASE("after a failed search, a request does not search again for 15 seconds") {
  Rig cluster(batch(tree("{name: a}, " + promised("b", 4)), Mode::simulated));
  cluster.advance_to(100);
  cluster.add({node("n"), job("fixed", "a", 2).priority(1).on("n"), job("loose", "a", 2).on("n")});
  REQUIRE(cluster.place(job("ask", "b", 4).created(1)).node.empty());
  cluster.remove_pod("fixed");
  cluster.advance_to(114);
  CHECK(cluster.run().has("loose"));
  cluster.advance_to(115);
  CHECK(cluster.run().fate("ask").victims == Names{"loose"});
}

TEST_CASE("room that a queue holds beyond its guarantee does not stop another from reclaiming") {
  Rig cluster(batch(tree(promised("a", 5) + "," + promised("b", 5)), Mode::simulated));
  cluster.advance_to(100);
  cluster.add({node("n").cpu("11"), job("older", "a", 5).created(1).on("n"), job("newer", "a", 5).created(2).on("n")});
  cluster.place(job("more", "a", 5));
  REQUIRE(cluster.reserved_for("more") == "n");
  CHECK(cluster.place(job("ask", "b", 5).created(3)).victims == Names{"newer"});
}

TEST_CASE("two requests that hold room do not keep each other from their queue's guarantee") {
  Setting setting = batch(tree("{name: a}, " + promised("b", 5)), Mode::simulated);
  setting.profiles = {with_args(profile("batch"), "Reservations", R"({"maxNodesPercentage": 100})")};
  Rig cluster(setting);
  cluster.add({node("n"), node("m"), job("on-n", "a", 3).on("n"), job("on-m", "a", 3).on("m"),
               job("x", "b", 3).created(1), job("y", "b", 3).created(1)});
  REQUIRE(cluster.run().reservations.size() == 2);
  cluster.advance_to(31);
  CHECK(order_of(cluster) == Names{"x"});
}
