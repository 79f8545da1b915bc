"""`hoist drain`, on clusters small enough to work out by hand."""

from harness import HOST, REQUIRED, ZONE, HoistTest, node, pending, placed, pod, priority_class, resource, term


def owned(name, cpu, on, kind="ReplicaSet", **fields):
    """Its `app` label is its name up to the dash."""
    app = name.rpartition("/")[2].partition("-")[0]
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": app, "controller": True}
    return pod(name, cpu, on=on, labels={"app": app}, metadata={"ownerReferences": [owner]}, **fields)


def budget(name, app="web", **spec):
    return resource("policy/v1", "PodDisruptionBudget", name, spec={"selector": {"matchLabels": {"app": app}}, **spec})


NODES = [node("a", zone="east"), node("b", zone="east", labels={"gen": "3"}), node("c", zone="west")]


class Drain(HoistTest):
    def command(self, objects, *arguments):
        return ["drain", "-f", self.write("cluster.json", objects), *arguments]

    def drain(self, objects, *arguments, **options):
        return self.json(*self.command(objects, *arguments), **options)

    def effects(self, objects):
        return {row["budget"]: row["effect"] for row in self.drain(NODES + objects, "a")["budgets"]}

    def test_pods_move_stay_pending_or_go_with_their_node(self):
        pods = [
            owned("web-0", "2", "a"),
            owned("db-0", "3", "b", "StatefulSet"),
            pod("bare", "1", on="a"),
            owned("agent-a", "100m", "a", "DaemonSet"),
            pod("etcd", "100m", on="b", metadata={"annotations": {"kubernetes.io/config.mirror": "x"}}),
            pod("leaving", on="a", metadata={"deletionTimestamp": "2024-01-01T00:00:00Z"}),
            pod("done", on="a", status={"phase": "Succeeded"}),
            pod("stays", "1", on="c"),
            pod("waiting", "3"),
        ]
        result = self.drain(NODES + pods, "-l", f"{ZONE}=east", status=1)
        self.assertEqual(result["drained"], ["a", "b"])
        self.assertEqual(placed(result), {"default/web-0": "c", "default/bare": "c"})
        self.assertIn("0/1 nodes are available: 1 Insufficient cpu.", pending(result)["default/db-0"])
        self.assertEqual(len(pending(result)), 1)
        self.assertEqual(result["without_controller"], ["default/bare"])
        self.assertEqual(result["gone_with_node"], ["default/agent-a", "default/etcd", "default/leaving"])
        self.assertEqual(result["already_pending"], 1)

    def test_a_displaced_pod_no_longer_counts_where_it_was(self):
        apart = {"affinity": {"podAntiAffinity": {REQUIRED: [term(ZONE, app="web")]}}}
        result = self.drain(
            [*NODES, owned("web-0", "1", "a", **apart), owned("web-1", "1", "c", **apart)], "a", status=0
        )
        self.assertEqual(placed(result), {"default/web-0": "b"})

    def test_plugins_may_be_timed(self):
        command = self.command([*NODES, owned("web-0", "1", "a")], "a", "--time-plugins")
        self.assertIn("NodeResourcesFit", self.hoist(*command).stdout)

    def test_selectors(self):
        for selector, nodes in {
            f"{ZONE}==west": "c",
            f"{ZONE}=east, {HOST}!=a": "b",
            f"{HOST} in (a, c)": "ac",
            f"{HOST} notin (a),!gen": "c",
            "gen": "b",
            "gen>2": "b",
            "gen!=3": "ac",
        }.items():
            with self.subTest(selector):
                self.assertEqual(self.drain(NODES, "-l", selector)["drained"], list(nodes))
        self.assertEqual(self.drain(NODES, "node/c", "a", "a")["drained"], ["a", "c"])

    def test_every_node(self):
        result = self.drain([*NODES, owned("web-0", "1", "a")], "a", "b", "c", status=1)
        self.assertIn("no nodes available", pending(result)["default/web-0"])

    def test_budgets(self):
        web = [owned("web-0", "1", "a"), owned("web-1", "1", "a"), owned("web-2", "1", "b")]
        full = [pod("full-b", "3", on="b"), pod("full-c", "4", on="c")]
        self.assertEqual(self.effects([*web, budget("p", maxUnavailable=2)]), {})
        self.assertEqual(self.effects([*web, budget("p", maxUnavailable=1)]), {"default/p": "delays"})
        self.assertEqual(self.effects([*web, budget("p", minAvailable="100%")]), {"default/p": "blocks"})
        self.assertEqual(self.effects([*web, *full, budget("p", maxUnavailable=1)]), {"default/p": "blocks"})
        self.assertEqual(self.effects([owned("other/web-0", "1", "a"), budget("p", maxUnavailable=0)]), {})
        two = [budget("p", maxUnavailable=3), budget("q", maxUnavailable=3)]
        self.assertEqual(self.effects(web + two), {"default/p": "blocks", "default/q": "blocks"})

    def test_an_unready_pod_goes_freely_unless_its_application_is_short(self):
        unready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
        web = [owned("web-0", "1", "a", status=unready), owned("web-1", "1", "b")]
        self.assertEqual(self.effects([*web, budget("p", minAvailable=1)]), {})
        self.assertEqual(self.effects([*web, budget("p", minAvailable=2)]), {"default/p": "blocks"})
        self.assertEqual(
            self.effects([*web, budget("p", minAvailable=2, unhealthyPodEvictionPolicy="AlwaysAllow")]), {}
        )

    def test_the_blank_status_of_a_dry_run_does_not_block(self):
        blank = dict.fromkeys(("currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods"), 0)
        web = [owned("web-0", "1", "a"), owned("web-1", "1", "b")]
        self.assertEqual(self.effects([*web, budget("p", minAvailable=1) | {"status": blank}]), {})

    def test_a_pod_that_has_not_started_goes_freely(self):
        starting = {"phase": "Pending", "conditions": [{"type": "Ready", "status": "False"}]}
        self.assertEqual(self.effects([owned("web-0", "1", "a", status=starting), budget("p", minAvailable=1)]), {})

    def test_preemption_sees_the_budget_that_the_drain_used_up(self):
        pods = [owned("web-0", "0", "a"), owned("api-0", "4", "a", priorityClassName="high"), owned("web-1", "4", "b")]
        pods += [owned("job-0", "4", "c", priorityClassName="low"), priority_class("high", 9), priority_class("low", 1)]
        for allowed, victim in {2: "default/web-1", 1: "default/job-0"}.items():
            result = self.drain([*NODES, *pods, budget("p", maxUnavailable=allowed)], "a")
            self.assertEqual(result["placements"][0]["victims"], [victim])

    def test_table(self):
        objects = [*NODES, owned("web-0", "1", "a"), pod("bare", on="a"), budget("p", minAvailable=1)]
        text = self.hoist(*self.command(objects, "a")).stdout
        self.assertRegex(text, r"default/p +0 +1 +blocks the drain")
        self.assertRegex(text, r"no controller.* default/bare")
        self.assertIn("Draining 1 node displaces 2 pods.", text)

    def test_bad_usage(self):
        self.assert_refused(self.command(NODES), "by name, or with -l")
        self.assert_refused(self.command(NODES, "aa"), 'no node "aa"', 'did you mean "a"')
        self.assert_refused(self.command(NODES, "-l", f"{ZONE}=eats"), 'did you mean "east"')
        self.assert_refused(self.command(NODES, "-l", "zone=east"), 'none has the label "zone"')
        self.assert_refused(self.command(NODES, "-l", "gen in (3"), 'expected ")"')
        self.assert_refused(self.command(NODES, "-l", "gen,"), "expected a label's key")
