"""`hoist plan` for nodes to add, on clusters small enough to work out by hand."""

import json
import random

import check_plans
from device_objects import claim, device, device_class, resource_slice, uses
from harness import (
    HOIST,
    HOST,
    REQUIRED,
    ZONE,
    HoistTest,
    node,
    pending,
    placed,
    pod,
    priority_class,
    resource,
    template,
    term,
    workload,
)
from small_plans import bought, owned, priced
from test_pack import gpu_node, gpu_pod

PACK = ("--profile", "pack")
FULL = [node("first"), pod("filler", "4", on="first")]
SMALL, LARGE = priced(node("small", "4", "16Gi"), 10), priced(node("large", "16", "64Gi"), 32)


def counts(plan):
    return {row["type"]: row["count"] for row in plan["add"]}


def replicas(count, cpu="1", app="web", **spec):
    return [owned(pod(f"{app}-{i}", cpu, "1Gi", labels={"app": app}, **spec)) for i in range(count)]


class PlanTest(HoistTest):
    def plan(self, objects, types=None, *arguments, **options):
        given = () if types is None else ("--node-types", self.write("types.json", types))
        return self.json("plan", "-f", self.write("cluster.json", objects), *given, *arguments, **options)


class Adding(PlanTest):
    def test_the_cheapest_mix_keeps_its_promise(self):
        objects = [*FULL, *replicas(20)]
        plan = self.plan(objects, [SMALL, LARGE], *PACK, status=0)
        self.assertEqual((counts(plan), plan["cost"], plan["optimal"]), ({"small": 1, "large": 1}, 42, True))
        self.assertEqual(plan["lower_bound"], 40)
        result = self.schedule([*objects, *bought([SMALL, LARGE], counts(plan))], *PACK, status=0)
        self.assertEqual(placed(result), placed(plan))

    def test_nothing_is_added_if_all_fits(self):
        plan = self.plan([node("a"), *replicas(2)], [SMALL], status=0)
        self.assertEqual((plan["add"], plan["cost"], len(plan["placements"])), ([], 0, 2))

    def test_a_cluster_may_start_without_nodes(self):
        self.assertEqual(counts(self.plan(replicas(5), [SMALL], status=0)), {"small": 2})

    def test_no_pod_is_evicted_to_save_a_node(self):
        objects = [*FULL, priority_class("high", 10), *replicas(1, priorityClassName="high")]
        self.assertEqual(counts(self.plan(objects, [SMALL], status=0)), {"small": 1})

    def test_rules_count_as_well_as_resources(self):
        apart = {"podAntiAffinity": {REQUIRED: [term(HOST, app="web")]}}
        self.assertEqual(counts(self.plan([*FULL, *replicas(90, affinity=apart)], [LARGE, SMALL])), {"small": 90})

    def test_a_type_has_a_most(self):
        plan = self.plan([*FULL, *replicas(40)], [SMALL, priced(node("large", "16", "64Gi"), 32, most=1)], status=0)
        self.assertEqual(counts(plan), {"small": 6, "large": 1})
        plan = self.plan([*FULL, *replicas(5)], [priced(node("small"), 1, most=1)], status=1)
        self.assertIn("the most nodes that are allowed (small)", pending(plan)["default/web-4"])

    def test_a_pod_that_no_type_takes_says_why_and_the_rest_is_planned(self):
        tainted = priced(node("tainted", "64", taints=[{"key": "k", "effect": "NoSchedule"}]), 1)
        objects = [*FULL, pod("huge", "32"), pod("gated", "4", schedulingGates=[{"name": "wait"}]), *replicas(4)]
        plan = self.plan(objects, [SMALL, LARGE, tainted], status=1)
        self.assertEqual((counts(plan), list(pending(plan))), ({"small": 1}, ["default/huge", "default/gated"]))
        self.assertRegex(
            pending(plan)["default/huge"], r"untolerated taint.* \(tainted\); Insufficient cpu \(small, large\)"
        )
        self.assertNotIn("new node", pending(plan)["default/gated"])

    def test_a_gang_gets_all_its_nodes_or_none(self):
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "big", spec={"minMember": 4})
        objects = [
            *FULL,
            group,
            *(gpu_pod(f"w{i}", 5, labels={"scheduling.x-k8s.io/pod-group": "big"}) for i in range(4)),
        ]
        plan = self.plan(objects, [SMALL, priced(gpu_node("gpu"), 30)], "--profile", "batch-pack", status=0)
        self.assertEqual((counts(plan), plan["lower_bound"]), ({"gpu": 4}, 120))
        plan = self.plan(objects, [priced(gpu_node("gpu"), 30, most=3)], "--profile", "batch-pack", status=1)
        self.assertEqual((plan["add"], len(plan["unschedulable"])), ([], 4))

    def test_survive_buys_the_room_for_a_lost_zone(self):
        types = [priced(node(f"in-{zone}", zone=zone), 1) for zone in "abc"]
        plan = self.plan(replicas(16), [*types, SMALL], "--survive", "zone", "--save", "after.json", status=0)
        self.assertEqual((counts(plan), plan["lower_bound"]), ({"in-a": 2, "in-b": 2, "in-c": 2}, 6))
        self.assertIn("small is left out, because it lacks the label", plan["warnings"][0])
        self.hoist("drain", "-f", "after.json", "--each", "zone", status=0)
        self.assertEqual(counts(self.plan(replicas(16), [SMALL], "--survive", "node", status=0)), {"small": 5})

    def test_a_new_zonal_volume_does_not_survive_its_zone(self):
        fields = {"provisioner": "disk.example.com", "volumeBindingMode": "WaitForFirstConsumer"}
        spec = {
            "storageClassName": "disk",
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        }
        claims = [{"metadata": {"name": "data"}, "spec": spec}]
        objects = [resource("storage.k8s.io/v1", "StorageClass", "disk", **fields)]
        objects.append(workload("StatefulSet", "db", 1, template("db", "1"), volumeClaimTemplates=claims))
        plan = self.plan(objects, [priced(node(zone, zone=zone), 1) for zone in "ab"], "--survive", "zone", status=1)
        self.assertRegex(pending(plan)["default/db-0"], "^if [ab] fails: ")

    def test_a_saved_plan_can_be_planned_further(self):
        self.plan([*FULL, *replicas(4)], [SMALL], "--save", "after.json", status=0)
        more = self.write("more.json", replicas(1, app="api"))
        plan = self.json("plan", "-f", "after.json", "-f", more, "--node-types", "types.json", status=0)
        self.assertEqual(plan["add"][0]["nodes"], ["small-new-1"])

    def test_the_seed_alone_decides(self):
        rng = random.Random(0)
        objects = [pod(f"p{i}", f"{rng.randint(1, 30)}00m", f"{rng.randint(1, 12)}Gi") for i in range(200)]
        first, second = (self.plan(objects, [SMALL, LARGE], *PACK, "--effort", "0.02") for _ in range(2))
        self.assertEqual((first["add"], first["trials"]), (second["add"], second["trials"]))

    def test_thousands_of_pods_come_near_the_bounds(self):
        price = check_plans.buy(str(HOIST), "pack", random.Random(0), str(self.dir))
        self.assertLessEqual(price, 1.03)
        count = check_plans.shrink(str(HOIST), "pack", random.Random(0), str(self.dir))
        self.assertLessEqual(count, check_plans.MOST_TO_KEEP)

    def test_table_and_page(self):
        self.plan([*FULL, *replicas(20)], [SMALL, LARGE])
        text = self.hoist("plan", "-f", "cluster.json", "--node-types", "types.json", "--report", "plan.html").stdout
        self.assertRegex(text, r"ADD +NODES +PRICE +COST\nsmall +1 +10.00 +10.00\n")
        self.assertIn("Add 2 nodes, at a cost of 42.00.\nNo cheaper plan works with this profile", text)
        self.assertIn("large-new-0", (self.dir / "plan.html").read_text())

    def test_bad_usage(self):
        command = ["plan", "-f", self.write("cluster.json", FULL)]
        misnamed = resource("v1", "Node", "t", {"annotations": {"hoist.dev/price": "1", "hoist.dev/max": "2"}})
        for types, fragment in (
            ([node("t")], "hoist.dev/price]: is missing"),
            ([priced(node("t"), "$1")], 'found "$1"'),
            ([priced(node("t"), "nan")], "expected a number"),
            ([priced(node("t"), 1, most=-1)], "expected a whole number"),
            ([misnamed], "hoist.dev/max-nodes"),
            ([pod("p")], "has no Node"),
        ):
            self.assert_refused([*command, "--node-types", self.write("types.json", types)], "types.json", fragment)
        self.assert_refused([*command, "--survive", "rack"], "--survive: no node has the label")
        self.assert_refused([*command, "--shrink", "--make-room", "p"], "does not go with")


class Daemons(PlanTest):
    AGENT = workload("DaemonSet", "agent", None, template("agent", "1"))

    def test_a_new_node_pays_for_the_daemon_sets_that_want_it(self):
        elsewhere = workload("DaemonSet", "other", None, template("other", "1", nodeSelector={"os": "other"}))
        objects = [*replicas(12), self.AGENT, elsewhere]
        plan = self.plan(objects, [SMALL], *PACK, status=0)
        self.assertEqual(counts(plan), {"small": 4})
        self.schedule([*objects, *bought([SMALL], counts(plan))], *PACK, status=0)

    def test_also_if_the_dump_has_only_their_pods(self):
        tied = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["first"]}]}
        affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [tied]}}}
        agent = owned(pod("agent-x7", "1", on="first", affinity=affinity, metadata={"uid": "1"}), "DaemonSet", "agent")
        objects = [node("first", "1"), agent, *replicas(12)]
        self.assertEqual(counts(self.plan(objects, [SMALL], "--save", "after.json", status=0)), {"small": 4})
        saved = json.loads((self.dir / "after.json").read_text())["items"]
        self.assertEqual(sum(each["metadata"]["name"].startswith("agent-") for each in saved), 5)

    def test_a_promise_that_the_profile_cannot_keep_is_not_made(self):
        plan = self.plan([*replicas(4), self.AGENT], [SMALL], "--profile", "binpack", status=1)
        self.assertIn("give the DaemonSet a higher priority", pending(plan)["default/agent-small-new-0"])

    def test_a_type_that_is_too_small_for_them_is_left_out(self):
        plan = self.plan([self.AGENT, *replicas(1, "100m")], [priced(node("tiny", "500m"), 1), SMALL], status=0)
        self.assertEqual(counts(plan), {"small": 1})
        self.assertIn("tiny is left out, because it has too little cpu", plan["warnings"][0])


class Pools(PlanTest):
    def pool(self, name, pool, zone, **spec):
        labels = {"cloud.google.com/gke-nodepool": pool, "serial": name}
        return [node(name, zone=zone, labels=labels, **spec), pod(f"on-{name}", "4", on=name)]

    def test_each_pool_is_a_type_in_each_zone(self):
        taints = [{"key": "db", "effect": "NoSchedule"}]
        objects = [*self.pool("a1", "web", "a", unschedulable=True), *self.pool("b1", "web", "b")]
        objects += self.pool("d1", "db", "a", taints=taints)
        spread = [{**term(ZONE, app="web"), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        objects += replicas(16, topologySpreadConstraints=spread)
        on_db = {"nodeSelector": {"cloud.google.com/gke-nodepool": "db"}, "tolerations": [{"operator": "Exists"}]}
        plan = self.plan([*objects, pod("db", "1", **on_db)], None, *PACK, "--save", "after.json", status=0)
        self.assertEqual(counts(plan), {"web-a": 2, "web-b": 2, "db-a": 1})
        self.assertEqual([row["like"] for row in plan["add"]], ["a1", "b1", "d1"])
        self.assertIn("estimates", plan["warnings"][0])
        self.assertEqual(self.json("schedule", "-f", "after.json", status=0)["placements"], [])

    def test_devices_that_a_selector_ties_to_a_node_are_not_copied_in_silence(self):
        on_a1 = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a1"]}]}]}
        objects = [*self.pool("a1", "gpu", "a"), device_class(), claim("c"), pod("p", "1", **uses("c"))]
        for reach, status in ({"nodeSelector": on_a1}, 1), ({}, 0):
            plan = self.plan([*objects, resource_slice("a1", [device("gpu-0")], **reach)], status=status)
            self.assertEqual(sum("ResourceSlice without a nodeName" in each for each in plan["warnings"]), status)

    def test_a_new_node_has_the_static_pods_and_volume_limits_of_its_pool(self):
        proxy = pod("proxy-a1", "2", on="a1", metadata={"annotations": {"kubernetes.io/config.mirror": "x"}})
        limits = {"drivers": [{"name": "disk", "nodeID": "a1", "allocatable": {"count": 2}}]}
        objects = [*self.pool("a1", "web", "a"), proxy, resource("storage.k8s.io/v1", "CSINode", "a1", spec=limits)]
        self.assertEqual(counts(self.plan([*objects, *replicas(4)], None, "--save", "after.json")), {"web-a": 2})
        saved = json.loads((self.dir / "after.json").read_text())["items"]
        names = [each["metadata"]["name"] for each in saved if each["kind"] == "CSINode"]
        self.assertEqual(names, ["a1", "web-a-new-0", "web-a-new-1"])
