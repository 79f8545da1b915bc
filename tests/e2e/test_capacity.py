"""`hoist capacity`. Expected counts come from arithmetic, or from `hoist schedule` given too many replicas."""

import random

from harness import HOST, REQUIRED, ZONE, HoistTest, container, node, pod, priority_class, resource, term


def deployment(name, cpu=None, memory=None, *, replicas=1, kind="Deployment", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container(cpu, memory)], **spec}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return resource("apps/v1", kind, name, spec=spec)


def spread(name):
    return [{**term(ZONE, app=name), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]


class Capacity(HoistTest):
    def command(self, cluster, wanted):
        return ["capacity", "-f", self.write("cluster.json", cluster), "--pod", self.write("wanted.json", wanted)]

    def capacity(self, cluster, wanted, *arguments):
        return {row["name"]: row for row in self.json(*self.command(cluster, wanted), *arguments, status=0)["capacity"]}

    def test_each_is_counted_alone(self):
        cluster = [node("a", "4", "8Gi"), node("b", "8", "4Gi"), pod("old", "1500m", "1Gi", on="a")]
        rows = self.capacity(
            cluster, [deployment("thinks", "1", replicas=50), pod("knows", "100m", "3Gi"), pod("vast", "9")]
        )
        self.assertEqual(
            {name: row["fits"] for name, row in rows.items()}, {"thinks": 2 + 8, "knows": 2 + 1, "vast": 0}
        )
        self.assertEqual(rows["thinks"]["message"], "0/2 nodes are available: 2 Insufficient cpu.")
        self.assertEqual(rows["knows"]["limits"][0]["reason"], "Insufficient memory")

    def test_what_runs_out_is_not_what_was_never_open(self):
        tainted = [node(f"t{i}", taints=[{"key": "gpu", "effect": "NoSchedule"}]) for i in range(3)]
        limits = self.capacity([*tainted, node("a")], [pod("p", "1")])["p"]["limits"]
        self.assertEqual(
            [(limit["plugin"], limit["nodes"], limit["filled_nodes"]) for limit in limits],
            [("NodeResourcesFit", 1, 1), ("TaintToleration", 3, 0)],
        )

    def test_nothing_is_evicted_and_pending_pods_go_first(self):
        cluster = [node("a", "8"), priority_class("high", 100), pod("low", "3", on="a"), pod("waiting", "2")]
        self.assertEqual(self.capacity(cluster, [pod("p", "1", priorityClassName="high")])["p"]["fits"], 3)

    def test_rules_between_replicas_hold(self):
        cluster = [node("a1", "8", zone="a"), node("a2", "8", zone="a"), node("b1", "3", zone="b")]
        wanted = [
            deployment("even", "1", topologySpreadConstraints=spread("even")),
            deployment("alone", affinity={"podAntiAffinity": {REQUIRED: [term(HOST, app="alone")]}}),
            deployment("agent", "4", kind="DaemonSet"),
        ]
        rows = self.capacity(cluster, wanted)
        self.assertEqual({name: row["fits"] for name, row in rows.items()}, {"even": 4 + 3, "alone": 3, "agent": 2})

    def test_pods_without_requests_meet_the_pod_limit_or_max(self):
        cluster = [node(f"n{i}") for i in range(25)]
        row = self.capacity(cluster, [pod("p")])["p"]
        self.assertEqual((row["fits"], row["at_least"], row["limits"][0]["reason"]), (25 * 110, False, "Too many pods"))
        row = self.capacity(cluster, [pod("p")], "--max", 1500)["p"]
        self.assertEqual((row["fits"], row["at_least"]), (1500, True))

    def test_it_equals_what_schedule_places(self):
        for seed in range(8):
            rng = random.Random(seed)
            cluster = [
                node(f"n{i}", str(rng.randint(2, 16)), f"{rng.randint(4, 32)}Gi", zone=f"z{i % 3}") for i in range(12)
            ]
            cluster += [pod(f"p{i}", f"{rng.randint(1, 9)}00m", on=rng.choice([f"n{i % 12}", None])) for i in range(20)]
            rules = {"topologySpreadConstraints": spread("web")} if seed % 2 else {}
            shape = ("web", f"{rng.randint(5, 15)}00m", f"{rng.randint(1, 3)}Gi")
            profile = ("--profile", rng.choice(["default", "binpack", "spread"]))
            with self.subTest(seed=seed):
                fits = self.capacity(cluster, [deployment(*shape, **rules)], *profile)["web"]["fits"]
                self.assertGreater(fits, 10)
                for extra in (0, 1):
                    result = self.schedule([*cluster, deployment(*shape, replicas=fits + extra, **rules)], *profile)
                    self.assertEqual(len(result["unschedulable"]), extra)

    def test_a_queue_runs_out_before_the_nodes(self):
        small = {"name": "small", "resources": {"max": {"vcore": 5}}}
        tree = {"partitions": [{"name": "default", "queues": [{"name": "root", "submitacl": "*", "queues": [small]}]}]}
        cluster = [node("a", "16"), pod("old", "1", on="a", labels={"queue": "root.small"})]
        wanted = [pod("p", "1500m", labels={"queue": "root.small"})]
        row = self.capacity(cluster, wanted, "--queues", self.write("queues.json", tree))["p"]
        self.assertEqual(row["fits"], 2)
        self.assertIn("root.small", row["limits"][0]["reason"])

    def test_a_gang_counts_only_if_enough_of_it_fits(self):
        wanted = []
        for name, least in {"four": 4, "five": 5}.items():
            wanted.append(resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, spec={"minMember": least}))
            wanted.append(pod(name, "1", labels={"scheduling.x-k8s.io/pod-group": name}))
        wanted.append(pod("unsized", "1100m", labels={"scheduling.x-k8s.io/pod-group": "unsized"}))
        rows = self.capacity([node("a")], wanted, "--profile", "batch")
        self.assertIn("4 of the 5 members", rows["five"]["message"])
        self.assertEqual({name: row["fits"] for name, row in rows.items()}, {"four": 4, "five": 0, "unsized": 3})

    def test_table(self):
        text = self.hoist(*self.command([node("a")], [deployment("web", "1")])).stdout
        self.assertRegex(text, r"default/web +Deployment +4 +1 +Insufficient cpu")

    def test_bad_input(self):
        self.assert_refused(self.command([node("a")], [node("b")]), "wanted.json", "no pod or workload")
        self.assert_refused(["capacity", "-f", "cluster.json"], "--pod")
