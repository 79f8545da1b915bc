#include "storage_builders.hpp"

using namespace hoist::rig;

namespace {

const std::string too_many = "exceed max volume count";

Object exclusive_claim() { return bound_claim("c", "v").set("spec.accessModes", "[ReadWriteOncePod]"); }
Object pod_with_disk(const std::string& name, const std::string& disk) {
  return pod(name).set("spec.volumes", "[{name: disk, " + disk + "}]");
}

}  // namespace

TEST_CASE("a ReadWriteOncePod claim has one user at a time") {
  Rig cluster;
  cluster.add({node("a"), node("b"), volume("v"), exclusive_claim()});
  CHECK(cluster.place(pod_with("p1", {"c"})).node == "a");
  CHECK(cluster.place(pod_with("p2", {"c"})).pending_because("2 node(s) unavailable due to PersistentVolumeClaim"));
  cluster.remove_pod("p1");
  CHECK(cluster.run().node_of("p2") == "a");
}

TEST_CASE("preemption evicts every user of a ReadWriteOncePod claim, or none") {
  Rig cluster;
  cluster.add(
      {node("a"), node("b"), volume("v"), exclusive_claim(), pod("idle").on("b"), pod_with("x", {"c"}).on("b")});
  SECTION("on one node") {
    const Fate fate = cluster.add(pod_with("y", {"c"}).on("b")).place(pod_with("p", {"c"}).priority(1));
    CHECK(fate.node == "b");
    CHECK(fate.victims == Names{"x", "y"});
  }
  SECTION("on two") {
    cluster.add(pod_with("y", {"c"}).on("a"));
    CHECK(cluster.place(pod_with("p", {"c"}).priority(1)).pending_because("ReadWriteOncePod"));
  }
}

TEST_CASE("disks that pods name themselves clash by their kind's rule") {
  const auto [first, second, clash] = GENERATE(table<std::string, std::string, bool>({
      {"gcePersistentDisk: {pdName: d}", "gcePersistentDisk: {pdName: d, readOnly: true}", true},
      {"gcePersistentDisk: {pdName: d}", "iscsi: {iqn: d}", false},
      {"iscsi: {iqn: d, readOnly: true}", "iscsi: {iqn: d, readOnly: true}", false},
      {"awsElasticBlockStore: {volumeID: d, readOnly: true}", "awsElasticBlockStore: {volumeID: d, readOnly: true}",
       true},
      {"rbd: {image: d, monitors: [m1, m2]}", "rbd: {image: d, monitors: [m2], pool: rbd}", true},
      {"rbd: {image: d, monitors: [m1]}", "rbd: {image: d, monitors: [m2]}", false},
  }));
  CAPTURE(first, second);
  Rig cluster;
  cluster.add({node("a"), pod_with_disk("x", first).on("a")});
  CHECK(cluster.place(pod_with_disk("p", second)).pending_because("no available disk") == clash);
}

TEST_CASE("a node's limit counts distinct volumes") {
  Rig cluster;
  cluster.add({volume_limit("a", 2), delayed_class("fast"), volume("v1"), volume("v2"), bound_claim("c1", "v1"),
               bound_claim("c2", "v2"), claim("c3", "fast")});
  cluster.add({node("a"), pod_with("x", {"c1"}).on("a"), pod_with("y", {"c1"}).on("a")});
  const auto attachment = [](const std::string& volume) {
    return storage_object("VolumeAttachment", volume)
        .set("spec", "{nodeName: a, source: {persistentVolumeName: " + volume + "}}");
  };

  SECTION("of pods") {
    CHECK(cluster.place(pod_with("p1", {"c2"})).node == "a");
    CHECK(cluster.place(pod_with("p2", {"c1", "c2"})).node == "a");
    CHECK(cluster.place(pod_with("p3", {"c3"})).pending_because(too_many));
    CHECK(cluster.add(volume_limit("a", 3)).run().node_of("p3") == "a");
  }
  SECTION("and of attachments") {
    cluster.add({attachment("v1"), attachment("v2")});
    CHECK(cluster.place(pod_with("p", {"c3"})).pending_because(too_many));
    cluster.remove(attachment("v2"));
    CHECK(cluster.run().node_of("p") == "a");
  }
  SECTION("ephemeral ones too") {
    CHECK(cluster.place(pod_with_ephemeral("p1", "fast")).node == "a");
    CHECK(cluster.place(pod_with_ephemeral("p2", "fast")).pending_because(too_many));
  }
  SECTION("so preemption must evict all users of one") {
    cluster.add({pod_with("z", {"c2"}).on("a").priority(5), pod("idle").on("a")});
    CHECK(cluster.place(pod_with("p", {"c3"}).priority(1)).victims == Names{"x", "y"});
  }
}

TEST_CASE("built-in kinds of volume count for the CSI driver that replaced them") {
  Rig cluster;
  cluster.add({node("a"), volume_limit("a", 1, "ebs.csi.aws.com"), delayed_class("gp2", "kubernetes.io/aws-ebs"),
               claim("c", "gp2"), pod_with_disk("x", "awsElasticBlockStore: {volumeID: d}").on("a")});
  CHECK(cluster.place(pod_with("p", {"c"})).pending_because(too_many));
}

TEST_CASE("preemption looks only where the pod's volume is, and leaves the books as they were") {
  Rig cluster;
  cluster.add({node("a"), node("b"), local_class(), local_volume("v1", "b"), local_volume("v2", "b"),
               claim("c1", "local"), claim("c2", "local"), claim("c3", "local"), pod("x").cpu("4").on("a"),
               pod("y").cpu("3").on("b").priority(1)});
  CHECK(cluster.place(pod_with("spared", {"c1"}).priority(1)).node == "b");
  const Fate fate = cluster.place(pod_with("p", {"c2"}).cpu("3").priority(2));
  CHECK(fate.node == "b");
  CHECK(fate.victims == Names{"y"});
  CHECK(cluster.place(pod_with("late", {"c3"}).priority(9)).pending_because("2 Preemption is not helpful"));
}

TEST_CASE("a volume's older zone label matches a node's newer one, and unlabelled nodes pass") {
  Rig cluster;
  cluster.add({node("a").zone("z1"), node("b").zone("z2"), node("c"),
               node("d").label("topology.kubernetes.io/region", "r"),
               volume("v").label("failure-domain.beta.kubernetes.io/zone", "z2__z3"), bound_claim("c", "v"),
               pod_with("p", {"c"})});
  CHECK(cluster.feasible("p") == Names{"b", "c"});
}
