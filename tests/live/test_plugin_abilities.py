"""The examples on a live cluster, and what plugins may write and know there."""

import json

import yaml

from control_plane import ApiError
from harness import BUILD, ROOT, node, placed, resource
from rig import PODS, LiveTest, pod

APPROVALS = "/apis/example.com/v1/namespaces/default/approvals"
POOLS = "/apis/example.com/v1/pools"
METRICS = "/apis/metrics.k8s.io/v1beta1"


class AbilityTest(LiveTest):
    def install(self, api_version, kind, plural, scope="Namespaced", status=False):
        self.plane.install_kind(api_version, kind, plural, scope)
        name = f"{plural}.{api_version.partition('/')[0]}"
        self.addCleanup(self.plane.kubectl, "delete", "crd", name)
        if status:
            patch = [{"op": "add", "path": "/spec/versions/0/subresources", "value": {"status": {}}}]
            self.plane.kubectl("patch", "crd", name, "--type=json", "-p", json.dumps(patch))
            self.eventually(
                lambda: f"{plural}/status" in str(self.plane.call("GET", f"/apis/{api_version}")), "the subresource"
            )

    def find(self, path):
        try:
            return self.plane.call("GET", path)
        except ApiError:
            return {}


class Examples(AbilityTest):
    def objects(self, example, *kinds):
        made = list(yaml.safe_load_all((ROOT / "examples" / example / "cluster.yaml").read_text()))
        for each in made:
            if each["kind"] == "Pod":
                each["spec"] |= {"schedulerName": "hoist", "terminationGracePeriodSeconds": 0}
        return [each for each in made if each["kind"] in kinds]

    def start(self, example, profile=None, **options):
        self.plane.kubectl("apply", "-f", ROOT / "examples" / example / "rbac.yaml")
        return self.serve(
            "--scheduler-name=hoist", "--profile", profile or BUILD / "examples" / example / "profile.json", **options
        )

    def test_load_aware_polls_node_metrics_and_outlasts_their_server(self):
        metrics = []

        def metrics_server(exchange):
            if not exchange.path.startswith(METRICS):
                return False
            if not metrics:
                return exchange.answer(503)
            kinds = [{"name": "nodes", "kind": "NodeMetrics", "namespaced": False, "verbs": ["get", "list"]}]
            listed = {"kind": "NodeMetricsList", "metadata": {}, "items": metrics}
            return exchange.answer(
                200,
                json.dumps(
                    listed if "/nodes" in exchange.path else {"kind": "APIResourceList", "resources": kinds}
                ).encode(),
            )

        proxy = self.proxy(metrics_server)
        self.create(*self.objects("load_aware", "Node"), pod("early"))
        replica = self.start("load_aware", proxy=proxy)
        self.assertEqual(self.node_of("early"), "roomy")
        metrics += self.objects("load_aware", "NodeMetrics")
        self.eventually(lambda: any(f"{METRICS}/nodes" in path for _, path in proxy.requests), "a list of the metrics")
        self.create(pod("large", "8"))
        self.wait_for_refusal("large", "1 node(s) were too busy")
        self.create(*self.objects("load_aware", "Pod"))
        self.assertEqual(self.node_of("web"), "idle")
        metrics[0]["usage"]["cpu"] = "1"
        self.assertEqual(self.node_of("large"), "roomy")
        self.wait_until_ready(replica)
        self.assertFalse(any(METRICS in path and "watch=" in path for _, path in proxy.requests))

    def test_load_aware_follows_a_source_which_a_snapshot_keeps(self):
        sources = [{"name": "load", "file": "load.json", "period": "100ms"}]
        profile = self.write(
            "p.json", {"extends": str(BUILD / "examples/load_aware/from-source.json"), "sources": sources}
        )
        self.write("load.json", {"a": "4"})
        self.create(node("a"), pod("p"))
        replica = self.start("load_aware", profile)
        self.wait_for_refusal("p", "too busy")
        self.hoist("snapshot", "cluster.json", "--kubeconfig", self.plane.kubeconfig, "--profile", profile, status=0)
        self.write("load.json", '{"a": ')
        replica.wait_for_log("cannot read the source load")
        self.assertEqual(self.bindings(), {})
        self.write("load.json", {"a": "1"})
        self.assertEqual(self.node_of("p"), "a")
        self.assertEqual(placed(self.json("schedule", "-f", "cluster.json", "--profile", profile)), {})

    def test_numa(self):
        self.install("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "noderesourcetopologies", "Cluster")
        self.plane.apply(*self.objects("numa", "NodeResourceTopology"))
        self.create(*self.objects("numa", "Node"))
        first, second = self.objects("numa", "Pod")
        self.start("numa")
        self.create(first)
        self.assertEqual(self.node_of("solver-0"), "whole")
        self.create(second)
        self.wait_for_refusal("solver-1", "1 node(s) had no NUMA zone")

    def test_elastic_quota(self):
        self.install("scheduling.x-k8s.io/v1alpha1", "ElasticQuota", "elasticquotas", status=True)
        self.plane.apply(resource("v1", "Namespace", "research"), *self.objects("elastic_quota", "ElasticQuota"))
        self.addCleanup(self.plane.call, "DELETE", "/api/v1/namespaces/research/pods?gracePeriodSeconds=0")
        *others, second = self.objects("elastic_quota", "Node", "Pod")
        self.create(*others)
        self.start("elastic_quota")
        self.assertEqual(self.node_of("first"), "worker")
        self.create(second)
        self.wait_for_refusal("second", "max of cpu")
        path = "/apis/scheduling.x-k8s.io/v1alpha1/elasticquotas"

        def used():
            return [
                quota.get("status", {}).get("used", {}).get("cpu") for quota in self.plane.call("GET", path)["items"]
            ]

        self.eventually(lambda: used() == ["3000m", "4000m"], "the quotas' status")

    def test_approval(self):
        self.plane.kubectl("apply", "-f", ROOT / "examples/approval/crd.yaml")
        self.addCleanup(self.plane.kubectl, "delete", "crd", "approvals.example.com")
        self.plane.kubectl("wait", "--for=condition=Established", "crd/approvals.example.com")
        _, approved, *_ = self.create(*self.objects("approval", "Node", "Pod"))
        first = self.start("approval")
        for name in "approved", "denied", "undecided":
            self.assertEqual(self.wait_for_refusal(name, "nobody has approved")["reason"], "WaitingForPermit")
            self.assertEqual(self.get_pod(name)["status"]["nominatedNodeName"], "worker")
        self.eventually(lambda: len(self.find(APPROVALS)["items"]) == 3, "the requests")
        first.kill()

        entry = {"name": "Approval", "args": {"timeout": "4s"}}
        self.start(
            "approval",
            self.write("p.json", {"extends": str(BUILD / "examples/approval/profile.json"), "plugins": [entry]}),
        ).wait_for_log("scheduling\n")
        for name in "approved", "denied":
            self.plane.call("PATCH", f"{APPROVALS}/{name}", {"spec": {"decision": name.title()}})
        self.assertEqual(self.node_of("approved"), "worker")
        self.eventually(lambda: self.find(f"{APPROVALS}/approved").get("status") == {"bound": True}, "the status")
        self.eventually(
            lambda: "Approved" in [event["reason"] for event in self.events(approved["metadata"]["uid"])], "the event"
        )
        self.wait_for_refusal("denied", "1 node(s) were not approved")
        self.assertNotIn("nominatedNodeName", self.get_pod("denied")["status"])
        self.replicas[1].wait_for_log("undecided is not bound to worker: gave up waiting for plugin Approval")
        self.assertEqual(list(self.bindings()), ["approved"])


class Plugins(AbilityTest):
    def start(self, plugin, *arguments):
        entry = {"name": plugin, "library": str(BUILD / "tests/sdk/libsdk_samples.so")}
        profile = self.write("profile.json", {"name": "hoist", "extends": "default", "plugins": [entry]})
        return self.serve(
            "--profile", profile, *arguments, user={"token": self.plane.headers()["Authorization"].split()[1]}
        )

    def test_writes_go_in_order_and_each_binding_ends_in_one_call(self):
        self.install("example.com/v1", "Pool", "pools", "Cluster", status=True)
        self.plane.call("POST", POOLS, resource("example.com/v1", "Pool", "lab", spec={"stale": True}))
        self.create(node("a"), pod("doomed"))
        replica = self.start("Writing")
        replica.wait_for_log("unreserved doomed: cannot patch Pool lab: HTTP 409")
        self.assertEqual(self.find(f"{POOLS}/lab")["spec"], {"stale": True})

        self.plane.call("PATCH", f"{POOLS}/lab", {"spec": {"stale": None}})
        self.wait_for_refusal("doomed", "waiting for plugin Writing: the pool is not ready")
        self.assertEqual(
            [self.find(f"{POOLS}/lab")[part] for part in ("spec", "status")], [{"first": 1}, {"second": 2, "third": 3}]
        )
        self.assertEqual(
            (self.find(f"{POOLS}/doomed")["spec"], self.condition("doomed", "Seen")["status"]), ({"made": True}, "True")
        )
        self.plane.call("DELETE", f"{PODS}/doomed")
        self.eventually(lambda: not self.find(f"{POOLS}/doomed"), "Unreserve's deletion")

        self.create(pod("lucky"))
        self.wait_for_refusal("lucky", "the pool is not ready")
        self.write("profile.json", (self.dir / "profile.json").read_text())
        replica.wait_for_log("reloaded")
        self.plane.call("PATCH", f"{POOLS}/lab", {"spec": {"ready": True}})
        self.assertEqual(self.node_of("lucky"), "a")
        self.eventually(
            lambda: replica.metric("scheduler_schedule_attempts_total", result="scheduled"), "the end of the binding"
        )
        self.assertEqual(
            [replica.log.count(f"Writing: {line}") for line in ("unreserved doomed: the pod ", "bound lucky")],
            [1, 1],
        )

    def test_a_plugin_knows_its_role_and_what_is_news(self):
        self.create(node("a"), pod("old", on="a"))
        leader = self.start("Threaded", "--leader-elect")
        leader.wait_for_log("called back as leader")
        standby = self.start("Threaded", "--leader-elect")
        standby.wait_for_log("called back as standby")
        self.create(pod("new"))
        standby.wait_for_log("(?s)old is replayed.*new is news")
        leader.process.terminate()
        standby.wait_for_log("called back as leader")
