"""Devices under the shipped RBAC, with Kubernetes' own claim controller. The tests play the driver and the kubelet."""

from control_plane import object_path, program
from device_objects import (
    API,
    DRIVER,
    claim,
    claim_template,
    device,
    device_class,
    gpu_node,
    request,
    resource_slice,
    uses,
    uses_template,
)
from harness import container, node, priority_class
from rig import LiveTest, nominated_node, pod, shared_plane

CLAIMS = f"/apis/{API}/namespaces/default/resourceclaims"
FINALIZER = "resource.kubernetes.io/delete-protection"


def devices_of(stored):
    results = stored["status"].get("allocation", {}).get("devices", {}).get("results", [])
    return [f"{each['pool']}/{each['device']}" for each in results]


def consumers_of(stored):
    return sorted(each["name"] for each in stored["status"].get("reservedFor", []))


def is_binding(exchange):
    return exchange.bound_pod is not None


class DeviceTest(LiveTest):
    @classmethod
    def setUpClass(cls):
        plane = shared_plane(*cls.gates)
        flags = ["--controllers=resourceclaim-controller", "--leader-elect=false", "--secure-port=0"]
        flags += [f"--feature-gates={gates}" for gates in cls.gates]
        command = [program("kube-controller-manager"), f"--kubeconfig={plane.kubeconfig}", *flags]
        controller = plane.spawn("controller-manager", command)
        cls.addClassCleanup(controller.wait)
        cls.addClassCleanup(controller.kill)

    def _clear_cluster(self):
        super()._clear_cluster()
        for stored in self.claims():
            self.plane.remove(claim(stored["metadata"]["name"]))
        self.eventually(lambda: not self.claims(), "the controller to release all claims")

    def claims(self):
        return self.plane.call("GET", CLAIMS)["items"]

    def get_claim(self, name):
        return self.plane.call("GET", f"{CLAIMS}/{name}")

    def held_devices(self):
        """Fails if two claims have one device."""
        held = [each for stored in self.claims() for each in devices_of(stored)]
        self.assertEqual(len(held), len(set(held)), held)
        return held


class Crashes(DeviceTest):
    def test_no_device_is_given_twice_across_a_kill_between_allocation_and_binding(self):
        self.create(device_class(), claim_template("gpu"), *gpu_node("a", 3), *gpu_node("b", 3))
        self.create(*(pod(f"first-{i}", **uses_template("gpu")) for i in range(4)))
        stuck = self.proxy(lambda exchange: is_binding(exchange) and exchange.hang_up())
        replica = self.serve(proxy=stuck)
        self.eventually(lambda: sum("/binding" in path for _, path in stuck.writes()) >= 4, "the bindings")
        self.eventually(lambda: len(self.held_devices()) == 4, "four allocations")
        replica.kill()
        before = {stored["metadata"]["name"]: devices_of(stored) for stored in self.claims()}
        self.assertEqual(self.bindings(), {})

        self.create(priority_class("high", 10, preemptionPolicy="Never"))
        self.create(*(pod(f"second-{i}", priorityClassName="high", **uses_template("gpu")) for i in range(4)))
        self.eventually(lambda: len(self.claims()) == 8, "the controller's claims")
        self.serve()
        self.eventually(lambda: self.held_devices() and len(self.bindings()) == 6, "six bindings")
        self.assertEqual(len(self.held_devices()), 6)
        for stored in filter(devices_of, self.claims()):
            (consumer,), (held,) = consumers_of(stored), devices_of(stored)
            self.assertEqual(held.partition("/")[0], self.bindings()[consumer])
            self.assertEqual(before.get(stored["metadata"]["name"], [held]), [held])
            self.assertEqual(stored["metadata"]["finalizers"], [FINALIZER])

        self.delete_pod("first-0")
        self.eventually(lambda: self.held_devices() and len(self.bindings()) == 6, "the freed device to be used")


class Claims(DeviceTest):
    def test_pods_share_a_claim_with_its_configuration(self):
        opaque = {
            "opaque": {"driver": DRIVER, "parameters": {"mode": "fast", "apiVersion": "v1"}}
        }  # not as a server writes JSON
        self.create(device_class(config=[opaque]), *gpu_node("a", 2), *gpu_node("b", 2), claim("c", config=[opaque]))
        self.create(*(pod(name, **uses("c")) for name in "xyz"))
        replica = self.serve()
        self.assertEqual({self.node_of(name) for name in "xyz"}, {"a"})
        stored = self.get_claim("c")
        self.assertEqual((devices_of(stored), consumers_of(stored)), (["a/gpu-0"], ["x", "y", "z"]))
        config = [opaque | {"source": "FromClass", "requests": ["gpu"]}, opaque | {"source": "FromClaim"}]
        self.assertEqual(stored["status"]["allocation"]["devices"]["config"], config)
        self.assertEqual(stored["metadata"]["finalizers"], [FINALIZER])
        self.assertNotIn("cannot", replica.log)

    def test_a_failed_binding_is_undone(self):
        self.create(device_class(), *gpu_node("a", 1), claim("c"), pod("p", **uses("c")))
        seen, refusing = [], [True]

        def refuse(exchange):
            if is_binding(exchange) and refusing:
                seen.append(devices_of(self.get_claim("c")))
                return exchange.answer(403)
            return False

        self.serve(proxy=self.proxy(refuse))
        self.assertEqual(self.eventually(lambda: seen, "a binding")[0], ["a/gpu-0"])
        is_untouched = lambda stored: stored["status"] == {} and "finalizers" not in stored["metadata"]  # noqa: E731
        self.eventually(lambda: is_untouched(self.get_claim("c")), "the claim to be as it was")
        refusing.clear()
        self.assertEqual(self.node_of("p"), "a")
        self.assertEqual(consumers_of(self.get_claim("c")), ["p"])

    def test_a_claim_that_ties_its_pod_to_a_full_node_is_allocated_afresh(self):
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}
        result = {"request": "gpu", "driver": DRIVER, "pool": "a", "device": "gpu-0"}
        allocation = {"devices": {"results": [result]}, "nodeSelector": {"nodeSelectorTerms": [term]}}
        self.create(device_class(), *gpu_node("a", 1, "1"), *gpu_node("b", 1))
        self.create(claim("c") | {"status": {"allocation": allocation}}, pod("p", "8", **uses("c")))
        self.serve()
        self.assertEqual((self.node_of("p"), devices_of(self.get_claim("c"))), ("b", ["b/gpu-0"]))

    def test_only_a_change_that_may_help_wakes_a_pod(self):
        self.create(device_class(), node("a"), claim("c"), pod("large", "99"), pod("p", **uses("c")))
        replica = self.serve("--profile=batch", "--scheduler-name=hoist")
        self.wait_for_refusal("p", "cannot allocate all claims")
        self.wait_for_refusal("large", "Insufficient cpu")
        before = replica.metric("scheduler_schedule_attempts_total")
        self.create(*(claim(f"other-{i}") for i in range(5)), pod("marker"))
        self.node_of("marker")
        self.create(resource_slice("a", [device("gpu-0")]))
        self.node_of("p")
        self.eventually(lambda: replica.metric("scheduler_schedule_attempts_total", result="scheduled") == 2, "metrics")
        self.assertLessEqual(replica.metric("scheduler_schedule_attempts_total") - before, 4)

    def test_a_preemptor_evicts_one_holder_and_takes_its_device(self):
        self.create(
            device_class(), claim_template("gpu"), priority_class("high", 10), *gpu_node("a", 1), *gpu_node("b", 1)
        )
        self.create(*(pod(name, **uses_template("gpu")) for name in "xy"))
        self.serve("--profile=batch", "--scheduler-name=hoist")
        holders = {self.node_of(name): name for name in "xy"}
        self.create(pod("urgent", priorityClassName="high", **uses_template("gpu")))
        where = self.eventually(lambda: nominated_node(self.get_pod("urgent")), "a nomination")
        self.eventually(lambda: "deletionTimestamp" in self.get_pod(holders[where])["metadata"], "the eviction")
        self.assertNotIn("urgent", self.bindings())
        self.delete_pod(holders[where])
        self.eventually(lambda: self.held_devices() is not None and "urgent" in self.bindings(), "the binding")
        self.assertEqual((self.bindings()["urgent"], len(self.held_devices())), (where, 2))
        self.assertEqual([each for each in self.pods() if "deletionTimestamp" in each["metadata"]], [])


class NewerFeatures(DeviceTest):
    gates = (
        "DRAExtendedResource=true,DRADeviceBindingConditions=true,DRAConsumableCapacity=true,DRADeviceTaints=true",
    )

    def test_an_extended_resource_gets_a_claim_and_a_crashed_attempts_claim_goes(self):
        containers = [
            container(name="plain"),
            container(name="gpu") | {"resources": {"limits": {"example.com/gpu": 1}}},
        ]
        self.create(
            device_class(extendedResourceName="example.com/gpu"), *gpu_node("a", 1), pod("p", containers=containers)
        )
        stuck = self.proxy(lambda exchange: is_binding(exchange) and exchange.hang_up())
        replica = self.serve(proxy=stuck)
        self.eventually(self.held_devices, "an allocation")
        replica.kill()
        self.serve()
        self.node_of("p")
        (stored,) = self.claims()
        self.assertEqual((devices_of(stored), consumers_of(stored)), (["a/gpu-0"], ["p"]))
        mapping = {"containerName": "gpu", "resourceName": "example.com/gpu", "requestName": "container-1-request-0"}
        self.assertEqual(
            self.get_pod("p")["status"]["extendedResourceClaimStatus"],
            {"resourceClaimName": stored["metadata"]["name"], "requestMappings": [mapping]},
        )

    def test_a_pod_is_nominated_until_its_device_is_attached(self):
        slow = device("far", bindingConditions=["Attached"], bindingFailureConditions=["Broken"], bindsToNode=True)
        self.create(
            device_class(),
            node("a"),
            resource_slice("fabric", [slow], allNodes=True),
            claim("c"),
            pod("p", **uses("c")),
        )
        replica = self.serve()

        def report(condition):
            self.eventually(lambda: nominated_node(self.get_pod("p")) and self.held_devices(), "a nomination")
            row = {
                "type": condition,
                "status": "True",
                "reason": "Test",
                "message": "",
                "lastTransitionTime": "2026-01-01T00:00:00Z",
            }
            devices = [{"driver": DRIVER, "pool": "fabric", "device": "far", "conditions": [row]}]
            self.assertEqual(self.bindings(), {})
            self.plane.call("PATCH", object_path(claim("c")) + "/status", {"status": {"devices": devices}})

        report("Broken")
        replica.wait_for_log("reports Broken")
        self.eventually(lambda: "devices" not in self.get_claim("c")["status"], "the allocation to be cleared")
        report("Attached")
        self.assertEqual(self.node_of("p"), "a")

    def test_shares_and_tolerations_are_written(self):
        taint, toleration = {"key": "hot", "effect": "NoExecute"}, {"key": "hot", "operator": "Exists"}
        nic = device("nic", allowMultipleAllocations=True, capacity={"bandwidth": {"value": "10G"}}, taints=[taint])
        share = request(capacity={"requests": {"bandwidth": "4G"}}, tolerations=[toleration])
        self.create(device_class(), node("a"), resource_slice("a", [nic]), claim_template("share", share))
        self.create(*(pod(name, **uses_template("share")) for name in "xyz"))
        self.serve()
        self.eventually(lambda: len(self.bindings()) == 2, "two bindings")
        self.wait_for_refusal(next(iter({*"xyz"} - self.bindings().keys())), "cannot allocate all claims")
        results = [each["status"]["allocation"]["devices"]["results"][0] for each in self.claims() if devices_of(each)]
        self.assertEqual(len({each["shareID"] for each in results}), 2)
        self.assertEqual(
            (results[0]["consumedCapacity"], results[0]["tolerations"]), ({"bandwidth": "4G"}, [toleration])
        )
