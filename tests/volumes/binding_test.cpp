#include "rig/local_plugin.hpp"
#include "storage_builders.hpp"

using namespace hoist::rig;

namespace {

std::string last_choice(const Rig& cluster) {
  REQUIRE_FALSE(cluster.placements.empty());
  return cluster.placements.back().annotations.at(0).second;
}

Object pool(const std::string& node, const std::string& capacity) {
  return storage_object("CSIStorageCapacity", "csi/" + node)
      .set_text("storageClassName", "fast")
      .set_text("capacity", capacity)
      .set_text(std::string("nodeTopology.matchLabels[") + host_key + "]", node);
}

Object tracking_driver() { return storage_object("CSIDriver", driver).set("spec.storageCapacity", "true"); }

}  // namespace

TEST_CASE("a pod without claims or disks is never shown to a volume plugin") {
  Rig cluster;
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").set("spec.volumes", "[{name: tmp, emptyDir: {}}]")).node == "a");
  for (const char* plugin : {"VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding", "VolumeZone"}) {
    CHECK(cluster.stats(plugin).pre_filter_calls + cluster.stats(plugin).filter_calls == 0);
  }
}

TEST_CASE("a volume goes to one pod, and comes free when that pod leaves") {
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), local_volume("large", "b", "9Gi"), local_volume("small", "b"),
               claim("c1", "local"), claim("c2", "local"), claim("c3", "local")});
  CHECK(cluster.place(pod_with("p1", {"c1"})).node == "b");
  CHECK(last_choice(cluster) == "c1=volume/small");
  CHECK(cluster.place(pod_with("p2", {"c2"})).node == "b");
  CHECK(last_choice(cluster) == "c2=volume/large");
  CHECK(cluster.place(pod_with("p3", {"c3"})).pending_because("2 node(s) " + no_volume));

  cluster.add(node("b").label("edited", "yes"));
  CHECK(cluster.run().fate("p3").pending_because(no_volume));
  cluster.remove_pod("p1");
  CHECK(cluster.run().node_of("p3") == "b");
  CHECK(last_choice(cluster) == "c3=volume/small");
}

TEST_CASE("each claim of a pod needs a volume of its own") {
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), local_volume("a1", "a"), local_volume("b1", "b"),
               claim("c1", "local"), claim("c2", "local")});
  CHECK(cluster.place(pod_with("p", {"c1", "c2"})).pending_because(no_volume));
  CHECK(cluster.add(local_volume("b2", "b")).run().node_of("p") == "b");
  CHECK(last_choice(cluster) == "c1=volume/b1,c2=volume/b2");
}

TEST_CASE("a volume must suit the claim in every respect") {
  const auto [path, value] = GENERATE(table<std::string, std::string>({{"spec.volumeMode", "Block"},
                                                                       {"spec.accessModes", "[ReadOnlyMany]"},
                                                                       {"spec.capacity.storage", "1G"},
                                                                       {"spec.storageClassName", "other"},
                                                                       {"spec.volumeAttributesClassName", "gold"},
                                                                       {"spec.claimRef", "{namespace: x, name: c}"},
                                                                       {"status.phase", "Released"},
                                                                       {"metadata.labels.tier", "cold"}}));
  CAPTURE(path);
  Rig cluster;
  cluster.add({node("a"), local_class(), volume("v").label("tier", "hot").set(path, value),
               claim("c", "local").set("spec.selector", "{matchLabels: {tier: hot}}")});
  CHECK(cluster.place(pod_with("p", {"c"})).pending_because(no_volume));
  CHECK(cluster.add(volume("v").label("tier", "hot")).run().node_of("p") == "a");
}

TEST_CASE("a volume that is reserved for the claim is the only one that it takes") {
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), local_volume("free", "a"), claim("c", "local"),
               local_volume("ours", "b").set("spec.claimRef", "{namespace: default, name: c}"), pod_with("p", {"c"})});
  CHECK(cluster.feasible("p") == Names{"b"});
}

TEST_CASE("pods that share a delayed claim follow the first, until the last has left") {
  const std::string storage_class = GENERATE("local", "fast");
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), delayed_class("fast"), local_volume("va", "a"),
               local_volume("vb", "b"), claim("c", storage_class)});
  CHECK(cluster.place(pod_with("p1", {"c"}).cpu("1")).node == "a");
  CHECK(cluster.place(pod_with("p2", {"c"}).cpu("1")).node == "a");
  cluster.remove_pod("p1");
  cluster.add(pod_with("p3", {"c"}));
  CHECK(cluster.feasible("p3") == Names{"a"});
  cluster.remove_pod("p2");
  CHECK(cluster.feasible("p3") == Names{"a", "b"});
}

TEST_CASE("the books are rebuilt from annotations, and lapse when the claim is bound elsewhere") {
  Rig cluster;
  cluster.add({node("a"), pod_with("p1", {"c1"}).on("a").annotation("hoist.dev/volumes", "c1=volume/v,x=new,=,c1")});
  cluster.add({local_class(), volume("v"), claim("c1", "local"), claim("c2", "local")});
  CHECK(cluster.place(pod_with("p2", {"c2"})).pending_because(no_volume));
  CHECK(cluster.add(bound_claim("c1", "v")).run().fate("p2").pending_because(no_volume));
  CHECK(cluster.add(bound_claim("c1", "other")).run().node_of("p2") == "a");
}

TEST_CASE("storage capacity") {
  Rig cluster;
  cluster.add({node("a"), node("b"), node("c"), delayed_class("fast"), pool("a", "5Gi"), pool("b", "15Gi"),
               claim("c1", "fast", "10Gi"), claim("c2", "fast", "10Gi"), pod_with("p1", {"c1"})});
  CHECK(cluster.feasible("p1") == Names{"a", "b", "c"});
  CHECK(cluster.add(tracking_driver()).feasible("p1") == Names{"b"});

  SECTION("the largest volume counts before the total") {
    cluster.add({pool("a", "5Gi").set_text("maximumVolumeSize", "10Gi"),
                 pool("b", "15Gi").set_text("maximumVolumeSize", "9Gi")});
    CHECK(cluster.feasible("p1") == Names{"a"});
  }
  SECTION("is not promised twice") {
    CHECK(cluster.run().node_of("p1") == "b");
    CHECK(last_choice(cluster) == "c1=new/csi/b");
    CHECK(cluster.place(pod_with("p2", {"c2"})).pending_because("3 node(s) did not have enough free storage"));
    cluster.add({bound_claim("c1", "made"), volume("made")});
    CHECK(cluster.run().node_of("p2") == "b");
  }
  SECTION("goes with its object") {
    cluster.remove(pool("b", "15Gi"));
    CHECK(cluster.feasible("p1").empty());
  }
}

TEST_CASE("an ephemeral volume is a claim that the pod must own") {
  const Object scratch = pod_with_ephemeral("p", "local");
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), local_volume("v", "b")});
  SECTION("made from its template") {
    CHECK(cluster.place(scratch).node == "b");
    CHECK(last_choice(cluster) == "p-tmp=volume/v");
  }
  SECTION("not yet made") {
    cluster.add(scratch).remove(claim("p-tmp", "local"));
    CHECK(cluster.run().fate("p").pending_because(
        "waiting for ephemeral volume controller to create the persistentvolumeclaim \"p-tmp\""));
  }
  SECTION("someone else's") {
    cluster.add({claim("p-tmp", "local"), scratch});
    CHECK(cluster.run().fate("p").pending_because("PVC default/p-tmp was not created for pod default/p"));
  }
}

TEST_CASE("a claim that no node can serve says why") {
  Rig cluster;
  cluster.add({node("a"), bound_claim("dangling", "gone"), bound_claim("lost", "gone").set("status.phase", "Lost"),
               bound_claim("leaving", "v").set_text("metadata.deletionTimestamp", "2025-01-01T00:00:00Z")});
  CHECK(cluster.place(pod_with("p1", {"dangling"})).pending_because("persistentvolume \"gone\" not found"));
  CHECK(cluster.place(pod_with("p2", {"lost"})).pending_because("bound to non-existent persistentvolume \"gone\""));
  CHECK(cluster.place(pod_with("p3", {"leaving"})).pending_because("\"leaving\" is being deleted"));
}

TEST_CASE("a placement asks for the writes that bind its claims, and waits for them") {
  Rig cluster;
  cluster.add({node("a"), local_class(), delayed_class("fast"), volume("v").set_text("metadata.resourceVersion", "7"),
               claim("c1", "local").set_text("metadata.uid", "u1"),
               claim("c2", "fast").set_text("metadata.resourceVersion", "8")});
  cluster.place(pod_with("p", {"c1", "c2"}));
  Names pre_bind;
  for (const auto& action : cluster.placements.at(0).pre_bind) pre_bind.push_back(action.name + " " + action.argument);
  CHECK(pre_bind ==
        Names{R"(v {"metadata":{"resourceVersion":"7","annotations":{"pv.kubernetes.io/bound-by-controller":"yes"}},)"
              R"("spec":{"claimRef":{"namespace":"default","name":"c1","uid":"u1","apiVersion":"v1",)"
              R"("kind":"PersistentVolumeClaim"}}})",
              "c1 metadata.annotations[pv.kubernetes.io/bind-completed]",
              R"(c2 {"metadata":{"resourceVersion":"8","annotations":{"volume.kubernetes.io/selected-node":"a"}}})",
              "c2 metadata.annotations[pv.kubernetes.io/bind-completed]"});
}

namespace {

/// Proposes the first two pods together, on the first node, whenever a third finds no place.
struct PairUp {
  static void post_filter(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Trial /*trial*/,
                          hoist::Proposal& proposal) {
    if (pod.name() != "trigger") return;
    proposal.place(hoist::PodId{0}, hoist::NodeId{0});
    proposal.place(hoist::PodId{1}, hoist::NodeId{0});
  }
};

}  // namespace

TEST_CASE("two pods of one proposal cannot count on the same volume") {
  const bool enough = GENERATE(false, true);
  Rig cluster({.profiles = {with<PairUp>("PairUp")}});
  cluster.add({node("a"), local_class(), volume("v1"), claim("c1", "local"), claim("c2", "local")});
  if (enough) cluster.add(volume("v2"));
  cluster.add({pod_with("p1", {"c1"}), pod_with("p2", {"c2"}), pod("trigger").cpu("9").priority(1)}).step();
  CHECK(cluster.placements.size() == (enough ? 2 : 0));
  CHECK(cluster.run().node_of("p1") == "a");
  CHECK(cluster.node_of("p2") == (enough ? "a" : ""));
}
