#include <random>

#include "batch_rig.hpp"
#include "catch.hpp"

using namespace hoist;
using namespace hoist::rig;
using engine::Mode;

TEST_CASE("a gang that fits is one proposal") {
  BatchRig cluster(profile(GENERATE("batch", "greedy")));
  cluster.add_nodes(3);
  cluster.add_gang("g", 3, "3");
  cluster.run();
  CHECK(cluster.nodes_of("g") == Names{"n1", "n2", "n3"});
  CHECK(cluster.scheduler().stats().proposals_accepted == 1);
}

TEST_CASE("a gang that does not fit holds nothing, and says how far it came") {
  BatchRig cluster(GENERATE(Mode::instant, Mode::simulated));
  cluster.add_nodes(3);
  cluster.add_gang("g", 4, "3");
  cluster.advance_to(100);
  CHECK(cluster.run().placements.empty());
  CHECK(cluster.held_for("g").empty());
  CHECK(cluster.rejection("g-0") == "COULD_NOT_PLACE_ON_NODE");
  CHECK(cluster.message("g-0") ==
        "gang default/g cannot start: 3 of the 4 members that it needs would fit, but not default/g-3: "
        "0/3 nodes are available: 3 Insufficient cpu.");

  cluster.add(node("n4")).run();
  CHECK(cluster.nodes_of("g").size() == 4);
}

TEST_CASE("members beyond minMember are placed as far as they fit") {
  BatchRig cluster;
  cluster.add_nodes(3);
  cluster.add(pod_group("g", 2));
  cluster.add_copies("g", 5, member("g").cpu("3"));
  cluster.run();
  CHECK(cluster.nodes_of("g").size() == 3);
  CHECK(cluster.fate("g-4").pending_because("Insufficient cpu"));
}

TEST_CASE("members beyond minMember are planned with the rest") {
  BatchRig cluster;
  cluster.add_nodes(2);
  cluster.add(pod_group("g", 2));
  for (const char* cpu : {"2", "2", "4"}) cluster.add_copies("g", 1, member("g").cpu(cpu));
  cluster.run();
  CHECK(cluster.nodes_of("g").size() == 3);
}

TEST_CASE("the order of its members does not keep a gang from preempting") {
  Names cpus{"1", "1", "3", "3"};
  do {
    CAPTURE(cpus);
    BatchRig cluster;
    cluster.add_nodes(2);
    cluster.add({pod("low-1").cpu("4").on("n1"), pod("low-2").cpu("4").on("n2"), pod_group("g", 4)});
    for (const std::string& cpu : cpus) cluster.add_copies("g", 1, member("g").cpu(cpu).priority(9));
    cluster.run();
    CHECK(cluster.nodes_of("g") == Names{"n1", "n1", "n2", "n2"});
  } while (std::next_permutation(cpus.begin(), cpus.end()));
}

TEST_CASE("a gang waits until enough members exist, and running ones count") {
  BatchRig cluster;
  cluster.add_nodes(1);
  cluster.add(pod_group("g", 3));
  CHECK(cluster.place(member("g", "first")).pending_because("only 1 of the 3 members that it needs exist"));
  cluster.add(member("g", "running").on("n1"));
  CHECK(cluster.run().fate("first").pending_because("only 2 of the 3"));
  CHECK(cluster.place(member("g", "last")).node == "n1");
  CHECK(cluster.node_of("first") == "n1");
}

TEST_CASE("Volcano's annotation names a gang, within its namespace") {
  BatchRig cluster;
  cluster.add_nodes(1);
  const auto volcanic = [](const std::string& name) {
    return pod(name).annotation("scheduling.k8s.io/group-name", "g");
  };
  cluster.add(
      {object("scheduling.volcano.sh/v1beta1", "PodGroup", "ml/g").set("spec.minMember", "2"), volcanic("elsewhere")});
  CHECK(cluster.place(volcanic("ml/a")).pending_because("gang ml/g cannot start: only 1 of the 2"));
  CHECK(cluster.place(volcanic("ml/b")).node == "n1");
}

TEST_CASE("without a PodGroup, a gang is all that a file has of it, and waits where more may come") {
  SECTION("a file") {
    BatchRig cluster;
    cluster.add_nodes(1);
    cluster.add_copies("g", 2, member("g").cpu("3"));
    CHECK(cluster.run().fate("g-0").pending_because("1 of the 2 members"));
  }
  SECTION("a cluster") {
    BatchRig cluster(Mode::live);
    cluster.add_nodes(1);
    CHECK(cluster.place(member("g", "a")).pending_because("waits for its PodGroup"));
    CHECK(cluster.add(pod_group("g", 1)).run().node_of("a") == "n1");
  }
}

TEST_CASE("the members of a gang may differ, and have constraints") {
  BatchRig cluster;
  cluster.add({node("big").cpu("8"), node("n1"), node("n2"), pod_group("g", 3)});
  cluster.add_copies(
      "w", 2, member("g").cpu("1").annotation("hoist.dev/tags", "w").annotation("hoist.dev/placement", "NOTIN,NODE,w"));
  CHECK(cluster.place(member("g", "head").cpu("8")).node == "big");
  CHECK(cluster.nodes_of("w") == Names{"n1", "n2"});
}

TEST_CASE("one member that cannot be tried stops its gang") {
  BatchRig cluster;
  cluster.add_nodes(1);
  cluster.add(
      {pod_group("g", 2), member("g", "free"), member("g", "gated").set("spec.schedulingGates", "[{name: wait}]")});
  CHECK(cluster.run().fate("free").pending_because("but not default/gated"));
  CHECK(cluster.add(member("g", "gated")).run().placements.size() == 2);
}

TEST_CASE("of two gangs whose members came in turns, one starts and then the other") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(4);
  cluster.add({pod_group("a", 3), pod_group("b", 3)});
  for (const char* gang : {"a", "b", "a", "b", "a", "b"}) {
    cluster.add_copies(gang, 1, member(gang).cpu("4"));
    cluster.run();
  }
  CHECK(cluster.nodes_of("a").size() == 3);
  CHECK(cluster.nodes_of("b").empty());
  cluster.remove_copies("a");
  cluster.run();
  CHECK(cluster.nodes_of("b").size() == 3);
}

TEST_CASE("members that finished count for a pod that outlived them, and not for one that replaces them") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(2);
  cluster.add_gang("g", 2, "4");
  cluster.run();
  const bool replaces = GENERATE(false, true);
  if (!replaces) CHECK(cluster.place(member("g", "last").cpu("4").created(0)).node.empty());
  cluster.advance_to(50);
  cluster.remove_copies("g");
  if (replaces) cluster.add(member("g", "last").cpu("4").created(50));
  CHECK(cluster.run().node_of("last").empty() == replaces);
}

TEST_CASE("a gang that is half placed goes ahead of all other pods") {
  BatchRig cluster(Mode::live);
  cluster.add_nodes(2);
  cluster.add({pod("older").cpu("4").created(1), pod_group("g", 2), member("g", "bound").cpu("4").created(5).on("n1"),
               member("g", "rest").cpu("4").created(5)});
  CHECK(cluster.run().node_of("rest") == "n2");
}

TEST_CASE("a gang preempts only if all of it then fits") {
  BatchRig cluster;
  cluster.add_nodes(4);
  cluster.add(
      {pod("low-1").cpu("4").on("n1"), pod("low-2").cpu("4").on("n2"), pod("high").cpu("4").priority(9).on("n3")});
  const auto [size, victims] = GENERATE(table<int, int>({{1, 0}, {2, 1}, {3, 2}, {4, 0}}));
  cluster.add_gang("g", size, "4", 5);
  cluster.run();
  CHECK(std::ssize(cluster.placements) == (size < 4 ? size : 0));
  CHECK(int{!cluster.has("low-1")} + int{!cluster.has("low-2")} == victims);
}

TEST_CASE("the victims of all members draw on the same disruption budgets") {
  BatchRig cluster;
  cluster.add_nodes(3);
  cluster.add(object("policy/v1", "PodDisruptionBudget", "default/db")
                  .set("spec.selector", "{matchLabels: {app: db}}")
                  .set("status", "{observedGeneration: 1, disruptionsAllowed: 1}"));
  cluster.add({pod("db-1").cpu("4").label("app", "db").on("n1"), pod("db-2").cpu("4").label("app", "db").on("n2"),
               pod("dearer").cpu("4").priority(1).on("n3")});
  // One that fails must leave the budget as it was.
  cluster.add_gang("too-large", 4, "4", 9);
  const int size = GENERATE(1, 2);
  cluster.add_gang("g", size, "4", 5);
  CHECK(std::ssize(cluster.run().placements) == size);
  CHECK(cluster.has("db-1") != cluster.has("db-2"));
  CHECK(cluster.has("dearer") == (size == 1));
}

TEST_CASE("a member that fits anywhere makes way for one that must evict") {
  BatchRig cluster;
  cluster.add({node("big").cpu("8"), node("n1"), pod("low-1").cpu("2").on("big"), pod("low-2").cpu("4").on("n1")});
  cluster.add(
      {pod_group("g", 2), member("g", "small").cpu("4").priority(5), member("g", "large").cpu("8").priority(5)});
  CHECK(cluster.run().node_of("large") == "big");
  CHECK(cluster.node_of("small") == "n1");
}

TEST_CASE("a victim is spared if a later one made room enough") {
  BatchRig cluster;
  cluster.add({node("n1").cpu("5"), pod("small").cpu("1").on("n1"), pod("large").cpu("4").priority(1).on("n1")});
  cluster.add_gang("g", 3, "1", 5);
  CHECK(cluster.run().placements.size() == 3);
  CHECK(cluster.has("small"));
}

TEST_CASE("on a live cluster no member starts until all victims have left") {
  BatchRig cluster(Mode::live);
  cluster.add_nodes(4);
  for (const std::string name : {"n1", "n2", "n3"})
    cluster.add(pod("on-" + name).cpu("4").on(name).priority(name == "n3" ? 1 : 0));
  cluster.add_gang("g", 3, "4", 5);
  cluster.run();
  CHECK(cluster.held_for("g") == Names{"n1", "n2", "n4"});
  CHECK(cluster.fate("g-0").pending_because("starts when its victims have left"));

  cluster.remove_pod("on-n1");
  CHECK(cluster.place(pod("thief").cpu("4")).node.empty());
  CHECK(cluster.placements.empty());
  cluster.remove_pod("on-n2");
  cluster.run();
  CHECK(cluster.nodes_of("g") == Names{"n1", "n2", "n4"});
  size_t victims = 0;
  for (const engine::Placement& reservation : cluster.reservations) victims += reservation.victims.size();
  CHECK(victims == 2);
}

namespace {

/// Three nodes, each full of one pod, and a gang that needs them all.
struct StarvingRig : BatchRig {
  explicit StarvingRig(loader::Profile its_profile = profile("batch"))
      : BatchRig(std::move(its_profile), Mode::simulated) {
    add_nodes(3);
    add_copies("busy", 3, pod("").cpu("4"));
    run();
    advance_to(10);
    add_gang("g", 3, "4", 0, 10);
    run();
  }
};

}  // namespace

TEST_CASE("a gang that has waited holds room, so that later pods cannot starve it") {
  StarvingRig cluster;
  CHECK(cluster.held_for("g").empty());
  cluster.advance_to(12);
  CHECK(cluster.run().fate("g-0").pending_because("Room is held for it."));
  for (int i = 0; i < 3; ++i) {
    CHECK(cluster.nodes_of("g").empty());
    cluster.remove_pod("busy-" + std::to_string(i));
    CHECK(cluster.place(pod("late-" + std::to_string(i)).cpu("1").created(12)).node.empty());
  }
  CHECK(cluster.nodes_of("g").size() == 3);
}

TEST_CASE("holding room can be turned off") {
  StarvingRig cluster(with_args(profile("batch"), "Gangs", R"({"reserveAfterSeconds": -1})"));
  cluster.advance_to(1000);
  cluster.remove_pod("busy-0");
  CHECK(cluster.place(pod("late").cpu("1").created(12)).node == "n1");
}

TEST_CASE("a gang that could never fit may hold room once it is made again, smaller") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(1);
  cluster.add(pod("busy").cpu("3").on("n1"));
  cluster.advance_to(20);
  cluster.add_gang("g", 2, "4", 0, 1);
  CHECK(cluster.run().reservations.empty());
  cluster.remove_copies("g");
  cluster.add_gang("g", 2, "2", 0, 1);
  CHECK(cluster.run().reservations.size() == 2);
}

TEST_CASE("only the oldest gang that could ever fit holds room") {
  StarvingRig cluster;
  cluster.add_gang("hopeless", 4, "4", 0, 1);
  cluster.add_gang("young", 2, "4", 0, 11);
  cluster.advance_to(20);
  cluster.run();
  CHECK(cluster.held_for("g").size() == 3);
  CHECK(cluster.held_for("hopeless").empty());
  CHECK(cluster.held_for("young").empty());

  SECTION("an older one takes it over") {
    cluster.add_gang("old", 2, "4", 0, 5);
    cluster.run();
    CHECK(cluster.held_for("old").size() == 2);
    CHECK(cluster.held_for("g").empty());
  }
  SECTION("it passes on when the gang loses a member") {
    cluster.remove_pod("g-2");
    cluster.run();
    CHECK(cluster.held_for("g").empty());
    CHECK(cluster.held_for("young").size() == 2);
  }
}

TEST_CASE("no gang waits for a DaemonSet's pod to finish") {
  BatchRig cluster(Mode::simulated);
  cluster.add_nodes(2);
  cluster.add(pod("agent").cpu("1").on("n1").set("metadata.ownerReferences",
                                                 "[{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: d}]"));
  cluster.add_gang("g", 2, "4");
  cluster.advance_to(100);
  CHECK(cluster.run().reservations.empty());
}

namespace {

/// Gangs of random sizes on four nodes of 4 cpus. Each would fit the empty cluster.
struct RandomGangs : BatchRig {
  RandomGangs(unsigned seed, engine::Options options)
      : BatchRig(Setting{{profile("batch")}, std::move(options)}), random(seed) {
    add_nodes(4);
  }

  void add_one(int now) {
    const int cpus = 1 + static_cast<int>(random() % 4);
    const int size = 1 + static_cast<int>(random() % (4 * (4 / cpus)));
    const std::string name = "g" + std::to_string(made++);
    add_gang(name, size, std::to_string(cpus), 0, now);
    gangs[name] = {size, cpus};
  }

  /// Returns the gangs that run.
  Names check() {
    Names running;
    std::map<std::string, int> used;
    for (const auto& [name, shape] : gangs) {
      const Names nodes = nodes_of(name);
      if (nodes.empty()) continue;
      REQUIRE(std::ssize(nodes) == shape.first);
      for (const std::string& each : nodes) REQUIRE((used[each] += shape.second) <= 4);
      running.push_back(name);
    }
    return running;
  }

  std::mt19937 random;
  std::map<std::string, std::pair<int, int>> gangs;  ///< size and cpus
  int made = 0;
};

}  // namespace

TEST_CASE("random gangs start whole, overcommit nothing, and never deadlock", "[threads]") {
  const unsigned seed = GENERATE(range(0U, 10U));
  RandomGangs cluster(seed, {.mode = Mode::simulated, .workers = GENERATE(1U, 3U)});
  CAPTURE(seed);
  for (int now = 0; now < 15 || !cluster.gangs.empty(); ++now) {
    cluster.advance_to(now);
    for (int i = 0; now < 15 && i < 1 + now % 2; ++i) cluster.add_one(now);
    cluster.run();
    const Names running = cluster.check();
    REQUIRE_FALSE(running.empty());
    const std::string& finished = running[cluster.random() % running.size()];
    cluster.remove_copies(finished);
    cluster.gangs.erase(finished);
  }
}

TEST_CASE("a gang that merely lacks room costs no search, though each member has an index of its own") {
  BatchRig cluster;
  cluster.add_nodes(12);
  cluster.add({pod_group("g", 14), member("g", "launcher").cpu("1")});
  for (int i = 0; i < 13; ++i)
    cluster.add(member("g", "w" + std::to_string(i)).cpu("3").label("index", std::to_string(i)));
  CHECK(cluster.run().fate("w0").pending_because("13 of the 14 members"));
  CHECK(cluster.stats("NodeResourcesFit").filter_calls < 100);
}
