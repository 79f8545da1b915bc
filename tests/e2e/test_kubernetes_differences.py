"""Each row of docs/kubernetes-differences.md's first table."""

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


class Differences(HoistTest):
    def test_an_empty_spread_selector_counts_every_pod_in_the_namespace(self):
        spread = [{"topologyKey": HOST, "labelSelector": {}, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        objects = [node("a"), node("b"), pod("old", on="a"), pod("other/old", on="b")]
        explained = self.explain([*objects, pod("p", topologySpreadConstraints=spread)])
        self.assertEqual(explained["default/p"]["feasible"], ["b"])

    def test_an_empty_budget_selector_protects_every_pod_in_the_namespace(self):
        budget = resource("policy/v1", "PodDisruptionBudget", "all", {"namespace": "kept"})
        budget |= {"spec": {"selector": {}, "maxUnavailable": 0}, "status": {"disruptionsAllowed": 0}}
        for kept, free in ("ab", "ba"):
            objects = [node("a"), node("b"), HIGH, budget, pod("kept/x", "4", on=kept), pod("free/x", "4", on=free)]
            result = self.schedule([*objects, pod("p", "4", priorityClassName="high")])
            self.assertEqual(result["placements"][0]["victims"], ["free/x"])

    def test_a_namespace_selector_that_accepts_no_labels_is_evaluated(self):
        not_test = {"matchExpressions": [{"key": "stage", "operator": "NotIn", "values": ["test"]}]}
        avoid = {"podAntiAffinity": {REQUIRED: [{**term(HOST, app="db"), "namespaceSelector": not_test}]}}
        objects = [resource("v1", "Namespace", stage, {"labels": {"stage": stage}}) for stage in ("test", "live")]
        objects += [node("a"), node("b"), pod("test/db", labels={"app": "db"}, on="a")]
        objects += [pod("live/db", labels={"app": "db"}, on="b"), pod("p", affinity=avoid)]
        self.assertEqual(self.explain(objects)["default/p"]["feasible"], ["a"])

    def test_evicting_a_terminating_pod_cures_no_skew(self):
        spread = [{**term(ZONE, app="web"), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        web = {"labels": {"app": "web"}}
        objects = [node("a", zone="1"), node("b", "1", zone="2"), HIGH]
        objects += [pod("staying", on="a", priorityClassName="high", **web)]
        objects += [pod("leaving", on="a", metadata={"deletionTimestamp": "2026-01-01T00:00:00Z"}, **web)]
        objects += [pod("p", "2", priorityClassName="high", topologySpreadConstraints=spread, **web)]
        self.assertEqual(list(pending(self.schedule(objects))), ["default/p"])

    def test_sums_beyond_int64_saturate(self):
        containers = [container(memory="5E", name=name) for name in "abcd"]
        objects = [node("a"), pod("sum", containers=containers), pod("one", memory="50E"), pod("cores", "1e17")]
        self.assertEqual(placed(self.schedule(objects)), {})

    def test_equal_scores_go_to_the_first_node_in_the_input(self):
        self.assertEqual(placed(self.schedule([node("z"), node("a"), pod("p", "1")])), {"default/p": "z"})

    def test_every_node_is_scored_whatever_the_percentage(self):
        header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
        profile = self.write("kube.json", {**header, "percentageOfNodesToScore": 1})
        objects = [node(f"n{i}") for i in range(1000)] + [node("best", "8", "16Gi"), pod("p", "1", "2Gi")]
        self.assertEqual(placed(self.schedule(objects, "--profile", profile)), {"default/p": "best"})

    def test_a_message_ends_with_only_the_preemption_part(self):
        result = self.schedule([node("a"), pod("old", "3", on="a"), pod("p", "2")])
        self.assertEqual(
            pending(result)["default/p"],
            "0/1 nodes are available: 1 Insufficient cpu. "
            "preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod.",
        )
