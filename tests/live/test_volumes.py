"""Volumes under the shipped RBAC. Kubernetes' own controller binds claims, and the tests play the provisioner."""

import threading

from control_plane import object_path, program
from harness import HOST, ZONE, node, resource
from rig import LiveTest, pod, shared_plane

DRIVER, STORAGE = "csi.example.com", "storage.k8s.io/v1"
SELECTED = "volume.kubernetes.io/selected-node"


def delayed_class(name, provisioner):
    return resource(STORAGE, "StorageClass", name, provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer")


def claim(name, storage_class):
    spec = {"storageClassName": storage_class, "accessModes": ["ReadWriteOnce"]}
    return resource("v1", "PersistentVolumeClaim", name, spec=spec | {"resources": {"requests": {"storage": "1Gi"}}})


def volume(name, storage_class, on=None, labels=None, **spec):
    spec |= {"storageClassName": storage_class, "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    spec["csi"] = {"driver": DRIVER, "volumeHandle": name}
    if on:
        terms = [{"matchExpressions": [{"key": HOST, "operator": "In", "values": [on]}]}]
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}}
    return resource("v1", "PersistentVolume", name, {"labels": labels or {}}, spec=spec)


def user(name, claim_name, cpu="1"):
    return pod(name, cpu, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": claim_name}}])


class VolumeTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(node("a", zone="east"), node("b", "2", zone="west"))
        self.create(delayed_class("local", "kubernetes.io/no-provisioner"), delayed_class("dynamic", DRIVER))

    def create(self, *objects):
        """No controller runs that would lift the finalizers of volumes and claims."""
        stored = super().create(*objects)
        for made in objects:
            if made["kind"].startswith("PersistentVolume"):
                self.patch(made, metadata={"finalizers": None})
        return stored

    def get(self, made):
        return self.plane.call("GET", object_path(made))

    def patch(self, made, **changes):
        self.plane.call("PATCH", object_path(made), changes)

    def selected_node(self, made):
        return self.eventually(lambda: self.get(made)["metadata"].get("annotations", {}).get(SELECTED), "a node")

    def owner(self, made):
        return self.eventually(lambda: self.get(made)["spec"].get("claimRef"), "the volume to be claimed")


class WithController(VolumeTest):
    @classmethod
    def setUpClass(cls):
        plane = shared_plane()
        flags = ["--controllers=persistentvolume-binder", "--pvclaimbinder-sync-period=1s", "--leader-elect=false"]
        command = [program("kube-controller-manager"), f"--kubeconfig={plane.kubeconfig}", "--secure-port=0", *flags]
        controller = plane.spawn("controller-manager", command)
        cls.addClassCleanup(controller.wait)
        cls.addClassCleanup(controller.kill)

    def provision(self, made):
        stored = self.get(made)["metadata"]
        owner = {key: stored[key] for key in ("namespace", "name", "uid")}
        self.create(volume(f"pv-{owner['uid']}", "dynamic", self.selected_node(made), claimRef=owner))

    def test_each_volume_goes_to_one_claim_and_is_written_before_the_binding(self):
        volumes = {where: volume(f"on-{where}", "local", where) for where in "ab"}
        self.create(*volumes.values(), *(claim(name, "local") for name in "xyz"), *(user(name, name) for name in "xyz"))
        self.eventually(lambda: {self.get(v)["status"]["phase"] for v in volumes.values()} == {"Available"}, "volumes")
        at_binding = {}

        def rule(exchange):
            if name := exchange.bound_pod:
                at_binding[name] = self.get(claim(name, "local"))["spec"].get("volumeName")

        replica = self.serve(proxy=self.proxy(rule))
        self.wait_for_refusal("z", "2 node(s) didn't find available persistent volumes to bind")
        self.assertEqual((self.node_of("x"), self.node_of("y")), ("a", "b"))
        self.assertEqual(at_binding, {"x": "on-a", "y": "on-b"})
        self.assertEqual(self.owner(volumes["b"])["uid"], self.get(claim("y", "local"))["metadata"]["uid"])
        self.assertNotRegex(replica.log, "403", "configs/deploy/rbac.yaml may lack a rule")

        self.create(volume("late", "local", "b"))
        self.assertEqual(self.node_of("z"), "b")

    def test_a_pod_keeps_its_room_while_its_volume_is_made_even_across_a_restart(self):
        data = claim("data", "dynamic")
        self.create(data, user("db", "data", "3"))
        first = self.serve()
        self.assertEqual(self.selected_node(data), "a")
        self.create(pod("rival", "3"), pod("small"))
        self.wait_for_refusal("rival", "2 Insufficient cpu")
        self.node_of("small")
        self.assertNotIn("db", self.bindings())
        first.kill()
        self.serve().wait_for_log("scheduling\n")
        self.provision(data)
        self.assertEqual(self.node_of("db"), "a")
        self.assertNotIn("rival", self.bindings())

    def test_pods_that_share_a_claim_follow_its_volume(self):
        shared = claim("shared", "dynamic")
        self.create(shared, *(user(name, "shared") for name in "xyz"))
        self.serve()
        self.provision(shared)
        self.assertEqual({self.node_of(name) for name in "xyz"}, {self.selected_node(shared)})

    def test_bound_volumes_bring_their_zone_and_count_toward_a_limit(self):
        limit = {"drivers": [{"name": DRIVER, "nodeID": "b", "allocatable": {"count": 1}}]}
        self.create(resource(STORAGE, "CSINode", "b", spec=limit), user("x", "x"))
        self.serve()
        self.wait_for_refusal("x", 'persistentvolumeclaim "x" not found')
        self.create(*(volume(name, "", labels={ZONE: "west"}) for name in "xy"), claim("x", ""), claim("y", ""))
        self.assertEqual(self.node_of("x"), "b")
        self.create(user("y", "y"))
        self.wait_for_refusal("y", "1 node(s) exceed max volume count, 1 node(s) had no available volume zone")
        self.delete_pod("x")
        self.assertEqual(self.node_of("y"), "b")


class Setbacks(VolumeTest):
    """No controller runs, so each binding waits until the test ends the wait."""

    def available(self, *volumes):
        self.create(*(made | {"status": {"phase": "Available"}} for made in volumes))
        return volumes

    def test_a_provisioner_refuses_the_node_before_the_patch_is_even_answered(self):
        data, refused = claim("data", "dynamic"), threading.Event()

        def rule(exchange):
            if exchange.command != "PATCH" or "claims" not in exchange.path or refused.is_set():
                return False
            reply = exchange.forward().read()
            self.plane.call("PATCH", "/api/v1/nodes/a", {"spec": {"unschedulable": True}})
            self.patch(data, metadata={"annotations": {SELECTED: None}})
            refused.set()
            return exchange.answer(200, reply)

        self.create(data, user("db", "data"))
        self.serve(proxy=self.proxy(rule)).wait_for_log("PersistentVolumeClaim default/data was taken back")
        self.assertEqual(self.selected_node(data), "b")
        self.assertEqual(self.bindings(), {})

    def test_the_chosen_volume_is_deleted(self):
        first, second = self.available(volume("on-a", "local", "a"), volume("on-b", "local", "b"))
        self.create(claim("data", "local"), user("db", "data"))
        replica = self.serve()
        self.owner(first)
        self.plane.remove(first)
        replica.wait_for_log("PersistentVolume on-a was deleted")
        self.assertEqual(self.owner(second)["name"], "data")
        self.assertEqual(self.bindings(), {})

    def test_another_claim_gets_the_volume_first(self):
        first, second = self.available(volume("on-a", "local", "a"), volume("on-b", "local", "b"))

        def rule(exchange):
            if exchange.command == "PATCH" and "/on-a" in exchange.path:
                self.patch(first, spec={"claimRef": {"namespace": "default", "name": "other"}})

        self.create(claim("data", "local"), user("db", "data"))
        self.serve(proxy=self.proxy(rule))
        self.assertEqual(self.owner(second)["name"], "data")
        self.assertEqual(self.owner(first)["name"], "other")
