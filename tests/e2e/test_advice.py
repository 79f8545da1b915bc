"""What `hoist explain` adds for a pod that fits nowhere, and its names for workloads."""

from harness import HOST, REQUIRED, HoistTest, container, node, pod, template, term, workload

GPU_TAINT = [{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]


class Advice(HoistTest):
    def advice(self, *objects):
        return self.explain(list(objects), "p", status=1)["default/p"]

    def test_amounts_and_the_nearest_node(self):
        cluster = [node("a", "2"), node("b", "4"), node("g", "16", taints=GPU_TAINT), pod("old", "1500m", on="b")]
        row = self.advice(*cluster, pod("p", "3", "1Gi"))
        self.assertEqual(
            row["shortages"], [{"resource": "cpu", "asked": 3000, "most_free": 16000, "node": "g", "nodes": 2}]
        )
        self.assertEqual(row["taints"], [{"taint": "gpu=yes:NoSchedule", "nodes": 1}])
        self.assertEqual(
            row["nearest"],
            {
                "node": "b",
                "obstacles": ["cpu: asks for 3, and 2500m is free"],
                "changes": ["lower the cpu request to 2500m (or find 500m more on b)"],
            },
        )
        self.assertIn("The nearest node is b:", self.hoist("explain", "-f", "cluster.json").stdout)

    def test_an_advised_request_fits(self):
        cluster = [node("a", memory="2147000000")]
        amount = self.advice(*cluster, pod("p", memory="3Gi"))["nearest"]["changes"][0].split()[5]
        self.schedule([*cluster, pod("p", memory=amount)], status=0)

    def test_only_the_rule_in_the_way_is_named(self):
        apart = {"podAntiAffinity": {REQUIRED: [term(HOST, app="db"), term(HOST, app="none")]}}
        port = [container(ports=[{"containerPort": 80, "hostPort": 80}])]
        missing = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        for objects, obstacle, change in [
            ([node("a", taints=GPU_TAINT), pod("p")], "taint gpu=yes:NoSchedule", "tolerate gpu=yes:NoSchedule"),
            ([node("a", unschedulable=True), pod("p")], "it is cordoned", "uncordon a"),
            (
                [node("a", labels={"disk": "hdd"}), pod("p", nodeSelector={"disk": "ssd", HOST: "a"})],
                "the node has disk=hdd",
                "drop the nodeSelector disk=ssd",
            ),
            (
                [node("a"), pod("db", on="a", labels={"app": "db"}), pod("p", affinity=apart)],
                "app=db",
                "drop the pod anti-affinity to app=db",
            ),
            (
                [node("a"), pod("old", on="a", containers=port), pod("p", containers=port)],
                "hostPort 80",
                "drop the hostPort 80",
            ),
            ([node("a"), pod("p", volumes=missing)], "claim data does not exist", "claim data"),
        ]:
            with self.subTest(change):
                nearest = self.advice(*objects)["nearest"]
                self.assertEqual(len(nearest["changes"]), 1)
                self.assertIn(obstacle, nearest["obstacles"][0])
                self.assertIn(change, nearest["changes"][0])

    def test_no_change_is_advised_that_would_not_do(self):
        jealous = pod("old", on="a", affinity={"podAntiAffinity": {REQUIRED: [term(HOST, app="p")]}})
        self.assertNotIn("nearest", self.advice(node("a"), jealous, pod("p", "9", labels={"app": "p"})))

    def test_a_workloads_name(self):
        owner = {"ownerReferences": [{"kind": "ReplicaSet", "name": "api-5d4f8c", "controller": True}]}
        cluster = [
            node("a"),
            workload("Deployment", "web", 2, template("web")),
            pod("shop/api-5d4f8c-x", metadata=owner),
        ]
        for name in ("web", "default/web", "deploy/web", "deployments.apps/web", "Deployment/default/web"):
            self.assertEqual(list(self.explain(cluster, name)), ["default/web-0", "default/web-1"])
        self.assertEqual(list(self.explain(cluster, "api")), ["shop/api-5d4f8c-x"])
        self.assert_refused(["explain", "sts/web", "-f", "cluster.json"], "no pending pod")
