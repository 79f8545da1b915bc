"""`hoist rollout`, beyond the cases that tests/rollouts has from the real controllers."""

import json

from harness import (
    HOST,
    REQUIRED,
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

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
NO_SURGE = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}


def web(replicas, cpu="1", strategy=None, **fields):
    return workload(
        "Deployment", "web", replicas, template("web", cpu, **fields), **({"strategy": strategy} if strategy else {})
    )


def live(manifest, nodes, *, applied=True, **metadata):
    """A Deployment as a dump shows it, and a pod on each of `nodes`."""
    name = manifest["metadata"]["name"]
    last = manifest if applied is True else applied
    annotations = {LAST_APPLIED: json.dumps(last)} if last else {}
    spec = manifest["spec"]["template"]["spec"]
    owner = {"uid": "u", "ownerReferences": [{"kind": "ReplicaSet", "name": f"{name}-abc", "controller": True}]}
    pods = [pod(f"{name}-abc-{i}", on=on, labels={"app": name}, metadata=owner, **spec) for i, on in enumerate(nodes)]
    return [manifest | {"metadata": {"name": name, "uid": "u", "annotations": annotations, **metadata}}, *pods]


def counts(row):
    return row["outcome"], row["updated"], row["old"], row["pending"]


class Rollout(HoistTest):
    def command(self, cluster, change):
        return ["rollout", "-f", self.write("cluster.json", cluster), "--apply", self.write("apply.json", change)]

    def rollout(self, cluster, change, *arguments, **options):
        return self.json(*self.command(cluster, change), *arguments, **options)

    def test_replicas_that_shun_each_other_cannot_surge(self):
        apart = {"affinity": {"podAntiAffinity": {REQUIRED: [term(HOST, app="web")]}}}
        cluster = [*map(node, "abc"), *live(web(3, **apart), "abc", applied=False)]
        change = [web(3, main={"image": "app:2"}, **apart)]
        (row,) = self.rollout(cluster, change, status=1)["workloads"]
        self.assertEqual((counts(row), row["steps"]), (("stuck", 0, 3, 1), 1))
        self.assertIn("anti-affinity", row["message"])
        self.assertIn("maxSurge 1 and maxUnavailable 0", row["rule"])
        self.assertRegex(
            self.hoist(*self.command(cluster, change)).stdout, r"default/web sticks after step 1 \(created web-"
        )
        (row,) = self.rollout(cluster, [web(3, strategy=NO_SURGE, main={"image": "app:2"}, **apart)], status=0)[
            "workloads"
        ]
        self.assertEqual((counts(row), row["peak_extra"]), (("complete", 3, 0, 0), {}))

    def test_pods_that_no_scheduler_would_check_get_a_warning(self):
        pinned = workload("Deployment", "web", 3, template("web", "3", nodeName="a"))
        (warning,) = self.rollout([node("a")], [pinned])["warnings"]
        self.assertIn("sets nodeName, so no scheduler checks", warning)

    def test_a_required_rack_that_the_profile_ignores_gets_a_warning(self):
        job = workload("Deployment", "web", 2, template("web", "1"))
        job["spec"]["template"]["metadata"]["annotations"] = {"kueue.x-k8s.io/podset-required-topology": "rack"}
        cluster = [node("a", labels={"rack": "r"})]
        (warning,) = self.rollout(cluster, [job])["warnings"]
        self.assertIn("asks Kueue for one domain of rack", warning)
        self.assertEqual(self.rollout(cluster, [job], "--profile", "batch").get("warnings", []), [])

    def test_the_peak_is_the_surge(self):
        strategy = {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}}
        result = self.rollout([node("a", "16"), *live(web(4), "aaaa")], [web(4, "2", strategy)], status=0)
        self.assertEqual(result["peak_extra"], {"cpu": 4 * 2000 + 2 * 1000 - 4 * 1000, "pods": 2})

    def test_schedule_points_here_only_if_the_template_changed(self):
        cluster = [node("a", "2"), *live(web(1), "a")]
        self.assertEqual(self.schedule([*cluster, web(1, "1000m")])["warnings"], [])
        for objects in (cluster, [cluster[0], cluster[2]]):
            self.assertIn("hoist rollout", self.schedule([*objects, web(1, "64")])["warnings"][0])
            self.rollout(objects, [web(1, "64")], status=1)

    def test_what_is_dropped_from_a_manifest(self):
        cluster = [node("a", "1", labels={"pool": "x"}), node("b")]
        before = web(1, nodeSelector={"pool": "x"})
        helm = {"labels": {"app.kubernetes.io/managed-by": "Helm"}}
        for name, objects, steps, warnings in [
            ("the last apply set it", live(before, "a"), 2, 0),
            ("something else set it", live(before, "a", applied=web(1)), 0, 0),
            ("Helm set it", live(before, "a", applied=False, **helm), 2, 0),
            ("nothing says who set it", live(before, "a", applied=False), 0, 1),
        ]:
            with self.subTest(name):
                result = self.rollout(cluster + objects, [web(1)], status=0)
                self.assertEqual((result["workloads"][0]["steps"], len(result["warnings"])), (steps, warnings))
        # The selector that stays also holds for the new pods.
        self.rollout(cluster + live(before, "a", applied=web(1)), [web(1, main={"image": "app:2"})], status=1)

    def test_environments(self):
        def with_env(*names):
            return web(1, main={"env": [{"name": name, "value": "x"} for name in names]})

        cluster = [node("a"), *live(with_env("A", "EXTRA", "B"), "a", applied=with_env("A", "B"))]
        for names, rolls in {"AB": False, "BA": True, "A": True, "ABC": True}.items():
            with self.subTest(names):
                self.assertEqual(self.rollout(cluster, [with_env(*names)])["workloads"][0]["steps"] > 0, rolls)

    def test_replicas_that_no_apply_set_stay(self):
        cluster = [node("a"), *live(web(3), "aaa", applied=web(None))]
        self.assertEqual(self.rollout(cluster, [web(None)])["workloads"][0]["replicas"], 3)

    def test_a_snapshot_without_digests_says_what_cannot_be_told(self):
        manifest = web(1, schedulerName="default-scheduler")
        result = self.rollout([node("a", "1"), *live(manifest, "a", applied=False)], [manifest], status=1)
        self.assertIn("cannot be told", result["warnings"][0])

    def test_pods_that_were_pending_before_do_not_count(self):
        result = self.rollout([node("a"), pod("vast", "9")], [web(2)], status=0)
        self.assertEqual((result["already_pending"], result["unschedulable"]), (1, []))

    def test_evicted_pods_come_back(self):
        cluster = [node("a", "4"), priority_class("high", 10), *live(web(4), "aaaa")]
        urgent = [workload("Deployment", "urgent", 1, template("urgent", "4", priorityClassName="high"))]
        result = self.rollout(cluster, urgent, status=1)
        self.assertEqual((result["workloads"][0]["outcome"], len(pending(result))), ("complete", 4))
        result = self.rollout([*cluster, node("b", "2"), node("c", "2")], urgent, status=0)
        self.assertEqual(sorted(placed(result).values()), list("abbcc"))
        self.assertIn("4 evicted pods", self.schedule(cluster + urgent, status=0)["warnings"][0])
        bare = [node("a", "4"), priority_class("high", 10), pod("bare", "1", on="a")]
        self.assertEqual(self.rollout(bare, urgent, status=0)["not_recreated"], ["default/bare"])

    def test_a_quota_stops_the_surge(self):
        quota = resource("v1", "ResourceQuota", "q", spec={"hard": {"requests.cpu": "2"}})
        cluster = [node("a", "8"), quota, *live(web(2), "aa")]
        (row,) = self.rollout(cluster, [web(2, main={"image": "app:2"})], status=1)["workloads"]
        self.assertEqual(counts(row), ("stuck", 0, 2, 0))
        self.assertIn("exceeded quota: q", row["message"])
        self.rollout(cluster, [web(2, strategy=NO_SURGE, main={"image": "app:2"})], status=0)
        self.rollout(cluster, [web(2, main={"image": "app:2"}), quota | {"spec": {"hard": {"cpu": "3"}}}], status=0)

    def test_a_paused_deployment_only_scales(self):
        paused = workload("Deployment", "web", 3, template("web", "2"), paused=True)
        (row,) = self.rollout([node("a", "16"), *live(web(2), "aa")], [paused], status=1)["workloads"]
        self.assertEqual((counts(row), row["rule"]), (("stuck", 0, 3, 0), "the Deployment is paused"))

    def test_the_cheapest_pod_goes_first(self):
        cluster = [node("a"), node("b"), *live(web(3), "abb")]
        cluster[3]["metadata"]["annotations"] = {"controller.kubernetes.io/pod-deletion-cost": "-1"}
        self.assertEqual(self.rollout(cluster, [web(2)])["workloads"][0]["last_step"], "deleted web-abc-0")

    def test_an_autoscaler_in_the_apply_scales_its_target(self):
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
        scaler = resource(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "h",
            spec={"scaleTargetRef": target, "minReplicas": 3, "maxReplicas": 9},
        )
        cluster = [node("a"), *live(web(1), "a")]
        self.assertEqual(counts(self.rollout(cluster, [scaler], status=0)["workloads"][0]), ("complete", 3, 0, 0))
        self.assertEqual(
            counts(self.rollout(cluster, [scaler, web(1)], "--max-replicas")["workloads"][0]), ("stuck", 4, 0, 5)
        )

    def test_jobs_pods_a_namespace_and_standard_input(self):
        job = resource("batch/v1", "Job", "migrate", spec={"parallelism": 2, "template": template("migrate", "3")})
        text = "\n---\n".join(map(json.dumps, [job, pod("other/probe")]))
        command = ["rollout", "-f", self.write("cluster.json", [node("a")]), "--apply", "-", "-n", "shop"]
        rows = self.json(*command, stdin=text, status=1)["workloads"]
        self.assertEqual(
            {row["workload"]: counts(row) for row in rows},
            {"shop/migrate": ("stuck", 1, 0, 1), "other/probe": ("complete", 1, 0, 0)},
        )
        self.assertIn("is empty", self.hoist(*command, "--strict", status=2).stderr)

    def test_a_saved_rollout_can_be_repeated_and_taken_back(self):
        cluster = [node("a", "2"), *live(web(2), "aa")]
        self.rollout(cluster, [web(2, "3")], "--save", "stuck.json", status=1)
        for change, expected in (web(2, "3"), ("stuck", 0, 2, 1)), (web(2), ("complete", 2, 0, 0)):
            result = self.json("rollout", "-f", "stuck.json", "--apply", self.write("again.json", [change]))
            self.assertEqual((counts(result["workloads"][0]), result["warnings"]), (expected, []))

    def test_bad_usage(self):
        self.assert_refused(["rollout", "-f", "-", "--apply", "-"], "only once")
        self.assert_refused(["rollout", "-f", "x"], "--apply")
        other = workload("Deployment", "web", 1, template("other"))
        self.assert_refused(
            self.command([node("a"), *live(web(1), "a")], [other]), "spec.selector", "refuses to change"
        )
        self.assert_refused(self.command([node("a")], [web(1, strategy={"type": "Rolling"})]), "spec.strategy.type")
        self.assert_refused(self.command([node("a")], [web(2_000_000_000)]), "limit")
