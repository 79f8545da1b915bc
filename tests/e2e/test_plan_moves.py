"""`hoist plan --shrink` and `--make-room`, on clusters small enough to work out by hand."""

from harness import (
    HOST,
    REQUIRED,
    ROOT,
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
from small_plans import owned, priced
from test_pack import gpu_node, gpu_pod

SAFE = "cluster-autoscaler.kubernetes.io/safe-to-evict"
GANG = "scheduling.x-k8s.io/pod-group"


def replica(name, cpu, on, **fields):
    return owned(pod(name, cpu, "1Gi", on=on, **fields))


def budget(name, allowed):
    spec, status = {"selector": {"matchLabels": {"app": "web"}}}, {"disruptionsAllowed": allowed, "expectedPods": 1}
    return resource(
        "policy/v1", "PodDisruptionBudget", name, {"uid": name}, spec=spec, status=status | {"observedGeneration": 1}
    )


def group(name, size, **spec):
    return resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, spec={"minMember": size, **spec})


def moves(plan):
    return {row["pod"].removeprefix("default/"): (row["from"], row["to"]) for row in plan["moves"]}


class Shrinking(HoistTest):
    def shrink(self, objects, *arguments, **options):
        return self.json("plan", "--shrink", "-f", self.write("cluster.json", objects), *arguments, **options)

    def test_a_move_that_must_wait_until_the_node_is_deleted_gets_a_warning(self):
        spread = [{**term(HOST, app="web"), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        nodes = [priced(node("cheap"), 1), priced(node("dear"), 5)]
        for constraints, warned in (spread, 1), ([], 0):
            fields = {"labels": {"app": "web"}, "topologySpreadConstraints": constraints}
            plan = self.shrink([*nodes, *(replica(f"web-{on}", "1", on, **fields) for on in ("cheap", "dear"))])
            self.assertEqual(plan["remove"], ["dear"])
            self.assertEqual(sum("cordoned" in warning for warning in plan["warnings"]), warned)

    def test_the_dearest_nodes_go_and_a_drain_agrees(self):
        objects = [priced(node("cheap"), 1), priced(node("dear"), 5), priced(node("middle"), 2)]
        objects += [replica("p", "2", "cheap"), replica("q", "2", "dear"), replica("r", "2", "middle")]
        plan = self.shrink(objects, status=0)
        self.assertEqual((plan["remove"], plan["cost"], plan["saving"], plan["lower_bound"]), (["dear"], 3, 5, 2))
        drained = placed(self.json("drain", "-f", "cluster.json", "dear", status=0))
        self.assertEqual(moves(plan), {"q": ("dear", drained["default/q"])})

    def test_of_equal_nodes_the_one_with_the_fewest_pods_goes(self):
        objects = [node("a"), node("b"), replica("big", "3", "b"), *(replica(f"p{i}", "300m", "a") for i in range(3))]
        self.assertEqual(moves(self.shrink(objects)), {"big": ("b", "a")})

    def reason_to_stay(self, *objects, annotations=None):
        """Of the node `dear`, whose pods would fit on `cheap`."""
        dear = priced(node("dear"), 5)
        dear["metadata"]["annotations"] |= annotations or {}
        self.write("cluster.json", [priced(node("cheap"), 1), dear, pod("anchor", on="cheap"), *objects])
        self.hoist("schedule", "-f", "cluster.json", "--save", "saved.json")
        plan = self.json("plan", "--shrink", "-f", "cluster.json", status=0)
        self.saved = self.json("plan", "--shrink", "-f", "saved.json")["remove"]
        reason = {row["node"]: row["reason"] for row in plan["kept"]}.get("dear")
        self.assertEqual(plan["remove"], [] if reason else ["dear"])
        return reason

    def test_what_the_autoscalers_leave_alone(self):
        def annotated(annotations, **spec):
            return replica("p", "1", "dear", metadata={"annotations": annotations}, **spec)

        web, scratch = replica("p", "1", "dear", labels={"app": "web"}), [{"name": "tmp", "emptyDir": {}}]
        host = [{"name": "logs", "hostPath": {"path": "/var/log"}}]
        for objects, expected in (
            ([annotated({"karpenter.sh/do-not-disrupt": "true"})], "do-not-disrupt: true"),
            ([annotated({"karpenter.sh/do-not-disrupt": "30m"})], "do-not-disrupt: 30m"),
            ([annotated({SAFE: "false"})], "safe-to-evict: false"),
            ([pod("p", on="dear")], "default/p has no controller"),
            ([annotated({}, volumes=scratch)], "has local storage"),
            ([annotated({SAFE + "-local-volumes": "tmp"}, volumes=scratch + host)], "has local storage"),
            ([web, budget("web", 0)], "allows no disruption"),
            ([web, budget("one", 1), budget("two", 1)], "under two disruption budgets"),
            ([replica("p", "1", "dear", nodeSelector={HOST: "dear"})], "fits no other node"),
        ):
            with self.subTest(expected):
                self.assertIn(expected, self.reason_to_stay(*objects))
                self.assertEqual(self.saved, [])
        for key in ("karpenter.sh/do-not-disrupt", "cluster-autoscaler.kubernetes.io/scale-down-disabled"):
            self.assertIn(key, self.reason_to_stay(annotations={key: "true"}))
        for objects in (
            [pod("p", on="dear", volumes=scratch, metadata={"annotations": {SAFE: "true"}})],
            [annotated({SAFE + "-local-volumes": "logs, tmp"}, volumes=scratch + host)],
            [annotated({}, volumes=[{"name": "shm", "emptyDir": {"medium": "Memory"}}])],
            [owned(pod("agent", on="dear", volumes=host), "DaemonSet")],
            [web, budget("web", 1)],
        ):
            with self.subTest(objects):
                self.assertIsNone(self.reason_to_stay(*objects))

    def test_no_pod_is_evicted_to_empty_a_node(self):
        objects = [node("a"), node("b"), priority_class("high", 10), pod("low", "3", on="a")]
        self.assertEqual(self.shrink([*objects, replica("p", "3", "b", priorityClassName="high")])["remove"], [])

    def test_a_gang_moves_whole_or_not_at_all(self):
        gang = [group("g", 2), *(replica(f"w-{on}", "1", on, labels={GANG: "g"}) for on in "ab")]
        objects = [node("a"), node("b"), node("c"), *gang]
        for profile in ("pack", "batch-pack"):
            self.assertEqual(self.shrink(objects, "--profile", profile)["remove"], ["a", "b"])
            plan = self.shrink([*objects, pod("bare", on="a")], "--profile", profile)
            self.assertEqual(plan["remove"], ["c"])
            self.assertIn("a gang ties the node to a", plan["kept"][1]["reason"])

    def test_cheaper_types_replace_nodes_and_pay_for_their_daemons(self):
        agent = workload("DaemonSet", "agent", None, template("agent", "1"))
        objects = [priced(node("big", "32", "64Gi"), 30), *(replica(f"p{i}", "2", "big") for i in range(2)), agent]
        plan = self.shrink(objects, "--node-types", self.write("types.json", [priced(node("small"), 4)]), status=0)
        self.assertEqual((plan["remove"], plan["add"][0]["count"], plan["saving"]), (["big"], 2, 22))
        self.assertIn("keeps no room for 1 pending pod", plan["warnings"][0])

    def test_a_node_costs_what_its_type_does(self):
        kind = {"node.kubernetes.io/instance-type": "m5.xlarge"}
        types = self.write("types.json", [priced(node("m5", "3920m", labels=kind), 0.192)])
        plan = self.shrink(
            [node("a", labels=kind), node("b", labels=kind), replica("p", "1", "a")], "--node-types", types
        )
        self.assertEqual((plan["saving"], plan["warnings"]), (0.192, []))

    def test_the_bound_counts_the_pods_of_a_cordoned_node(self):
        objects = [priced(node("closed", unschedulable=True), 1), *(priced(node(name), 1) for name in "abc")]
        objects += [replica(f"p{i}", "2", on) for i, on in enumerate(["closed", "closed", "a", "b"])]
        plan = self.shrink(objects)
        self.assertEqual((plan["cost"], plan["lower_bound"]), (2, 2))

    def test_the_sample_of_the_readme(self):
        self.hoist("schedule", "-f", ROOT / "examples/fleet/cluster.yaml", "--save", "fleet.json", status=0)
        command = ("plan", "-f", "fleet.json", "--shrink", "--profile", "pack")
        for flags in ((), ("--survive", "zone")):
            text = self.hoist(*command, *flags, "--save", "after.json", status=0).stdout
            self.assertIn(text.splitlines()[-2].split(" The cluster")[0], (ROOT / "README.md").read_text())
        self.hoist("drain", "-f", "after.json", "--each", "zone", "--profile", "pack", status=0)

    def test_a_cluster_that_cannot_survive_says_so(self):
        objects = [node("a", zone="a"), node("b", zone="b"), replica("p", "3", "a"), replica("q", "3", "b")]
        plan = self.shrink(objects, "--survive", "zone", status=1)
        self.assertEqual((plan["remove"], len(plan["unschedulable"])), ([], 2))


class MakingRoom(HoistTest):
    def make_room(self, objects, name="wanted", *arguments, **options):
        return self.json("plan", "--make-room", name, "-f", self.write("cluster.json", objects), *arguments, **options)

    def test_one_move_where_two_would_also_do(self):
        objects = [node(name) for name in "abc"] + [replica("x", "1", "a"), replica("y", "1", "a")]
        objects += [replica("z", "2", "b"), pod("bare", "1", on="c"), pod("wanted", "4"), pod("other", "1")]
        plan = self.make_room(objects, "wanted", "--save", "after.json", status=0)
        self.assertEqual((list(moves(plan)), placed(plan), plan["lower_bound"]), (["z"], {"default/wanted": "b"}, 1))
        self.assertEqual(list(placed(self.json("schedule", "-f", "after.json"))), ["default/other"])

    def test_a_moved_pod_may_need_room_made_in_turn(self):
        objects = [node("a"), node("b", "3"), node("c", "1"), replica("big", "3", "a"), replica("small", "1", "b")]
        plan = self.make_room([*objects, pod("wanted", "4")], status=0)
        self.assertEqual(moves(plan), {"big": ("a", "b"), "small": ("b", "c")})

    def test_a_pod_in_the_way_by_a_rule_on_another_node(self):
        objects = [node(f"n{i}", zone="ab"[i % 2]) for i in range(40)] + [
            replica(f"p{i}", "1", f"n{i}") for i in range(40)
        ]
        objects += [replica(f"rival-{i}", "1", f"n{i}", labels={"app": "rival"}) for i in (10, 20, 30)]
        apart = {"podAntiAffinity": {REQUIRED: [term(ZONE, app="rival")]}}
        plan = self.make_room(
            [*objects, pod("wanted", "1", affinity=apart, nodeSelector={ZONE: "a"})], "wanted", "--effort", "0.1"
        )
        self.assertEqual(sorted(moves(plan)), ["rival-10", "rival-20", "rival-30"])

    def test_room_for_a_gang_within_one_rack(self):
        objects = []
        for i, small_pods in enumerate([1, 4, 2, 2, 1, 5]):
            objects.append(gpu_node(f"g{i}"))
            objects[-1]["metadata"]["labels"]["rack"] = f"r{i // 2}"
            objects += [owned(gpu_pod(f"s{i}-{j}", 1, on=f"g{i}")) for j in range(small_pods)]
        rack = {"kueue.x-k8s.io/podset-required-topology": "rack"}
        objects += [
            group("g", 2),
            *(gpu_pod(f"w{i}", 8, labels={GANG: "g"}, metadata={"annotations": rack}) for i in range(2)),
        ]
        plan = self.make_room(objects, "w0", "--profile", "batch-pack", status=0)
        self.assertEqual((len(plan["moves"]), set(placed(plan).values()), plan["optimal"]), (4, {"g2", "g3"}, True))

    def test_no_moves_help(self):
        objects = [node("a"), node("b"), pod("bare", "1", on="a"), pod("also", "1", on="b")]
        message = pending(self.make_room([*objects, pod("wanted", "4")], status=1))["default/wanted"]
        self.assertIn("No moves make room", message)
        self.assertIn("default/bare has no controller", message)
        message = pending(self.make_room([*objects, pod("wanted", "7")], status=1))["default/wanted"]
        self.assertIn("too little free cpu", message)
        self.assert_refused(["plan", "-f", "cluster.json", "--make-room", "bare"], "is not pending")
