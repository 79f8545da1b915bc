#include "catch.hpp"
#include "rig/rig.hpp"

using namespace hoist::rig;

namespace {

Object with_port(const std::string& name, const std::string& port) {
  return pod(name).set("container.ports", "[{containerPort: 80, hostPort: 8080, " + port + "}]");
}

Object requiring(const std::string& name, const std::string& terms) {
  return pod(name).set("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
                       terms);
}

std::string named(const std::string& node) { return "{key: metadata.name, operator: In, values: [" + node + "]}"; }

}  // namespace

TEST_CASE("a host port clashes on one address, or on all") {
  Rig cluster;
  cluster.add(node("a"));
  CHECK(cluster.place(with_port("one", "hostIP: 10.0.0.1")).node == "a");
  CHECK(cluster.place(with_port("two", "hostIP: 10.0.0.2")).node == "a");
  CHECK(cluster.place(with_port("udp", "protocol: UDP")).node == "a");
  CHECK(cluster.place(with_port("all", "hostIP: 0.0.0.0")).pending_because("didn't have free ports"));
  cluster.remove_pod("one");
  cluster.remove_pod("two");
  CHECK(cluster.run().node_of("all") == "a");
}

TEST_CASE("a gated pod is not attempted until its gates are removed") {
  Rig cluster;
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").set("spec.schedulingGates", "[{name: quota}, {name: review}]")).message ==
        "waiting for scheduling gates: [quota review]");
  CHECK(cluster.stats("NodeResourcesFit").filter_calls == 0);
  CHECK(cluster.place(pod("p")).node == "a");
}

TEST_CASE("a pod whose ResourceClaim is missing stays pending") {
  Rig cluster;
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").set("spec.resourceClaims", "[{name: gpu, resourceClaimName: gpu}]"))
            .pending_because("could not find ResourceClaim"));
}

TEST_CASE("a pod that is pinned by name visits only that node") {
  Rig cluster;
  cluster.add({node("a"), node("b").cpu("1"), node("c")});
  CHECK(cluster.place(requiring("p", "[{matchFields: [" + named("c") + "]}]")).node == "c");
  CHECK(cluster.place(requiring("q", "[{matchFields: [" + named("b") + "]}]").cpu("2"))
            .pending_because("1 Insufficient cpu, 2 node(s) didn't satisfy plugin(s) [NodeAffinity]."));
  CHECK(cluster.place(requiring("r", "[{matchFields: [" + named("a") + ", " + named("c") + "]}]")).message ==
        "0/3 nodes are available: pod affinity terms conflict.");

  CHECK(cluster.place(requiring("s", "[{matchFields: [" + named("later") + "]}]")).node.empty());
  CHECK(cluster.add(node("later")).run().node_of("s") == "later");
}

TEST_CASE("addedAffinity holds for every pod") {
  Rig cluster({{with_args(profile(), "NodeAffinity", R"({"addedAffinity": {
    "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
      {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}]}}})")}});
  cluster.add({node("a"), node("b").label("pool", "x")});
  CHECK(cluster.place(pod("p")).node == "b");
  CHECK(cluster.place(pod("q").set("spec.nodeSelector", "{pool: z}"))
            .pending_because("1 node(s) didn't match Pod's node affinity/selector, "
                             "1 node(s) didn't match scheduler-enforced node affinity"));
}

TEST_CASE("a pod wakes when a taint or a cordon is lifted") {
  Rig cluster;
  cluster.add(
      {node("a").set("spec.taints", "[{key: k, effect: NoSchedule}]"), node("b").set("spec.unschedulable", "true")});
  CHECK(cluster.place(pod("p").cpu("3"))
            .pending_because("1 node(s) had untolerated taint(s), 1 node(s) were unschedulable"));
  CHECK(cluster.add(node("b")).run().node_of("p") == "b");
  CHECK(cluster.place(pod("q").cpu("3")).node.empty());
  CHECK(cluster.add(node("a")).run().node_of("q") == "a");
}

TEST_CASE("an image is worth its size times the share of nodes that have it") {
  Rig cluster;
  cluster.add({node("a").set("status.images", "[{names: ['app:1'], sizeBytes: 1048576000}]"), node("b"), pod("p")});
  for (int cached = 0; cached < 2; ++cached) CHECK(cluster.scores("p", "ImageLocality").at("a") == 48);  // 477 / 977
  cluster.add({node("c"), node("d")});
  CHECK(cluster.scores("p", "ImageLocality").at("a") == 23);  // 227 / 977
}
