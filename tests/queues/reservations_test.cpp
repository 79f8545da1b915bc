#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// One node of 4 cpus, on which `running` small pods run, and a pod that needs it all.
struct Crowded : Rig {
  explicit Crowded(int running, Mode mode = Mode::simulated)
      : Rig(batch(tree("{name: small}, " + capped("large", 4)), mode)) {
    add(node("n"));
    for (int i = 0; i < running; ++i) add(job("s" + std::to_string(i), "small", 1).on("n"));
    place(job("large", "large", 4));
  }
};

}  // namespace

TEST_CASE("a stream of small pods does not starve a large one") {
  // The small pods' queue always has the first turn, or never.
  const std::string offset = GENERATE("1", "-1");
  Rig cluster(
      batch(tree("{name: small, properties: {priority.offset: " + offset + "}}, {name: large}"), Mode::simulated));
  cluster.add(node("n"));
  for (int i = 0; i < 4; ++i) cluster.add(job("s" + std::to_string(i), "small", 1).on("n"));
  cluster.place(job("large", "large", 4));
  for (int i = 0; i < 5 && cluster.node_of("large").empty(); ++i) {
    cluster.advance_to(i + 1);
    cluster.remove_pod("s" + std::to_string(i));
    cluster.place(job("s" + std::to_string(i + 4), "small", 1));
  }
  CHECK(cluster.node_of("large") == "n");
}

TEST_CASE("held room counts against the queue, and keeps out all but more urgent pods") {
  Crowded cluster(2);
  CHECK(cluster.fate("large").pending_because("Room is held for it on n."));
  CHECK(cpus_used(cluster, "root.large") == 4);
  CHECK(cluster.place(job("equal", "small", 1)).pending_because("Insufficient cpu"));
  CHECK(cluster.place(job("urgent", "small", 1).priority(1)).node == "n");

  cluster.remove_pod("large");
  CHECK(cpus_used(cluster, "root.large") == 0);
  CHECK(cluster.run().node_of("equal") == "n");
}

TEST_CASE("where no time passes, nothing is reserved") {
  Crowded cluster(2, Mode::instant);
  CHECK(cluster.place(job("late", "small", 1)).node == "n");
  CHECK(cluster.reservations.empty());
}

TEST_CASE("when room appears elsewhere, the pod goes there in one commit, though its reservation fills its queue") {
  Crowded cluster(2);
  REQUIRE(cluster.reserved_for("large") == "n");
  const uint64_t commits = cluster.scheduler().stats().proposals_accepted;
  CHECK(cluster.add(node("m")).run().node_of("large") == "m");
  CHECK(cluster.scheduler().stats().proposals_accepted == commits + 1);
  CHECK(cpus_used(cluster, "root.large") == 4);
  CHECK(cluster.place(job("late", "small", 2)).node == "n");
}

TEST_CASE("no room is held where the pod could never run, or beyond its queue's max") {
  Rig cluster(batch(tree("{name: a}, " + capped("tight", 3)), Mode::simulated));
  cluster.add({node("n"), job("daemon", "a", 1).on("n").set("metadata.ownerReferences", "[{kind: DaemonSet, name: d}]"),
               job("old", "a", 2).on("n"), job("huge", "a", 5), job("crowded-out", "a", 4), job("over", "tight", 4),
               job("picky", "a", 3).set("spec.nodeSelector", "{disk: ssd}")});
  CHECK(cluster.run().reservations.empty());
  cluster.place(job("possible", "a", 3));
  CHECK(cluster.reserved_for("possible") == "n");
}

TEST_CASE("the nodes nearest to fitting are held, one for each pod, up to a share of the cluster") {
  Setting setting = batch(tree("{name: a}"), Mode::simulated);
  setting.profiles = {with_args(profile("batch"), "Reservations", R"({"maxNodesPercentage": 70})")};
  Rig cluster(setting);
  for (const int used : {3, 1, 2}) {
    const std::string name = "n" + std::to_string(used);
    cluster.add({node(name), job("on-" + name, "a", used).on(name)});
  }
  cluster.add({job("x", "a", 4), job("y", "a", 4), job("z", "a", 4)}).run();
  CHECK(Names{cluster.reserved_for("x"), cluster.reserved_for("y"), cluster.reserved_for("z")} ==
        Names{"n1", "n2", ""});
}

TEST_CASE("a pod that is only updated has not left the held node") {
  Crowded cluster(2);
  cluster.place(job("late", "small", 1));
  cluster.advance_to(500);
  cluster.add(job("s0", "small", 1).label("new", "label").on("n")).run().advance_to(600);
  CHECK(cluster.run().node_of("late") == "n");
}

TEST_CASE("a node that no pod leaves is given up, and next time held for twice as long") {
  Crowded cluster(2);
  cluster.place(job("late", "small", 1));
  cluster.advance_to(500);
  cluster.remove_pod("s0");
  cluster.run().advance_to(1099);
  CHECK(cluster.run().node_of("late").empty());
  cluster.advance_to(1100);
  CHECK(cluster.run().node_of("late") == "n");

  cluster.remove_pod("late");
  cluster.run().advance_to(2299);
  CHECK(cluster.run().reserved_for("large") == "n");
  cluster.advance_to(2300);
  CHECK(cluster.run().reserved_for("large").empty());
}
