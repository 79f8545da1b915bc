#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

constexpr auto api = "scheduling.volcano.sh/v1beta1";
constexpr auto queue_name = "scheduling.volcano.sh/queue-name";

Object queue(const std::string& name, const std::string& spec) { return object(api, "Queue", name).set("spec", spec); }

Object pod_group(const std::string& name, const std::string& queue) {
  return object(api, "PodGroup", "default/" + name).set("spec.minMember", "1").set_text("spec.queue", queue);
}

Object asking(const std::string& name, const std::string& queue, int cpus) {
  return pod(name).annotation(queue_name, queue).cpu(std::to_string(cpus));
}

Setting over_time(unsigned workers = 1) { return {{profile("batch")}, {.mode = Mode::simulated, .workers = workers}}; }

}  // namespace

TEST_CASE("running pods move when their PodGroup or their namespace names another Volcano queue") {
  Rig cluster(over_time(GENERATE(1, 2)));
  cluster.add({queue("a", "{}"), queue("b", "{}"), node("n").cpu("8"), pod("plain").cpu("1").on("n"),
               pod("member").cpu("2").annotation("scheduling.k8s.io/group-name", "g").on("n")});
  const auto usage = [&] {
    return std::vector{cpus_used(cluster, "root.default"), cpus_used(cluster, "root.a"), cpus_used(cluster, "root.b")};
  };
  CHECK(usage() == std::vector<int64_t>{3, 0, 0});
  cluster.add(pod_group("g", "a"));
  CHECK(usage() == std::vector<int64_t>{1, 2, 0});
  cluster.add(object("v1", "Namespace", "default").annotation(queue_name, "b"));
  CHECK(usage() == std::vector<int64_t>{0, 2, 1});
  cluster.remove(pod_group("g", "a"));
  CHECK(usage() == std::vector<int64_t>{0, 2, 1});
  cluster.add(pod_group("g", "b"));
  CHECK(usage() == std::vector<int64_t>{0, 0, 3});
}

TEST_CASE("a pod waits for its Volcano Queue, and follows the Queue's edits but not a bad one") {
  Rig cluster(over_time());
  cluster.add({queue("default", "{}"), node("n").cpu("8")});
  CHECK(cluster.place(asking("p", "a", 3)).pending_because("Volcano's Queue a, which does not exist"));
  CHECK_THROWS_WITH(cluster.add(queue("a", R"({"capability": {"cpu": "-1"}})")),
                    Catch::Contains("spec.capability.cpu"));
  CHECK(cluster.run().fate("p").pending_because("Volcano's Queue a is invalid"));
  CHECK(cluster.add(queue("a", R"({"capability": {"cpu": 2}})")).run().fate("p").pending_because("asked 3, left 2"));
  CHECK_THROWS(cluster.add(queue("a", R"({"capability": {"cpu": "lots"}})")));
  CHECK(cluster.run().fate("p").pending_because("asked 3, left 2"));
  CHECK(cluster.add(queue("a", R"({"capability": {"cpu": 3}})")).run().node_of("p") == "n");
}

TEST_CASE("a Volcano Queue reclaims the larger of deserved and guarantee, from reclaimable Queues") {
  const auto [own, other, victims] = GENERATE(table<std::string, std::string, size_t>({
      {R"({"deserved": {"cpu": 2}})", "{}", 1},
      {R"({"deserved": {"cpu": 1}, "guarantee": {"resource": {"cpu": 2}}})", "{}", 1},
      {R"({"deserved": {"cpu": 2}, "guarantee": {"resource": {"cpu": 1}}})", "{}", 1},
      {R"({"deserved": {"cpu": 1}})", "{}", 0},
      {R"({"deserved": {"cpu": 2}})", R"({"reclaimable": false})", 0},
  }));
  CAPTURE(own, other);
  Rig cluster({{profile("batch")}});
  cluster.add({queue("root", R"({"reclaimable": false})"), queue("a", own), queue("b", other), node("n").cpu("4"),
               asking("b-1", "b", 2).on("n"), asking("b-2", "b", 2).on("n")});
  CHECK(cluster.place(asking("p", "a", 2)).victims.size() == victims);
}
