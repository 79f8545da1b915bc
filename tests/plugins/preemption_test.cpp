#include "catch.hpp"
#include "rig/rig.hpp"

using namespace hoist::rig;

namespace {

Object urgent(const std::string& cpu) { return pod("urgent").priority(100).cpu(cpu); }

Object budget_for(const std::string& app, int allowed) {
  return object("policy/v1", "PodDisruptionBudget", app)
      .set("spec", "{maxUnavailable: 1, selector: {matchLabels: {app: " + app + "}}}")
      .set("status", "{observedGeneration: 1, disruptionsAllowed: " + std::to_string(allowed) + "}");
}

const Setting on_a_live_cluster{.options = {.mode = hoist::engine::Mode::live}};

}  // namespace

TEST_CASE("a pod evicts one that it is anti-affine to, though the node has room") {
  Rig cluster;
  cluster.add({node("a"), pod("noisy").label("app", "noisy").on("a"), pod("quiet").on("a")});
  const Fate fate = cluster.place(urgent("1").anti_affine("noisy", host_key));
  CHECK(fate.node == "a");
  CHECK(fate.victims == Names{"noisy"});
}

TEST_CASE("of nodes that are otherwise equal, the one with the fewest victims is chosen") {
  // Victims of the lowest priority there is add nothing to the sum of priorities.
  Rig cluster;
  cluster.add({node("two"), node("one"), pod("x").cpu("2").on("two").started(50),
               pod("y").cpu("2").on("two").priority(INT32_MIN), pod("z").cpu("4").on("one").started(10)});
  CHECK(cluster.place(urgent("4")).node == "one");
}

TEST_CASE("evictions cannot help a request above a node's allocatable") {
  Rig cluster;
  cluster.add({node("small").cpu("2"), node("busy"), pod("x").cpu("1").on("small"),
               pod("y").cpu("4").on("busy").priority(100)});
  CHECK(cluster.place(urgent("3")).message ==
        "0/2 nodes are available: 2 Insufficient cpu. preemption: 0/2 nodes are available: "
        "1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling.");
}

TEST_CASE("victims use up their disruption budget") {
  Rig cluster;
  cluster.add({node("a"), node("b"), node("c"), budget_for("db", 1), pod("db-0").label("app", "db").cpu("4").on("a"),
               pod("db-1").label("app", "db").cpu("4").on("b"), pod("other").priority(50).cpu("4").on("c")});
  CHECK(cluster.place(urgent("4")).victims == Names{"db-0"});
  CHECK(cluster.place(pod("next").priority(100).cpu("4")).victims == Names{"other"});
}

TEST_CASE("a pod placed in this run is the first victim among equals") {
  Rig cluster;
  cluster.add({node("a"), pod("old").cpu("2").on("a").started(10)});
  CHECK(cluster.place(pod("new").cpu("2")).node == "a");
  CHECK(cluster.place(urgent("2")).victims == Names{"new"});
}

TEST_CASE("a nominated pod holds its room against equals, and takes it whatever the scores") {
  Rig cluster;
  cluster.add({node("roomy").cpu("64"), node("a"), pod("first").cpu("2").created(1),
               pod("nominee").cpu("3").created(2).set("status.nominatedNodeName", "a"),
               pod("higher").cpu("2").priority(1)});
  CHECK(cluster.feasible("first") == Names{"roomy"});
  CHECK(cluster.feasible("higher") == Names{"roomy", "a"});
  CHECK(cluster.run().node_of("nominee") == "a");
}

TEST_CASE("a pod cannot rely on one that is only nominated") {
  Rig cluster;
  cluster.add({node("a"), pod("nominee").label("app", "web").set("status.nominatedNodeName", "a"),
               pod("friend").affine("web", host_key)});
  CHECK(cluster.feasible("friend").empty());
}

TEST_CASE("a nominee's anti-affinity holds against a pod that has no rules") {
  Rig cluster;
  cluster.add({node("a"), node("b"), pod("nominee").anti_affine("web", host_key).set("status.nominatedNodeName", "a"),
               pod("p").label("app", "web").priority(-1)});
  CHECK(cluster.feasible("p") == Names{"b"});
  cluster.add(pod("q").label("app", "web").created(1)).step();
  CHECK(cluster.node_of("q") == "b");
}

TEST_CASE("live, a preemptor waits for its victims, and nobody takes their room") {
  Rig cluster(on_a_live_cluster);
  cluster.add({node("a"), pod("x").cpu("2").on("a"), pod("y").cpu("2").on("a")});
  const Fate fate = cluster.place(urgent("4"));
  CHECK(fate.pending_because("not eligible due to a terminating pod on the nominated node"));
  CHECK(cluster.reserved_for("urgent") == "a");

  cluster.remove_pod("x");
  CHECK(cluster.place(pod("small").cpu("1")).node.empty());
  cluster.remove_pod("y");
  CHECK(cluster.run().node_of("urgent") == "a");
  CHECK(cluster.fate("urgent").victims == Names{"x", "y"});
}

TEST_CASE("a nomination ends when its node can no longer serve") {
  Rig cluster(on_a_live_cluster);
  cluster.add({node("a"), pod("x").cpu("4").on("a")}).place(urgent("4"));
  cluster.remove_pod("x");
  CHECK(cluster.place(pod("highest").priority(200).cpu("2")).node == "a");
  CHECK(cluster.reserved_for("urgent").empty());
  CHECK(cluster.place(pod("small").cpu("1")).node == "a");
}
