#include "batch_rig.hpp"
#include "catch.hpp"

using namespace hoist;
using namespace hoist::rig;
using engine::Mode;

namespace {

/// Three nodes of 4 cpus, and the queues root.a and root.b with these resources.
struct QueuedRig : BatchRig {
  QueuedRig(const std::string& a, const std::string& b, Mode mode = Mode::instant)
      : BatchRig(Setting{{profile("batch")}, {.mode = mode}, {{"queues", tree(a, b)}}}) {
    add_nodes(3);
  }

  static std::string tree(const std::string& a, const std::string& b) {
    return "partitions: [{name: default, placementrules: [{name: provided}], queues: [{name: root, submitacl: '*', "
           "queues: [{name: a, resources: {" +
           a + "}}, {name: b, resources: {" + b + "}}]}]}]";
  }

  void add_queued_gang(int size, const std::string& cpu) {
    add(pod_group("g", size));
    add_copies("g", size, member("g").cpu(cpu).label("queue", "root.a"));
  }
};

}  // namespace

TEST_CASE("a request whose queue is at its max is rejected before any node is looked at") {
  QueuedRig cluster("max: {vcore: 1}", "");
  cluster.add(pod("running").cpu("1").label("queue", "root.a").on("n1"));
  CHECK(cluster.place(tagged("w", "w").cpu("1").label("queue", "root.a")).pending_because("too little headroom"));
  CHECK(cluster.rejection("w") == "COULD_NOT_SCHEDULE_ON_NODE");
  CHECK(cluster.stats("NodeResourcesFit").nodes_filtered == 0);
}

TEST_CASE("an application is placed as far as its headroom goes") {
  QueuedRig cluster("max: {vcore: 2}", "");
  cluster.add_copies("w", 3, tagged("", "w").cpu("1").label("queue", "root.a"));
  CHECK(cluster.run().placements.size() == 2);
  CHECK(cluster.rejection("w-2") == "COULD_NOT_SCHEDULE_ON_NODE");
}

TEST_CASE("a gang is checked against headroom as a whole") {
  QueuedRig cluster("max: {vcore: 3}", "", GENERATE(Mode::instant, Mode::simulated));
  cluster.add(pod("running").cpu("1").label("queue", "root.a").on("n1"));
  cluster.add_queued_gang(3, "1");
  cluster.advance_to(100);
  CHECK(cluster.run().fate("g-0").pending_because("2 of the 3 members that it needs would be admitted"));
  CHECK(cluster.fate("g-0").pending_because("root.a has too little headroom"));
  CHECK(cluster.rejection("g-0") == "COULD_NOT_SCHEDULE_ON_NODE");
  CHECK(cluster.reservations.empty());

  cluster.remove_pod("running");
  CHECK(cluster.run().placements.size() == 3);
}

TEST_CASE("a gang reclaims its queue's guarantee only if all of it then fits") {
  const auto [size, placed] = GENERATE(table<int, size_t>({{2, 2}, {3, 0}}));
  QueuedRig cluster("guaranteed: {vcore: 8}", "guaranteed: {vcore: 4}");
  cluster.add_copies("borrower", 3, pod("").cpu("4").label("queue", "root.b"));
  cluster.run();
  cluster.add_queued_gang(size, "4");
  cluster.run();
  CHECK(cluster.nodes_of("g").size() == placed);
  CHECK(cluster.nodes_of("borrower").size() == 3 - placed);
}

TEST_CASE("placeholders count toward their queue, and their pods not a second time") {
  QueuedRig cluster("max: {vcore: 3}", "", Mode::simulated);
  const auto in_queue = [](const std::string& name) { return pod(name).cpu("1").label("queue", "root.a"); };
  const auto in_group = [&](const std::string& name) {
    return in_queue(name)
        .label("applicationId", "job")
        .annotation("yunikorn.apache.org/task-group-name", "all")
        .annotation("yunikorn.apache.org/task-groups",
                    R"([{"name": "all", "minMember": 3, "minResource": {"cpu": 1}}])");
  };
  cluster.add(in_queue("running").on("n1"));
  CHECK(cluster.place(in_group("first")).pending_because("too little headroom"));
  cluster.remove_pod("running");
  CHECK_FALSE(cluster.run().node_of("first").empty());

  CHECK(cluster.place(in_queue("other")).pending_because("too little headroom"));
  CHECK_FALSE(cluster.place(in_group("second")).node.empty());
  CHECK_FALSE(cluster.place(in_group("third")).node.empty());
}
