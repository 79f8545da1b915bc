#include "batch_rig.hpp"
#include "catch.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

loader::Profile either_algorithm() { return profile(GENERATE("batch", "greedy")); }

}  // namespace

TEST_CASE("a constraint admits just the nodes that it describes") {
  BatchRig cluster;
  cluster.add_nodes(6);
  cluster.add({node("n1").label(rack_key, "r1").label("java", "8").zone("east"),
               node("n2").label(rack_key, "r1").label("java", "11"), node("bare").zone("east")});
  cluster.add({tagged("zk", "zk").on("n1"), tagged("both", " a, b ").on("n2"), tagged("a", "a").on("n3"),
               tagged("b", "b").on("n4"),
               tagged("theirs", "db", "other").annotation("hoist.dev/app-tags", "prod").on("n5")});
  cluster.add_copies("db", 1, tagged("", "db").on("n1"));
  cluster.add_copies("db", 3, tagged("", "db").on("n2"));
  cluster.add_copies("db", 4, tagged("", "db").on("n3"));

  const auto [constraint, nodes] = GENERATE(table<std::string, Names>({
      {"IN,RACK,zk", {"n1", "n2"}},
      {"NOTIN,RACK,zk", {"bare", "n3", "n4", "n5", "n6"}},
      {"in,topology.kubernetes.io/zone,zk", {"bare", "n1"}},
      {"CARDINALITY,NODE,db,1,3", {"n1", "n2"}},
      {"CARDINALITY,RACK,a,b,1,1", {"n1", "n2", "n3", "n4"}},
      {"IN,NODE,a,b", {"n2"}},
      {"NOTIN,NODE,a,b", {"bare", "n1", "n5", "n6"}},
      {"IN,NODE,self/db", {"n1", "n2", "n3"}},
      {"NOTIN,NODE,not-self/db", {"bare", "n1", "n2", "n3", "n4", "n6"}},
      {"IN,NODE,all/db", {"n1", "n2", "n3", "n5"}},
      {"IN,NODE,app-id/other/db", {"n5"}},
      {"IN,RACK,app-tag/prod/db", {"n5", "n6"}},
      {"AND(IN,RACK,zk:NOTIN,NODE,zk)", {"n2"}},
      {"OR(IN,NODE,a:IN,NODE,b)", {"n2", "n3", "n4"}},
      {"OR(AND(IN,NODE,a:NOTIN,NODE,b):java=8)", {"n1", "n3"}},
      {"java=8", {"n1"}},
      {"java=8,11", {"n1", "n2"}},
      {"java!=8", {"bare", "n2", "n3", "n4", "n5", "n6"}},
  }));
  // Sets of more than one block of nodes are filtered in another way.
  if (GENERATE(false, true)) {
    std::vector<Object> cordoned;
    for (int i = 0; i < 70; ++i) cordoned.push_back(node("x" + std::to_string(i)).set("spec.unschedulable", "true"));
    cluster.add(cordoned);
  }
  CAPTURE(constraint);
  Names feasible = cluster.add(tagged("w", "w").annotation("hoist.dev/placement", constraint)).feasible("w");
  std::ranges::sort(feasible);
  CHECK(feasible == nodes);
}

TEST_CASE("ZooKeepers go on distinct nodes, and databases in their racks") {
  BatchRig cluster(either_algorithm());
  cluster.add_nodes(8);
  cluster.place_all("zk(3),NOTIN,NODE,zk:db(5),IN,RACK,zk");
  CHECK(cluster.nodes_of("zk") == Names{"n1", "n2", "n3"});
  const Names databases = cluster.nodes_of("db");
  REQUIRE(databases.size() == 5);
  CHECK(databases.back() <= "n4");
}

TEST_CASE("one more than there are nodes is rejected, and the others are placed") {
  BatchRig cluster(either_algorithm());
  cluster.add_nodes(4);
  cluster.place_all("zk(5),NOTIN,NODE,zk");
  CHECK(cluster.nodes_of("zk") == Names{"n1", "n2", "n3", "n4"});
  CHECK(cluster.rejection("zk-4") == "COULD_NOT_PLACE_ON_NODE");
  CHECK(cluster.fate("zk-4").pending_because("4 node(s) didn't satisfy the placement constraint NOTIN,NODE,zk"));

  cluster.remove_pod("zk-1");
  CHECK(cluster.run().node_of("zk-4") == "n2");
}

TEST_CASE("the pod being placed is not counted") {
  BatchRig cluster(either_algorithm());
  cluster.add_nodes(1);
  SECTION("so a maximum of two ends with three") {
    cluster.place_all("w(4),CARDINALITY,NODE,w,0,2");
    CHECK(cluster.nodes_of("w").size() == 3);
  }
  SECTION("so affinity to its own tag never starts") {
    cluster.place_all("a(2),IN,NODE,a");
    CHECK(cluster.placements.empty());
    CHECK(cluster.rejection("a-0") == "COULD_NOT_PLACE_ON_NODE");
  }
}

TEST_CASE("earlier placements of the batch are counted, in whichever order it was written") {
  BatchRig cluster(either_algorithm());
  cluster.add_nodes(3);
  cluster.place_all(GENERATE("a(1):b(2),IN,NODE,a", "b(2),IN,NODE,a:a(1)"));
  CHECK(cluster.nodes_of("b") == Names(2, cluster.node_of("a-0")));
}

TEST_CASE("the greedy algorithm moves a pod whose constraint a later one broke") {
  BatchRig cluster(greedy());
  cluster.add_nodes(2);
  cluster.place_all("a(1),NOTIN,NODE,b:b(1)");
  CHECK(cluster.node_of("b-0") == "n1");
  CHECK(cluster.node_of("a-0") == "n2");
}

TEST_CASE("within a batch no pod breaks another's constraint, but a running pod's restricts nobody") {
  BatchRig cluster(either_algorithm());
  cluster.add_nodes(1);
  SECTION("together") {
    cluster.place_all("a(1),NOTIN,NODE,b:b(1)");
    CHECK(cluster.placements.size() == 1);
  }
  SECTION("one after the other") {
    cluster.place_all("a(1),NOTIN,NODE,b");
    cluster.place_all("b(1)");
    CHECK(cluster.placements.size() == 2);
  }
}

TEST_CASE("popular tags go by the number of requests, not of pods") {
  const auto [order, first] =
      GENERATE(table<std::string, Names>({{"SERIAL", {"x-0", "x-1", "x-2"}}, {"POPULAR_TAGS", {"y-0", "y-1", "x-0"}}}));
  BatchRig cluster(greedy(order));
  cluster.add_nodes(3);
  cluster.place_all("x(9):y(1):y(1)");
  REQUIRE(cluster.placements.size() == 11);
  for (size_t i = 0; i < first.size(); ++i) CHECK(Rig::name_of(cluster.placements[i].pod) == first[i]);
}

TEST_CASE("the search finds a plan where the order of requests defeats the greedy algorithm") {
  const auto [name, placed] = GENERATE(table<std::string, size_t>({{"greedy", 2}, {"batch", 3}}));
  BatchRig cluster(profile(name));
  cluster.add({node("n1").label("gpu", "yes"), node("n2"), node("n3")});
  cluster.place_all("any(2):picky(1),gpu=yes", "4");
  CHECK(cluster.placements.size() == placed);
}

TEST_CASE("the search leaves a large rack that is just too small") {
  BatchRig cluster;
  std::vector<Object> nodes;
  for (int i = 0; i < 61; ++i)
    nodes.push_back(node("n" + std::to_string(100 + i)).label(rack_key, i < 30 ? "small" : "large"));
  cluster.add(nodes);
  cluster.place_all("head(1):w(30),IN,RACK,head", "4");
  CHECK(cluster.placements.size() == 31);
}

TEST_CASE("the label of racks can be chosen") {
  BatchRig cluster(with_args(profile("batch"), "PlacementConstraints", R"({"rackLabel": "row"})"));
  cluster.add({node("n1").label("row", "1"), node("n2").label("row", "1"), node("n3").label("row", "2")});
  cluster.place_all("zk(3),NOTIN,RACK,zk");
  CHECK(cluster.nodes_of("zk") == Names{"n1", "n3"});
}

TEST_CASE("counts follow a node into another rack") {
  BatchRig cluster;
  cluster.add_nodes(3);
  cluster.add({tagged("zk", "zk").on("n1"), tagged("w", "w").annotation("hoist.dev/placement", "IN,RACK,zk")});
  CHECK(cluster.feasible("w") == Names{"n1", "n2"});
  CHECK(cluster.add(node("n1").label(rack_key, "r2")).feasible("w") == Names{"n1", "n3"});
}

TEST_CASE("a malformed constraint keeps only its own pod pending") {
  BatchRig cluster;
  cluster.add_nodes(1);
  cluster.add({tagged("bad", "a").annotation("hoist.dev/placement", "IN,NODE"), tagged("good", "a")}).run();
  CHECK(cluster.fate("bad").pending_because("annotation hoist.dev/placement, column 8: expected"));
  CHECK(cluster.node_of("good") == "n1");
}

TEST_CASE("a pod evicts a lesser one whose tag is in its way") {
  BatchRig cluster;
  cluster.add_nodes(1);
  cluster.add({tagged("old", "zk").on("n1"), tagged("bystander", "db").on("n1")});
  CHECK(cluster.place(tagged("new", "zk").annotation("hoist.dev/placement", "NOTIN,NODE,zk").priority(1)).victims ==
        Names{"old"});
}
