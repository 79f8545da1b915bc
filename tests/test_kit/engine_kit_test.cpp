#include <hoist/test.hpp>

#include "catch.hpp"

namespace hoist::test {
namespace {

using Strings = std::vector<std::string>;

const std::string probe = BUILD_DIR "/tests/test_kit/libtest_kit_probe.so";

Object gate(const std::string& node, bool shut, bool announce = true) {
  return Object("example.com/v1", "Gate", node)
      .set("shut", shut ? "true" : "false")
      .set("announce", announce ? "true" : "false");
}

size_t attempts_of(Cluster& cluster, const std::string& pod) {
  return std::ranges::count(cluster.events(), "Pod " + pod, &Event::object);
}

TEST_CASE("invalidate wakes the pods that the plugin refused, and no others") {
  Cluster cluster(probe, {.plugin = "Gates", .profile = "default"});
  cluster.add(node("a")).add(gate("a", true));
  cluster.submit({pod("refused"), pod("large").label("exempt", "true").cpu("9")});
  CHECK(cluster.fate("refused").pending_because("1 node(s) were behind the shut gate of a"));

  cluster.add(gate("elsewhere", true, false));
  CHECK(attempts_of(cluster, "refused") == 1);
  cluster.add(gate("elsewhere", false));
  CHECK(attempts_of(cluster, "refused") == 2);
  CHECK(attempts_of(cluster, "large") == 1);
  cluster.add(gate("a", false));
  CHECK(cluster.fate("refused").bound);
}

TEST_CASE("invalidate wakes from a timer, and never from a trial") {
  Cluster cluster(probe, {.plugin = "Gates", .profile = "default"});
  cluster.add(node("timed")).add(gate("timed", true)).add(pod("low").cpu("4").on("timed"));
  cluster.submit({pod("high").cpu("4").priority(9)});
  CHECK(attempts_of(cluster, "high") == 1);
  cluster.advance_to(second);
  CHECK(cluster.fate("high").victims == Strings{"default/low"});
  CHECK(cluster.fate("high").bound);
}

TEST_CASE("a binding shows its earlier annotations, and a placed pod has not started") {
  Cluster cluster(probe, {.plugin = "Gates"});
  CHECK(cluster.add(node("a")).place(pod("p")).annotations ==
        std::map<std::string, std::string>{{"gate", "first"}, {"started", "never"}});
}

TEST_CASE("arguments may be fractions, quantities and durations") {
  const auto read = [](const char* args) {
    return Cluster(probe, {.plugin = "Arguments", .args = args})
        .add(node("a"))
        .place(pod("p"))
        .annotations["arguments"];
  };
  CHECK(read("{}") == "0.500000 1 2");
  CHECK(read(R"({"share": 0.125, "cpu": "1.5", "wait": "1m1.5s"})") == "0.125000 1500 61500000000");
  CHECK(read(R"({"share": 25e-3, "cpu": 2, "wait": "0"})") == "0.025000 2000 0");
  CHECK_THROWS_WITH(read(R"({"share": 1.5})"), Catch::Contains("share: must be a number from 0 to 1, not 1.5"));
  CHECK_THROWS_WITH(read(R"({"share": "0.5"})"), Catch::Contains("share: must be a number"));
  CHECK_THROWS_WITH(read(R"({"cpu": "-1"})"), Catch::Contains("cpu: must be a quantity"));
  for (const char* wrong : {R"({"wait": 30})", R"({"wait": "s"})", R"({"wait": "1d"})", R"({"wait": "9999999h"})"}) {
    CHECK_THROWS_WITH(read(wrong), Catch::Contains("wait: must be a duration"));
  }
}

TEST_CASE("members that are overloaded or templates run") {
  Cluster cluster(probe, {.plugin = "Unusual"});
  CHECK(cluster.add(node("a")).judge(pod("p")).pending_because("came first"));
  CHECK(cluster.add(node("b")).add(node("c")).judge(pod("p")).node == "c");
}

TEST_CASE("a gang is planned whole") {
  Cluster cluster(BUILD_DIR "/lib/hoist/libgang.so", {.profile = "batch"});
  const auto member = [](const char* name) {
    return pod(name).cpu("3").label("scheduling.x-k8s.io/pod-group", "team");
  };
  cluster.add(node("a")).add(
      Object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "default/team").set("spec.minMember", "2"));
  CHECK(cluster.submit({member("p"), member("q")}).fate("p").node.empty());
  CHECK(cluster.add(node("b")).fate("p").bound);
  CHECK(cluster.fate("q").bound);
}

Object approval(const char* decision) {
  return Object("example.com/v1", "Approval", "default/p")
      .set("spec", R"({"podUID": "uid-default/p", "node": "a", "decision": ")" + std::string(decision) + "\"}");
}

Strings verbs(Cluster& cluster) {
  Strings all;
  for (const Written& write : cluster.writes()) all.push_back(write.verb);
  return all;
}

TEST_CASE("Permit holds a placed pod, and PostBind or Unreserve follows once") {
  Cluster cluster(BUILD_DIR "/examples/approval/libapproval.so",
                  {.args = R"({"timeout": "1m"})", .profile = "default"});
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").cpu("3").label("example.com/needs-approval", "true"))
            .waits_because("nobody has approved"));
  CHECK(cluster.submit({pod("other").cpu("3")}).fate("other").pending_because("Insufficient cpu"));
  CHECK(verbs(cluster) == Strings{"delete", "create"});

  SECTION("approved") {
    CHECK(cluster.add(approval("Approved")).fate("p").bound);
    CHECK(verbs(cluster) == Strings{"delete", "create", "patch"});
    CHECK(cluster.events().size() == 1);
  }
  SECTION("denied") {
    CHECK(cluster.add(approval("Denied")).fate("other").bound);
    cluster.remove(pod("other")).advance_to(2 * second);
    CHECK(cluster.fate("p").pending_because("1 node(s) were not approved"));
    CHECK(cluster.remove(approval("Denied")).fate("p").waits_because("nobody has approved"));
  }
  SECTION("too late") {
    cluster.advance_to(59 * second);
    CHECK(cluster.fate("p").node == "a");
    cluster.advance_to(60 * second);
    CHECK(cluster.fate("p").pending_because("gave up waiting for plugin Approval"));
    CHECK(verbs(cluster) == Strings{"delete", "create", "delete"});
  }
  SECTION("refused by the API server") {
    CHECK(cluster.fail_next_binding("no").add(approval("Approved")).fate("p").pending_because("no"));
    CHECK(verbs(cluster) == Strings{"delete", "create", "delete"});
    CHECK(cluster.events().empty());
  }
}

TEST_CASE("a PostFilter plugin takes back only what was borrowed") {
  Cluster cluster(BUILD_DIR "/examples/elastic_quota/libelastic_quota.so", {.profile = "default"});
  const auto quota = [](const std::string& space, const std::string& min) {
    return Object("scheduling.x-k8s.io/v1alpha1", "ElasticQuota", space + "/quota").set("spec.min.cpu", min);
  };
  cluster.add(node("a")).add(quota("lab", "2")).add(quota("default", "4"));
  for (const char* name : {"lab/a", "lab/b", "lab/c", "lab/d"}) cluster.add(pod(name).cpu("1").on("a"));
  CHECK(cluster.place(pod("greedy").cpu("3")).node.empty());
  CHECK(cluster.place(pod("fair").cpu("2")).victims.size() == 2);
  CHECK(cluster.writes().back().body == R"({"status":{"used":{"cpu":"2000m","pods":"1"}}})");
}

TEST_CASE("a source arrives as an object") {
  Cluster cluster(BUILD_DIR "/examples/load_aware/libload_aware.so", {.args = R"({"source": "load"})"});
  cluster.add(node("a")).add(source("load", R"({"a": "3900m"})")).submit({pod("p")});
  CHECK(cluster.fate("p").pending_because("too busy"));
  CHECK(cluster.add(source("load", R"({"a": "1"})")).fate("p").bound);
}

}  // namespace
}  // namespace hoist::test
