#include <hoist/test.hpp>

#include "catch.hpp"

namespace hoist::test {
namespace {

using Catch::Contains;
using Scores = std::map<std::string, int>;

std::string bundled(const std::string& name) { return BUILD_DIR "/lib/hoist/lib" + name + ".so"; }
std::string example(const std::string& name) { return BUILD_DIR "/examples/" + name + "/lib" + name + ".so"; }

Object asking(const std::string& name, const std::string& cpu) {
  return pod(name).cpu(cpu).set("spec.containers", R"([{"resources": {"requests": {"cpu": ")" + cpu + "\"}}}]");
}

TEST_CASE("the kit keeps resource columns as pods and nodes come and go") {
  Cluster cluster(bundled("resource_fit"), {.plugin = "NodeResourcesFit"});
  cluster.add(node("a").cpu("2"));
  CHECK(cluster.place(asking("p", "3")).pending_because("0/1 nodes are available: 1 Insufficient cpu."));
  CHECK(cluster.place(asking("p", "1500m")).node == "a");
  CHECK(cluster.judge(asking("q", "1")).node.empty());

  cluster.add(node("a").cpu("3"));
  CHECK(cluster.judge(asking("q", "1")).node == "a");
  CHECK(cluster.judge(asking("q", "2")).node.empty());
  cluster.remove(pod("p"));
  CHECK(cluster.judge(asking("q", "2")).node == "a");

  for (int i = 0; i < 70; ++i) cluster.add(node("n" + std::to_string(i)).cpu(i == 69 ? "9" : "1"));
  CHECK(cluster.judge(asking("q", "2")).feasible == std::vector<std::string>{"a", "n69"});
  cluster.remove(node("n69"));
  CHECK(cluster.judge(asking("q", "2")).feasible == std::vector<std::string>{"a"});
}

TEST_CASE("the kit gives a plugin its input as written") {
  const char* tree = R"({"partitions": [{"queues": [{"name": "default", "resources": {"max": {"vcore": 1}}}]}]})";
  Cluster cluster(bundled("headroom"), {.inputs = {{"queues", tree}}});
  CHECK(cluster.add(node("a")).place(pod("p").cpu("2")).pending_because("cpu asked 2, left 1"));
}

TEST_CASE("the kit tells a plugin of running pods") {
  Cluster cluster(bundled("ports"));
  const char* listens = R"([{"ports": [{"hostPort": 80, "protocol": "TCP"}]}])";
  cluster.add(node("a")).add(node("b")).add(pod("old").set("spec.containers", listens).on("a"));
  CHECK(cluster.place(pod("new").set("spec.containers", listens)).node == "b");
  CHECK(
      cluster.place(pod("third").set("spec.containers", listens)).pending_because("2 node(s) didn't have free ports"));
}

TEST_CASE("the kit scales scores") {
  Cluster prices(example("cheapest"));
  const std::string cents = "example.com/cents-per-hour";
  prices.add(node("dear").label(cents, "40")).add(node("cheap").label(cents, "10")).add(node("unpriced"));
  CHECK(prices.judge(pod("p")).scores == Scores{{"dear", 25}, {"cheap", 100}, {"unpriced", 0}});

  Cluster taints(bundled("taints"), {.plugin = "TaintToleration"});
  taints.add(node("shy").set("spec.taints", R"([{"key": "k", "effect": "PreferNoSchedule"}])")).add(node("plain"));
  CHECK(taints.judge(pod("p")).scores == Scores{{"shy", 0}, {"plain", 100}});
}

TEST_CASE("the kit passes arguments, asks PreFilter, and reports failures") {
  const std::string seats = "example.com/licence-seats";
  Cluster cluster(example("licences"), {.args = R"({"seats": 3})"});
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").annotation(seats, "2")).node == "a");
  CHECK(cluster.place(pod("q").annotation(seats, "2")).pending_because("2 of 3 are taken"));
  CHECK(cluster.place(pod("q").annotation(seats, "many")).pending_because("plugin Licences failed: "));

  CHECK_THROWS_WITH(Cluster(example("licences"), {.args = R"({"seets": 3})"}), Contains("seats"));
  CHECK_THROWS_WITH(Cluster(example("licences"), {.args = R"({"seats": -1})"}), Contains("must be a whole number"));
  CHECK_THROWS_WITH(Cluster(example("licences"), {.plugin = "Other"}), Contains("has no plugin"));
  CHECK_THROWS_WITH(cluster.add(pod("r").on("nowhere")), Contains("no node \"nowhere\""));
}

TEST_CASE("the kit gives annotations, objects, inputs, timers, and only declared fields") {
  Cluster cluster(BUILD_DIR "/tests/test_kit/libtest_kit_probe.so", {.inputs = {{"notes", R"({"greeting": "a\tb"})"}}});
  const Object colour = Object("example.com/v1", "Colour", "sky").set("spec.hue", "210");
  cluster.add(node("a")).add(colour).advance_to(4 * second);
  using Notes = std::map<std::string, std::string>;
  CHECK(cluster.place(pod("p").set("spec.containers", R"([{"name": "main", "image": "app"}])")).annotations ==
        Notes{{"greeting", "a\tb"}, {"greeted", "0"}, {"hue", "210"}, {"rang", "no"}, {"sees", "app"}});

  cluster.remove(colour).advance_to(5 * second);
  CHECK(cluster.place(pod("q")).annotations ==
        Notes{{"greeting", "a\tb"}, {"greeted", "1"}, {"hue", ""}, {"rang", "yes"}, {"sees", ""}});
}

TEST_CASE("the kit refuses malformed JSON") {
  for (const char* text : {"", "{", "[1,]", "{a: 1}", "\"open", "\"\\", "1 2", "--1", R"({"a" 1})"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(pod("p").set("spec.x", text), Contains("JSON: expected"));
  }
}

}  // namespace
}  // namespace hoist::test
