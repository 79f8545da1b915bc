"""`hoist plan` and `hoist rollout` on clusters whose pods claim devices."""

from device_objects import allocated, claim_template, device_class, gpu_node, uses, uses_template
from harness import HoistTest, node, pending, placed, pod, resource, template, workload

BASICS = [
    device_class(),
    claim_template("gpu"),
    claim_template("two", {"name": "gpu", "exactly": {"deviceClassName": "gpu", "count": 2}}),
]


def owned_by(kind):
    return {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": "owner", "controller": True}]}


def replicas(count, name="train"):
    return workload("Deployment", name, count, template(name, "1", **uses_template("gpu")))


class Plans(HoistTest):
    def plan(self, objects, *flags, status=0):
        return self.json("plan", "-f", self.write("cluster.json", objects), *flags, status=status)

    def test_a_new_nodes_daemon_takes_its_device_also_in_the_saved_cluster(self):
        daemon = pod("monitor-a", on="a", metadata=owned_by("DaemonSet"), **uses_template("gpu"))
        daemon["status"] = {
            "resourceClaimStatuses": [{"name": daemon["spec"]["resourceClaims"][0]["name"], "resourceClaimName": "c"}]
        }
        cluster = [*BASICS, *gpu_node("a", 2), allocated("c", "a", ["gpu-0"], "monitor-a"), daemon, replicas(5)]
        self.assertEqual([row["count"] for row in self.plan(cluster, "--save", "after.json")["add"]], [4])
        after = self.json("schedule", "-f", "after.json", "-f", self.write("more.json", [replicas(1, "more")]))
        self.assertEqual(list(pending(after)), ["default/more-0"])

    def test_nodes_with_other_devices_are_another_type(self):
        result = self.plan([*BASICS, node("a", "16"), *gpu_node("b", 2), replicas(4)])
        self.assertEqual([(row["like"], row["count"]) for row in result["add"]], [("b", 1)])

    def test_a_move_frees_a_device(self):
        cluster = [*BASICS, pod("large", **uses_template("two"))]
        for name in "ab":
            running = pod(f"on-{name}", on=name, metadata=owned_by("ReplicaSet"), **uses(f"of-{name}"))
            cluster += [*gpu_node(name, 2), allocated(f"of-{name}", name, ["gpu-0"], f"on-{name}"), running]
        result = self.plan(cluster, "--make-room", "large")
        (move,) = result["moves"]
        self.assertEqual(placed(result), {"default/large": move["from"]})

    def test_a_rollout_says_that_it_does_not_enforce_a_quota_on_devices(self):
        quota = resource("v1", "ResourceQuota", "q", spec={"hard": {"gpu.deviceclass.resource.k8s.io/devices": "1"}})
        files = self.write("cluster.json", [*BASICS, *gpu_node("a", 2), quota]), self.write("new.json", [replicas(2)])
        (warning,) = self.json("rollout", "-f", files[0], "--apply", files[1])["warnings"]
        self.assertIn("gpu.deviceclass.resource.k8s.io/devices, which is not enforced", warning)
