#include <random>

#include "catch.hpp"
#include "rig/rig.hpp"

using namespace hoist::rig;

TEST_CASE("a pod that is too large says what it lacks") {
  Rig cluster;
  cluster.add({node("a").cpu("2"), node("b").memory("1Gi"), node("c").resource("pods", "0")});
  CHECK(cluster.place(pod("p").cpu("3").memory("2Gi"))
            .pending_because("0/3 nodes are available: 1 Insufficient cpu, 1 Insufficient memory, 1 Too many pods."));
}

TEST_CASE("a request beyond 64 bits stays pending, even on a node that large") {
  Rig cluster;
  cluster.add({node("a"), node("vast").memory("60E")});
  CHECK(cluster.place(pod("p").memory("50E")).pending_because("2 Insufficient memory"));
}

TEST_CASE("a sum that saturated comes down again") {
  Rig cluster;
  cluster.add(
      {node("a"), pod("x").memory("7E").on("a"), pod("y").memory("7E").on("a"), pod("z").memory("7Gi").on("a")});
  CHECK(cluster.place(pod("p").memory("1Gi")).pending_because("Insufficient memory"));
  cluster.remove_pod("x");
  cluster.remove_pod("y");
  CHECK(cluster.run().node_of("p") == "a");
  CHECK(cluster.place(pod("q").memory("1")).pending_because("Insufficient memory"));
}

TEST_CASE("0.001Mi and 1048576m are equal") {
  Rig cluster;
  cluster.add(node("a").memory("0.001Mi"));
  CHECK(cluster.place(pod("p").memory("1048576m")).node == "a");
  CHECK(cluster.place(pod("q").memory("1")).pending_because("Insufficient memory"));
}

TEST_CASE("a finished init container still holds its cpus") {
  Rig cluster;
  cluster.add({node("a").cpu("8"),
               pod("running")
                   .cpu("1")
                   .on("a")
                   .set("spec.initContainers", "[{name: init, resources: {requests: {cpu: 6}}}]")
                   .set("status.initContainerStatuses", "[{name: init, state: {terminated: {exitCode: 0}}}]")});
  CHECK(cluster.place(pod("p").cpu("2001m")).pending_because("Insufficient cpu"));
  CHECK(cluster.place(pod("q").cpu("2")).node == "a");
}

TEST_CASE("a sidecar adds to the containers") {
  const Object with_sidecar = pod("p").cpu("4").set(
      "spec.initContainers", "[{name: side, restartPolicy: Always, resources: {requests: {cpu: 250m}}}]");
  Rig cluster;
  CHECK(cluster.add(node("a").cpu("4100m")).place(with_sidecar).pending_because("Insufficient cpu"));
  CHECK(cluster.add(node("a").cpu("4250m")).run().node_of("p") == "a");
}

TEST_CASE("Succeeded and Failed pods hold nothing") {
  Rig cluster;
  cluster.add({node("a"), pod("done").cpu("4").on("a").set("status.phase", "Succeeded"),
               pod("failed").cpu("4").on("a").set("status.phase", "Failed")});
  CHECK(cluster.place(pod("p").cpu("4")).node == "a");
}

TEST_CASE("a resized pod holds the larger of what it asks for and what it has") {
  Object resized = pod("resized").cpu("1").on("a").set("status.containerStatuses",
                                                       "[{name: main, resources: {requests: {cpu: 3}}}]");
  Rig cluster;
  cluster.add({node("a"), resized});
  CHECK(cluster.place(pod("p").cpu("2")).pending_because("Insufficient cpu"));

  SECTION("unless the resize is infeasible") {
    resized.cpu("100").set("status.containerStatuses", "[{name: main, resources: {requests: {cpu: 2}}}]");
    cluster.add(resized.set("status.conditions", "[{type: PodResizePending, status: 'True', reason: Infeasible}]"));
    CHECK(cluster.run().node_of("p") == "a");
  }
}

TEST_CASE("ignored resources are not checked") {
  Rig cluster({{with_args(profile(), "NodeResourcesFit",
                          R"({"ignoredResources": ["a.io/x"], "ignoredResourceGroups": ["b.io"]})")}});
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").resource("a.io/x", "1").resource("b.io/y", "1")).node == "a");
  CHECK(cluster.place(pod("q").resource("a.io/z", "1")).pending_because("Insufficient a.io/z"));
}

TEST_CASE("wrong arguments name their path") {
  const auto start = [](const std::string& args) { Rig({{with_args(profile(), "NodeResourcesFit", args)}}); };
  CHECK_THROWS_WITH(start(R"({"scoringStrategy": {"type": "MostAlocated"}})"),
                    Catch::Contains("scoringStrategy.type") && Catch::Contains("did you mean \"MostAllocated\""));
  CHECK_THROWS_WITH(start(R"({"scoringStrategy": {"resources": [{"name": "cpu", "weight": "x"}]}})"),
                    Catch::Contains("scoringStrategy.resources[0].weight: must be a whole number"));
  CHECK_THROWS_WITH(start(R"({"scoringStrategi": {}})"), Catch::Contains("did you mean \"scoringStrategy\""));
}

TEST_CASE("vectorised scores equal the formulas in integers and doubles") {
  const bool most = GENERATE(false, true);
  const int64_t largest = GENERATE(int64_t{200}, int64_t{1} << 42, int64_t{1} << 55);
  std::mt19937_64 random(largest);
  const auto up_to = [&](int64_t most_of_it) { return 1 + static_cast<int64_t>(random() % most_of_it); };
  Rig cluster(
      {{with_args(profile(), "NodeResourcesFit", most ? R"({"scoringStrategy": {"type": "MostAllocated"}})" : "{}")}});
  std::map<std::string, std::pair<int64_t, int64_t>> sizes;
  std::vector<Object> nodes;
  for (int i = 0; i < 150; ++i) {
    // Many are whole multiples of the pod's request, where a rounding error would show.
    const auto size = std::pair(100 * up_to(50), i % 2 == 0 ? largest / 100 * up_to(100) : up_to(largest));
    sizes["n" + std::to_string(i)] = size;
    nodes.push_back(
        node("n" + std::to_string(i)).cpu(std::to_string(size.first) + "m").memory(std::to_string(size.second)));
  }
  cluster.add(nodes);
  for (int round = 0; round < 10; ++round) {
    const int64_t cpu = 10 * up_to(30);
    const int64_t memory = largest / 100 * up_to(20);
    cluster.add(pod("p").cpu(std::to_string(cpu) + "m").memory(std::to_string(memory)));
    std::map<std::string, int> fit;
    std::map<std::string, int> balanced;
    for (const auto& [name, size] : sizes) {
      if (cpu > size.first || memory > size.second) continue;
      const auto share = [most](int64_t used, int64_t total) { return (most ? used : total - used) * 100 / total; };
      const auto fraction = [](int64_t used, int64_t total) { return double(used) / double(total); };
      fit[name] = static_cast<int>((share(cpu, size.first) + share(memory, size.second)) / 2);
      balanced[name] =
          static_cast<int>((1 - std::abs((fraction(cpu, size.first) - fraction(memory, size.second)) / 2)) * 100);
    }
    REQUIRE(fit.size() > 50);
    CHECK(cluster.scores("p", "NodeResourcesFit") == fit);
    CHECK(cluster.scores("p", "NodeResourcesBalancedAllocation") == balanced);
  }
}
