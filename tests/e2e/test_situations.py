"""Situations that other schedulers got wrong in the field, and those that the recorded cases leave out."""

from harness import (
    HOST,
    REQUIRED,
    ZONE,
    HoistTest,
    container,
    node,
    pending,
    placed,
    pod,
    priority_class,
    resource,
    term,
)

HIGH = priority_class("high", 10)


class Situation(HoistTest):
    def feasible(self, objects, name="default/p"):
        return self.explain(objects)[name]["feasible"]


class Requests(Situation):
    def test_50e_of_memory_stays_pending(self):
        self.assertIn("Insufficient memory", pending(self.schedule([node("a"), pod("p", memory="50E")]))["default/p"])

    def test_two_spellings_of_one_quantity_are_equal(self):
        nodes = [node("short", memory="1048"), node("enough", memory="1049")]
        for quantity in ("0.001Mi", "1048576m"):
            self.assertEqual(self.feasible([*nodes, pod("p", memory=quantity)]), ["enough"])

    def test_a_finished_init_container_still_holds_its_cpus(self):
        done = {
            "phase": "Running",
            "initContainerStatuses": [{"name": "init", "state": {"terminated": {"exitCode": 0}}}],
        }
        objects = [node("a", "8"), pod("old", "1", on="a", initContainers=[container("6", name="init")], status=done)]
        self.assertEqual(self.feasible([*objects, pod("p", "2")]), ["a"])
        self.assertEqual(self.feasible([*objects, pod("p", "2001m")]), [])

    def test_a_sidecar_adds_to_the_containers(self):
        sidecar = container("250m", name="proxy", restartPolicy="Always")
        objects = [node("short", "4100m"), node("enough", "4250m"), pod("p", "4", initContainers=[sidecar])]
        self.assertEqual(self.feasible(objects), ["enough"])

    def test_succeeded_and_failed_pods_hold_nothing(self):
        objects = [pod(phase.lower(), "4", on="a", status={"phase": phase}) for phase in ("Succeeded", "Failed")]
        self.assertEqual(placed(self.schedule([node("a"), *objects, pod("p", "4")])), {"default/p": "a"})

    def test_a_resized_pod_holds_the_larger_amount_unless_that_is_infeasible(self):
        def resized(spec_cpu, status_cpu, conditions=()):
            statuses = [{"name": "main", "resources": {"requests": {"cpu": status_cpu}}}]
            return pod("old", spec_cpu, on="a", status={"containerStatuses": statuses, "conditions": conditions})

        infeasible = [{"type": "PodResizePending", "status": "True", "reason": "Infeasible"}]
        self.assertEqual(self.feasible([node("a"), resized("1", "3"), pod("p", "2")]), [])
        self.assertEqual(self.feasible([node("a"), resized("3", "1"), pod("p", "2")]), [])
        self.assertEqual(self.feasible([node("a"), resized("3", "1", infeasible), pod("p", "2")]), ["a"])


class Rules(Situation):
    def test_replicas_with_zone_affinity_to_themselves_go_to_the_only_node_with_a_zone(self):
        together = {"podAffinity": {REQUIRED: [term(ZONE, app="web")]}}
        replicas = [pod(name, "1", labels={"app": "web"}, affinity=together) for name in "pq"]
        result = self.schedule([node("large", "64"), node("zoned", zone="east"), *replicas])
        self.assertEqual(placed(result), {"default/p": "zoned", "default/q": "zoned"})

    def test_a_host_port_clashes_only_on_one_address_or_the_wildcard(self):
        def listening(name, address, **more):
            ports = [{"containerPort": 80, "hostPort": 8080, "hostIP": address}]
            return pod(name, containers=[container(ports=ports)], **more)

        for held, wanted, feasible in [
            ("10.0.0.1", "10.0.0.2", ["a"]),
            ("10.0.0.1", "10.0.0.1", []),
            ("10.0.0.1", "0.0.0.0", []),
            ("0.0.0.0", "10.0.0.1", []),
        ]:
            self.assertEqual(
                self.feasible([node("a"), listening("old", held, on="a"), listening("p", wanted)]), feasible
            )

    def test_a_gated_pod_and_one_with_a_missing_claim_stay_pending_and_say_why(self):
        gated = pod("gated", schedulingGates=[{"name": "example.com/quota"}])
        claiming = pod("claiming", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}])
        messages = pending(self.schedule([node("a"), gated, claiming]))
        self.assertIn("example.com/quota", messages["default/gated"])
        self.assertIn('could not find ResourceClaim "default/gpu"', messages["default/claiming"])

    def test_default_spreading_follows_the_owner(self):
        labels = {"app": "web"}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [container()]}}
        spec = {"replicas": 2, "selector": {"matchLabels": labels}, "template": template}
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1", "controller": True}
        owned = {"labels": labels, "metadata": {"ownerReferences": [owner]}}
        objects = [node("a"), node("b"), resource("apps/v1", "ReplicaSet", "web", {"uid": "1"}, spec=spec)]
        scores = self.explain([*objects, pod("old", on="a", **owned), pod("p", **owned)])["default/p"]["scores"]
        # Raw scores are round(1 * ln 4 + 2) = 3 and 2, which scale to 66 and 100, and the weight is 2.
        self.assertEqual([scores[name]["PodTopologySpread"] for name in "ab"], [132, 200])

    def test_a_pod_waits_for_the_one_that_it_needs_later_in_the_queue(self):
        follower = pod("p", affinity={"podAffinity": {REQUIRED: [term(HOST, app="db")]}})
        result = self.schedule([node("a"), follower, pod("db", labels={"app": "db"})], status=0)
        self.assertEqual(list(placed(result)), ["default/db", "default/p"])


class Preemption(Situation):
    def test_a_pod_evicts_one_that_it_is_anti_affine_to_though_there_is_room(self):
        avoid = {"podAntiAffinity": {REQUIRED: [term(HOST, app="noisy")]}}
        objects = [node("a"), HIGH, pod("noisy", on="a", labels={"app": "noisy"}), pod("quiet", on="a")]
        result = self.schedule([*objects, pod("p", priorityClassName="high", affinity=avoid)])
        self.assertEqual(result["placements"][0]["victims"], ["default/noisy"])

    def test_of_equal_priority_sums_the_fewest_victims_win(self):
        def running(name, cpu, on, priority):
            return pod(name, cpu, on=on, priority=priority, metadata={"uid": name})

        # The sum counts each victim as its priority plus 2^31, so the lowest priority adds nothing.
        objects = [node("two"), node("one"), HIGH, running("x", "2", "two", 0), running("y", "2", "two", -(2**31))]
        result = self.schedule([*objects, running("z", "4", "one", 0), pod("p", "4", priorityClassName="high")])
        self.assertEqual(result["placements"][0]["victims"], ["default/z"])

    def test_no_eviction_helps_a_request_above_allocatable(self):
        result = self.schedule([node("a"), HIGH, pod("old", "1", on="a"), pod("p", "5", priorityClassName="high")])
        self.assertIn("1 Preemption is not helpful for scheduling", pending(result)["default/p"])

    def test_a_nominated_pod_gets_its_node_and_keeps_it_from_its_equals(self):
        nominated = pod("nominated", "3", status={"nominatedNodeName": "small"})
        nodes = [node("large", "64"), node("small")]
        self.assertEqual(placed(self.schedule([*nodes, nominated])), {"default/nominated": "small"})
        self.assertEqual(self.feasible([*nodes, nominated, pod("p", "3")]), ["large"])
        urgent = pod("p", "3", priorityClassName="high")
        self.assertEqual(self.feasible([*nodes, HIGH, nominated, urgent]), ["large", "small"])
