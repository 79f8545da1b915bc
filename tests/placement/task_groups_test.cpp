#include "batch_rig.hpp"
#include "catch.hpp"

using namespace hoist;
using namespace hoist::rig;
using engine::Mode;

namespace {

constexpr const char* spark_groups = R"([{"name": "driver", "minMember": 1, "minResource": {"cpu": "4"}},
  {"name": "executor", "minMember": 2, "minResource": {"cpu": "4", "memory": "1Gi"}, "nodeSelector": {"pool": "spark"}}])";

Object task(const std::string& name, const std::string& group) {
  return pod(name).cpu("4").label("applicationId", "spark").annotation("yunikorn.apache.org/task-group-name", group);
}

Object driver(const std::string& parameters = "", const std::string& groups = spark_groups) {
  return task("driver", "driver")
      .annotation("yunikorn.apache.org/task-groups", groups)
      .annotation("yunikorn.apache.org/schedulingPolicyParameters", parameters);
}

/// n1, and then the nodes that executors may use.
struct SparkRig : BatchRig {
  explicit SparkRig(int pool, Mode mode = Mode::simulated, unsigned workers = 1)
      : BatchRig(Setting{{profile("batch")}, {.mode = mode, .workers = workers}}) {
    add(node("n1"));
    for (int i = 0; i < pool; ++i) add(node("n" + std::to_string(2 + i)).label("pool", "spark"));
  }
};

}  // namespace

TEST_CASE("room is held for executors from when their driver starts", "[threads]") {
  SparkRig cluster(2, GENERATE(Mode::simulated, Mode::live), GENERATE(1U, 2U));
  CHECK(cluster.place(driver()).node == "n1");
  CHECK(cluster.reservations.empty());
  CHECK(cluster.scheduler().snapshot().pods.size() == 1);
  CHECK(cluster.place(pod("thief").cpu("1")).pending_because("Insufficient cpu"));

  CHECK_FALSE(cluster.place(task("first", "executor")).node.empty());
  CHECK(cluster.node_of("thief").empty());
  CHECK_FALSE(cluster.place(task("second", "executor")).node.empty());

  cluster.remove_pod("second");
  CHECK_FALSE(cluster.run().node_of("thief").empty());
}

TEST_CASE("a driver does not start unless its executors would fit") {
  SparkRig cluster(1);
  CHECK(cluster.place(driver()).pending_because(
      "2 of the 3 members that it needs would fit, but not one that is yet to be created"));
  CHECK(cluster.add(node("n3").label("pool", "spark")).run().node_of("driver") == "n1");
}

TEST_CASE("placeholders end with their driver") {
  SparkRig cluster(2);
  cluster.place(driver());
  cluster.add_copies("other", 3, pod("").cpu("4"));
  cluster.remove_pod("driver");
  cluster.run();
  CHECK(cluster.nodes_of("other").size() == 3);
}

TEST_CASE("placeholders time out, and the style says what becomes of late members") {
  const auto [style, placed] = GENERATE(table<std::string, bool>({{"Soft", true}, {"Hard", false}}));
  SparkRig cluster(2);
  cluster.place(driver("placeholderTimeoutInSeconds=60 gangSchedulingStyle=" + style));
  cluster.advance_to(59);
  CHECK(cluster.place(pod("other").cpu("4")).node.empty());
  CHECK(cluster.scheduler().next_deadline() == 60 * second);
  cluster.advance_to(60);
  CHECK_FALSE(cluster.run().node_of("other").empty());
  CHECK(cluster.place(task("late", "executor")).pending_because("its placeholders have timed out") == !placed);
  CHECK(cluster.node_of("late").empty() == !placed);
}

TEST_CASE("in a file, task groups start when all their members are there and fit") {
  const int pool = GENERATE(1, 2);
  SparkRig cluster(pool, Mode::instant);
  CHECK(cluster.place(driver()).pending_because("only 0 of the 2 members of its task group executor exist"));
  cluster.add_copies("executor", 3, task("", "executor"));
  CHECK(std::ssize(cluster.run().placements) == (pool == 2 ? 3 : 0));
}

TEST_CASE("a malformed description keeps its pod pending, and says where it is wrong") {
  const auto [groups, complaint] = GENERATE(table<std::string, std::string>({
      {"[{", "annotation yunikorn.apache.org/task-groups: "},
      {R"([{"name": "a", "minResource": {}}])", "task-groups[0].minMember: is missing"},
      {R"([{"name": "a", "minMember": 100001, "minResource": {}}])", "from 0 to 100000"},
      {R"([{"name": "a", "minMember": 1, "minResource": {"cpu": "lots"}}])", "minResource.cpu: is no quantity"},
  }));
  SparkRig cluster(2);
  CHECK_THAT(cluster.place(driver("", groups)).message, Catch::Contains(complaint));
}

TEST_CASE("a bad parameter keeps no pod pending, as in YuniKorn") {
  SparkRig cluster(2);
  CHECK_FALSE(
      cluster.place(driver(GENERATE("gangSchedulingStyle=firm", "placeholderTimeoutInSeconds=1m"))).node.empty());
}

TEST_CASE("a task group may give its placeholders tags and a constraint") {
  const std::string groups = R"([{"name": "driver", "minMember": 1, "minResource": {"cpu": "4"}},
    {"name": "executor", "minMember": 2, "minResource": {"cpu": "1"},
     "annotations": {"hoist.dev/tags": "w", "hoist.dev/placement": "NOTIN,NODE,w"}}])";
  SparkRig cluster(1);
  CHECK(cluster.place(driver("", groups)).pending_because("2 of the 3 members that it needs would fit"));
  CHECK_FALSE(cluster.add(node("n3")).run().node_of("driver").empty());
}

TEST_CASE("an update to the last running member, or to its node, does not make a gang start again") {
  const std::string hard = "placeholderTimeoutInSeconds=60 gangSchedulingStyle=Hard";
  SparkRig cluster(2);
  cluster.place(driver(hard));
  for (const char* name : {"first", "second"}) cluster.place(task(name, "executor"));
  for (const char* name : {"first", "second"}) cluster.remove_pod(name);
  cluster.add(GENERATE(true, false) ? node("n1").label("new", "label") : driver(hard).label("new", "label").on("n1"));
  cluster.advance_to(100);
  CHECK_FALSE(cluster.place(task("replacement", "executor")).node.empty());
}
