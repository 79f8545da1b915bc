"""Quotas, LimitRanges, budgets' status, the volume controller, and the warnings that --strict makes errors."""

from harness import ZONE, HoistTest, container, node, pending, placed, pod, priority_class, resource, template, workload


def quota(hard, **spec):
    return resource("v1", "ResourceQuota", "q", spec={"hard": hard, **spec})


def limit_range(**item):
    return resource("v1", "LimitRange", "r", spec={"limits": [item]})


def limited(name, request, limit):
    return pod(name, containers=[container(resources={"requests": {"cpu": request}, "limits": {"cpu": limit}})])


def claim(name, size="1Gi", **spec):
    return resource("v1", "PersistentVolumeClaim", name, spec={"resources": {"requests": {"storage": size}}, **spec})


def user(name):
    return pod(name, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}])


def storage_class(provisioner, **fields):
    return resource("storage.k8s.io/v1", "StorageClass", "disk", provisioner=provisioner, **fields)


class Admission(HoistTest):
    def refusals(self, *objects):
        return {
            name.partition("/")[2]: why for name, why in pending(self.schedule([node("a", "64"), *objects])).items()
        }

    def test_quotas(self):
        web = workload("Deployment", "web", 3, template("web", "1"))
        self.assertEqual(
            list(self.refusals(web, pod("old", "1", on="a"), pod("other/x", "9"), quota({"cpu": "3"}))), ["web-2"]
        )
        self.assertIn(
            "requested: pods=1, used: pods=2, limited: pods=2", self.refusals(web, quota({"pods": 2}))["web-2"]
        )
        self.assertIn("must specify limits.cpu", self.refusals(pod("p", "1"), quota({"limits.cpu": "3"}))["p"])
        self.assertEqual(
            list(self.refusals(limited("p", "1", "2"), limited("q", "1", "2"), quota({"limits.cpu": "3"}))), ["q"]
        )
        self.assertEqual(
            list(self.refusals(web, quota({"cpu": "3"}) | {"status": {"used": {"cpu": "2"}}})), ["web-1", "web-2"]
        )
        self.assertEqual(self.refusals(pod("dumped", "9", metadata={"uid": "u"}), quota({"cpu": "1"})), {})

    def test_scopes(self):
        pods = [
            priority_class("high", 1),
            pod("idle"),
            pod("timed", "1", activeDeadlineSeconds=5),
            pod("high", "1", priorityClassName="high"),
        ]
        by_class = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}
        for spec, refused in [
            ({"scopes": ["BestEffort"]}, ["idle"]),
            ({"scopes": ["NotBestEffort", "NotTerminating"]}, ["high"]),
            ({"scopes": ["Terminating"]}, ["timed"]),
            ({"scopeSelector": by_class}, ["high"]),
        ]:
            with self.subTest(spec):
                self.assertEqual(list(self.refusals(*pods, quota({"pods": 0}, **spec))), refused)

    def test_capacity_stops_at_the_quota_for_each_workload_alone(self):
        cluster = self.write("cluster.json", [node("a"), quota({"requests.cpu": "1"})])
        rows = self.json(
            "capacity", "-f", cluster, "--pod", self.write("p.json", [pod("p", "500m"), pod("q", "250m")])
        )["capacity"]
        self.assertEqual([row["fits"] for row in rows], [2, 4])
        self.assertIn("exceeded quota", rows[0]["message"])

    def test_every_command_shows_a_refusal(self):
        cluster = self.write("cluster.json", [node("a"), quota({"pods": 0}), pod("p")])
        self.assertIn("exceeded quota", self.json("explain", "p", "-f", cluster, status=1)["pods"][0]["message"])
        self.assertEqual(self.json("compare", "-f", cluster, status=1)["profiles"][0]["pending"], 1)
        self.assertIn("ResourceQuota", self.json("replay", "-f", cluster)["warnings"][0])

    def test_limit_ranges(self):
        pods = [limited("small", "100m", "1"), limited("fine", "1", "2"), limited("large", "3", "3")]
        for item, refused, cause in [
            (
                {"type": "Container", "min": {"cpu": "200m"}},
                "small",
                "minimum cpu usage per Container is 200m, but request is 100m",
            ),
            ({"type": "Container", "max": {"cpu": "2"}}, "large", "maximum cpu usage per Container is 2"),
            ({"type": "Pod", "max": {"cpu": "2"}}, "large", "maximum cpu usage per Pod is 2"),
            ({"type": "Container", "maxLimitRequestRatio": {"cpu": "2"}}, "small", "ratio"),
        ]:
            with self.subTest(item):
                refusals = self.refusals(*pods, limit_range(**item))
                self.assertEqual(list(refusals), [refused])
                self.assertIn(cause, refusals[refused])
        self.assertIn(
            "above the limit 1", self.refusals(pod("p", "2"), limit_range(type="Container", default={"cpu": "1"}))["p"]
        )

    def test_a_budget_expects_what_its_pods_controllers_want(self):
        def allowed(kind, *more):
            owner = {"ownerReferences": [{"kind": kind, "name": "web", "controller": True}]} if kind else {}
            pods = [pod(f"web-{i}", on="a", labels={"app": "web"}, metadata=owner) for i in range(3)]
            budget = resource("policy/v1", "PodDisruptionBudget", "b", spec={"selector": {}, "maxUnavailable": 2})
            result = self.json(
                "drain", "a", "-f", self.write("cluster.json", [node("a"), node("b"), *pods, budget, *more])
            )
            return result["budgets"][0]["disruptions_allowed"], " ".join(result["warnings"])

        self.assertEqual(allowed("StatefulSet"), (2, ""))
        self.assertEqual(allowed("StatefulSet", workload("StatefulSet", "web", 4, template("web")))[0], 1)
        for kind, cause in ((None, "no controller"), ("Job", "has no scale")):
            self.assertEqual(allowed(kind)[0], 0)
            self.assertIn(cause, allowed(kind)[1])

    def test_a_claim_that_is_provisioned_at_once(self):
        west = {"allowedTopologies": [{"matchLabelExpressions": [{"key": ZONE, "values": ["west"]}]}]}
        data = {"metadata": {"name": "data"}, "spec": claim("", storageClassName="disk")["spec"]}
        database = workload("StatefulSet", "db", 2, template("db", "1"), volumeClaimTemplates=[data])
        cluster = [node("a", zone="east"), node("b", zone="west"), storage_class("csi", **west), database]
        self.assertEqual(placed(self.schedule(cluster, status=0)), {"default/db-0": "b", "default/db-1": "b"})
        row = self.explain(cluster, status=1)["default/db-0"]
        self.assertIn("unbound immediate", row["message"])
        self.assertEqual(row["claims"], [{"claim": "data-db-0", "state": "would be bound at once, to a new volume"}])

    def test_each_volume_goes_to_one_claim(self):
        volumes = [
            resource("v1", "PersistentVolume", size, spec={"capacity": {"storage": size}, "storageClassName": "disk"})
            for size in ("9Gi", "2Gi")
        ]
        claims = [
            claim(name, size, storageClassName="disk") for name, size in {"x": "1Gi", "y": "5Gi", "z": "1Gi"}.items()
        ]
        self.assertEqual(
            list(self.refusals(storage_class("kubernetes.io/no-provisioner"), *volumes, *claims, *map(user, "xyz"))),
            ["z"],
        )

    def test_a_claim_past_a_quota_is_not_made(self):
        objects = [
            storage_class("csi"),
            quota({"requests.storage": "1Gi"}),
            *(claim(name, storageClassName="disk") for name in "xy"),
        ]
        result = self.schedule([node("a"), *objects, *map(user, "xy")])
        self.assertEqual(list(pending(result)), ["default/y"])
        self.assertIn("exceeded quota", result["warnings"][0])


class Strict(HoistTest):
    def test_what_goes_unread_is_a_warning(self):
        for unread, words in [
            (
                resource("serving.knative.dev/v1", "Service", "s", spec={"template": template("s")}),
                "serving.knative.dev/v1 Service holds a pod template",
            ),
            (pod("p", labels={"scheduling.x-k8s.io/pod-group": "g"}), "a PodGroup of scheduling.x-k8s.io"),
            (pod("p", metadata={"annotations": {"scheduling.k8s.io/group-name": "g"}}), "scheduling.volcano.sh"),
            ([], "is empty"),
        ]:
            with self.subTest(words):
                inputs = ["-f", self.write("nodes.json", [node("a")]), "-f", self.write("more.json", unread)]
                self.assertIn(words, self.json("schedule", *inputs, status=0)["warnings"][0])
                for command in (
                    ["schedule"],
                    ["explain"],
                    ["compare"],
                    ["replay"],
                    ["schedule", "--log-level", "error"],
                ):
                    self.assertIn("--strict: ", self.hoist(*command, *inputs, "--strict", status=2).stderr)

    def test_without_a_warning_the_status_is_as_usual(self):
        objects = [node("a"), resource("v1", "ConfigMap", "c", data={"containers": "3"})]
        self.schedule(
            [*objects, pod("p", labels={"scheduling.x-k8s.io/pod-group": "g"})],
            "--profile",
            "batch",
            "--strict",
            status=0,
        )
        self.schedule([*objects, pod("vast", "9")], "--strict", status=1)
