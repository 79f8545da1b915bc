#include "catch.hpp"
#include "rig/rig.hpp"

using namespace hoist::rig;

namespace {

Object web(const std::string& name) { return pod(name).label("app", "web"); }

}  // namespace

TEST_CASE("replicas with zone affinity to themselves go to the only node that has a zone") {
  Rig cluster;
  cluster.add({node("bare").cpu("64"), node("zoned").zone("z1")});
  CHECK(cluster.place(web("one").affine("web", zone_key)).node == "zoned");
  CHECK(cluster.place(web("two").affine("web", zone_key)).node == "zoned");
}

TEST_CASE("a pod waits for the pod that it is affine to, though that comes later") {
  Rig cluster;
  cluster.add({node("a"), node("b"), pod("cache").priority(9).affine("web", host_key), web("server")}).run();
  CHECK(cluster.node_of("server") == "a");
  CHECK(cluster.node_of("cache") == "a");
}

TEST_CASE("a placed pod's anti-affinity follows its node to another zone") {
  Rig cluster;
  cluster.add({node("a").zone("z1"), node("b").zone("z2"), node("c").zone("z1"),
               pod("loner").anti_affine("web", zone_key).on("a"), web("p")});
  CHECK(cluster.feasible("p") == Names{"b"});
  cluster.add(node("a").zone("z2"));
  CHECK(cluster.feasible("p") == Names{"c"});
  cluster.remove_node("a");
  CHECK(cluster.feasible("p") == Names{"b", "c"});
}

TEST_CASE("a term follows the labels of namespaces") {
  Rig cluster;
  cluster.add({node("a"), node("b"), web("shop/server").on("a"),
               pod("p").set("spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
                            "[{topologyKey: kubernetes.io/hostname, labelSelector: {}, "
                            "namespaceSelector: {matchLabels: {tier: noisy}}}]")});
  CHECK(cluster.feasible("p") == Names{"a", "b"});
  cluster.add(object("v1", "Namespace", "shop").label("tier", "noisy"));
  CHECK(cluster.feasible("p") == Names{"b"});
  cluster.add(object("v1", "Namespace", "shop"));
  CHECK(cluster.feasible("p") == Names{"a", "b"});
}

TEST_CASE("the default spread takes its peers from the pod's controller") {
  const auto [version, kind, selector] = GENERATE(table<std::string, std::string, std::string>({
      {"apps/v1", "ReplicaSet", "{matchLabels: {app: web}}"},
      {"apps/v1", "StatefulSet", "{matchExpressions: [{key: app, operator: In, values: [web]}]}"},
      {"v1", "ReplicationController", "{app: web}"},
  }));
  Rig cluster;
  cluster.add({node("a").zone("z1"), node("b").zone("z1"), node("c").zone("z2"), node("d")});
  int count = 0;
  for (const char* host : {"a", "a", "b", "c", "d", "d", "d"}) cluster.add(web(std::to_string(++count)).on(host));
  cluster.add(web("p").set("metadata.ownerReferences",
                           "[{apiVersion: " + version + ", kind: " + kind + ", name: web, controller: true}]"));
  CHECK(cluster.scores("p", "PodTopologySpread").empty());

  const Object owner =
      object(version, kind, "web")
          .set("spec.selector", selector)
          .set("spec.replicas", "0")
          .set("spec.template", "{metadata: {labels: {app: web}}, spec: {containers: [{name: main}]}}");
  cluster.add(owner);
  CHECK(cluster.scores("p", "PodTopologySpread") ==
        std::map<std::string, int>{{"a", 100}, {"b", 114}, {"c", 170}, {"d", 200}});
  cluster.remove(owner);
  CHECK(cluster.scores("p", "PodTopologySpread").empty());
}

TEST_CASE("a strict spread counts a zone for as long as it has a node") {
  Rig cluster;
  cluster.add({node("a").zone("z1"), node("full").zone("z2").cpu("0"), web("running").on("a")});
  CHECK(cluster.place(web("p").cpu("1").spread("web", zone_key)).pending_because("didn't match pod topology spread"));
  cluster.remove_node("full");
  CHECK(cluster.run().node_of("p") == "a");
}

TEST_CASE("a strict spread over many nodes fills them in rounds") {
  Rig cluster;
  std::vector<Object> objects;
  for (int i = 0; i < 150; ++i) objects.push_back(node("n" + std::to_string(i)).cpu(i % 7 == 0 ? "64" : "4"));
  for (int i = 0; i < 450; ++i) objects.push_back(web("p" + std::to_string(i)).cpu("1").spread("web", host_key));
  cluster.add(objects).run();
  REQUIRE(cluster.placements.size() == 450);
  std::map<hoist::Value, size_t> counts;
  for (size_t i = 0; i < 450; ++i) REQUIRE(counts[cluster.placements[i].node]++ == i / 150);
}
