"""What autoscalers, job controllers, kube-scheduler and those who run queues need from `hoist serve`."""

import json
import signal
import time
from pathlib import Path

from harness import node, priority_class, resource
from rig import LEASES, PODS, LiveTest, held_node, make_certificate, pod
from test_gangs import VOLCANO, BatchTest, annotated, members
from test_queues import BATCH, QueueTest, capped, config_map, job, promised, tree


def asks_for_a_node(made):
    """As Cluster Autoscaler and Karpenter decide it."""
    refused = any(
        (c["type"], c["status"], c.get("reason")) == ("PodScheduled", "False", "Unschedulable")
        for c in made["status"].get("conditions", [])
    )
    return refused and "nodeName" not in made["spec"] and "nominatedNodeName" not in made["status"]


class Autoscalers(QueueTest):
    pod_group = BatchTest.pod_group

    def wait_until_asking(self, count):
        def settled():
            waiting = [made for made in self.pods() if "nodeName" not in made["spec"]]
            return (
                all(made["status"].get("conditions") for made in waiting)
                and sum(map(asks_for_a_node, waiting)) == count
            )

        self.eventually(settled, f"exactly {count} pods to ask for a node")
        return [made["metadata"]["name"] for made in self.pods() if asks_for_a_node(made)]

    def test_only_as_many_pods_ask_for_nodes_as_the_headroom_allows(self):
        self.create(node("n", "2"), job("running", "a", "2", on="n"), job("huge", "a", "9"))
        self.create(*(job(f"waiting-{i}", "a", "2") for i in range(5)))
        self.serve_queues(capped("a", 6))
        self.assertEqual(self.wait_for_refusal("huge", "too little headroom")["reason"], "SchedulingDeferred")
        asking = self.wait_until_asking(2)
        self.delete_pod(asking[0])
        self.wait_until_asking(2)
        self.create(node("m", "4"))
        self.wait_until_asking(0)
        self.assertEqual(len(self.bindings()), 3)

    def test_a_pod_that_a_node_is_held_for_still_asks_for_one(self):
        self.create(node("n"), job("old", "a", "2", on="n"), job("large", "b", "4"))
        self.serve_queues(capped("a", 4), capped("b", 4))
        self.eventually(lambda: held_node(self.get_pod("large")) == "n", "the node to be held")
        self.assertEqual(self.wait_until_asking(1), ["large"])
        self.create(node("m"))
        self.assertEqual(self.node_of("large"), "m")
        self.eventually(lambda: not held_node(self.get_pod("large")), "the condition to go")

    def test_a_pod_that_waits_for_its_victims_asks_for_none(self):
        self.create(priority_class("high", 100), node("n"), job("victim", "a", "4", on="n"))
        self.create(job("urgent", "a", "4", priorityClassName="high"))
        self.serve_queues(capped("a", 8))
        self.eventually(lambda: self.get_pod("urgent")["status"].get("nominatedNodeName") == "n", "the nomination")
        self.plane.kubectl("label", "node", "n", "touched=yes")
        time.sleep(1)
        self.assertEqual(self.wait_until_asking(0), [])

    def test_all_members_of_a_gang_within_quota_ask_for_nodes_and_none_beyond_it(self):
        self.pod_group("within", 3)
        self.pod_group("beyond", 3)
        gangs = members("within", 3) + members("beyond", 3)
        for made in gangs:
            made["metadata"]["labels"] = made["metadata"]["labels"] | {"queue": f"root.{made['metadata']['name'][:6]}"}
        self.create(node("n0"), node("n1"), *gangs)
        self.serve_queues(capped("within", 12), capped("beyond", 8))
        self.assertEqual(self.wait_until_asking(3), ["within-0", "within-1", "within-2"])


class Kueue(LiveTest):
    def test_a_gated_pod_is_untouched_and_then_goes_where_kueue_says(self):
        gates = [{"name": "kueue.x-k8s.io/admission"}, {"name": "kueue.x-k8s.io/topology"}]
        self.create(node("large", "64"), node("small", labels={"flavor": "spot"}), pod("job", schedulingGates=gates))
        proxy = self.proxy()
        replica = self.serve(*BATCH, proxy=proxy)
        self.plane.call("PATCH", f"{PODS}/job", {"spec": {"schedulingGates": gates[1:]}})
        self.eventually(lambda: replica.metric("scheduler_pending_pods", queue="gated"), "the pod to be seen")
        time.sleep(0.5)
        self.assertEqual(proxy.writes(), [])
        self.plane.call("PATCH", f"{PODS}/job", {"spec": {"schedulingGates": None, "nodeSelector": {"flavor": "spot"}}})
        self.assertEqual(self.node_of("job"), "small")


class PodGroups(LiveTest):
    GROUPS, QUEUES = f"/apis/{VOLCANO}/namespaces/default/podgroups", f"/apis/{VOLCANO}/queues"

    def setUp(self):
        super().setUp()
        self.plane.install_kind(VOLCANO, "PodGroup", "podgroups")
        self.plane.install_kind(VOLCANO, "Queue", "queues", "Cluster")
        for path in self.GROUPS, self.QUEUES:
            self.addCleanup(self.plane.call, "DELETE", path)

    def add_group(self, name, **spec):
        self.plane.call("POST", self.GROUPS, resource(VOLCANO, "PodGroup", name, spec={"minMember": 2, **spec}))

    def status(self, name):
        return self.plane.call("GET", f"{self.GROUPS}/{name}").get("status", {})

    def wait_for_phase(self, name, phase):
        self.eventually(lambda: self.status(name).get("phase") == phase, f"{name} to be {phase}")
        return self.status(name)

    def test_a_group_without_pods_is_admitted_runs_and_completes(self):
        self.create(node("a"))
        replica = self.serve(*BATCH)
        self.add_group("train")
        self.wait_for_phase("train", "Inqueue")
        self.create(*(annotated(f"train-{i}", {"scheduling.k8s.io/group-name": "train"}) for i in range(2)))
        status = self.wait_for_phase("train", "Running")
        self.assertEqual((status["running"], status["conditions"][0]["type"]), (2, "Scheduled"))
        for i in range(2):
            self.plane.call("PATCH", f"{PODS}/train-{i}/status", {"status": {"phase": "Succeeded"}})
        self.wait_for_phase("train", "Completed")
        self.assertNotRegex(replica.log, "warning|error", "configs/deploy/rbac.yaml may lack a rule")

    def test_a_group_waits_for_its_queue_and_for_what_the_others_leave_of_it(self):
        self.plane.call("POST", self.QUEUES, resource(VOLCANO, "Queue", "ml", spec={"capability": {"cpu": "8"}}))
        for name, queue in ("first", "ml"), ("second", "ml"), ("lost", "absent"):
            self.add_group(name, queue=queue, minResources={"cpu": "6"})
        self.serve(*BATCH)
        self.wait_for_phase("first", "Inqueue")
        self.assertIn("too little cpu", self.wait_for_phase("second", "Pending")["conditions"][0]["message"])
        self.assertIn("absent does not exist", self.wait_for_phase("lost", "Pending")["conditions"][0]["message"])
        self.plane.call("DELETE", f"{self.GROUPS}/first")
        self.assertEqual(self.wait_for_phase("second", "Inqueue")["conditions"], [])

    def test_only_the_leader_writes_and_a_refused_write_is_sent_again(self):
        refusing = self.proxy(lambda exchange: exchange.command == "PATCH" and exchange.answer(500))
        leader = self.serve(*BATCH, "--leader-elect", proxy=refusing)
        leader.wait_for_log("acquired")
        self.wait_until_ready(self.serve(*BATCH, "--leader-elect"))
        self.add_group("train")
        self.eventually(lambda: len(refusing.writes()) >= 3, "the retries")
        self.assertIn("cannot patch PodGroup train for a plugin: HTTP 500", leader.log)
        self.assertEqual(self.status("train"), {})
        leader.process.terminate()
        self.wait_for_phase("train", "Inqueue")


class KubeScheduler(LiveTest):
    def configuration(self, **fields):
        header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
        return self.write("scheduler.json", header | fields)

    def holder(self):
        leases = self.plane.call("GET", f"{LEASES}?fieldSelector=metadata.name%3Dkube-scheduler")["items"]
        return leases and leases[0]["spec"]["holderIdentity"]

    def test_replicas_of_one_configuration_elect_a_leader_on_its_lease(self):
        election = {"leaderElect": True, "resourceName": "hoist", "leaseDuration": "1m30s", "renewDeadline": "45.5s"}
        proxy = self.proxy()
        connection = {"kubeconfig": str(self.kubeconfig(cluster={"server": proxy.url})), "qps": 0.1, "burst": 2}
        profile = self.configuration(leaderElection=election, clientConnection=connection)
        self.create(node("a"), *(pod(f"p{i}", schedulerName="default-scheduler") for i in range(4)))
        leader = self.serve("--profile", profile, env={"KUBECONFIG": ""})
        self.eventually(lambda: len(self.bindings()) >= 2, "the burst")
        standby = self.serve("--profile", profile, "--qps=100")
        standby.wait_for_log("is held by")
        self.wait_until_ready(standby)
        self.assertLess(len(self.bindings()), 4)
        self.assertEqual([each.metric("leader_election_master_status") for each in (leader, standby)], [1, 0])
        self.assertEqual(self.plane.call("GET", f"{LEASES}/hoist")["spec"]["leaseDurationSeconds"], 90)

    def test_it_takes_turns_with_the_real_kube_scheduler(self):
        def start_real():
            process = self.plane.start_kube_scheduler({"leaderElection": {"leaderElect": True}}, "--secure-port=0")
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            return process

        def bind(name):
            self.create(pod(name, schedulerName="default-scheduler"))
            self.node_of(name)

        self.create(node("a"))
        real = start_real()
        self.eventually(self.holder, "kube-scheduler to lead")
        replica = self.serve("--profile", self.configuration())
        self.wait_until_ready(replica)
        bind("first")
        self.assertEqual(replica.metric("scheduler_schedule_attempts_total"), 0)
        real.send_signal(signal.SIGTERM)
        identity = replica.wait_for_log(r"acquired the lease kube-system/kube-scheduler as (\S+)")
        start_real()
        bind("second")
        time.sleep(5)
        self.assertEqual(self.holder(), identity)
        replica.process.terminate()
        self.assertEqual(replica.process.wait(30), 0)
        bind("third")

    def test_bad_settings_are_refused_and_idle_ones_are_named(self):
        for fields, cause in [
            ({"leaderElection": {"leaseDuration": "15"}}, "leaderElection.leaseDuration: expected a duration"),
            ({"leaderElection": {"leaseDuration": "5s"}}, "must be longer than renewDeadline"),
            ({"leaderElection": {"leaderelect": True}}, 'unknown key "leaderelect"'),
            ({"clientConnection": {"qps": "fast"}}, "clientConnection.qps"),
        ]:
            self.assertIn(cause, self.hoist("serve", "--profile", self.configuration(**fields), status=2).stderr)
        replica = self.serve(
            "--profile", self.configuration(leaderElection={"leaderElect": False}, podMaxBackoffSeconds=3)
        )
        replica.wait_for_log("podMaxBackoffSeconds: has no effect")
        replica.wait_for_log("nothing keeps kube-scheduler from placing the same pods")

    def test_its_stable_metrics_are_there(self):
        self.create(node("a", "1"), pod("web", "2"))
        replica = self.serve()
        self.wait_for_refusal("web", "Insufficient cpu")
        self.create(node("b"))
        self.eventually(
            lambda: replica.metric("scheduler_pod_scheduling_sli_duration_seconds_count", attempts="2"), "the SLI"
        )
        incoming = "scheduler_queue_incoming_pods_total"
        self.assertEqual(replica.metric(incoming, queue="active", event="PodAdd"), 1)
        self.assertEqual(replica.metric(incoming, queue="unschedulable", event="ScheduleAttemptFailure"), 1)
        for point, status in ("Filter", "Unschedulable"), ("Filter", "Success"), ("Bind", "Success"):
            name = "scheduler_framework_extension_point_duration_seconds_count"
            self.assertEqual(replica.metric(name, extension_point=point, status=status, profile="hoist"), 1)


class Connections(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(node("a"), pod("web"))

    def test_a_socks_proxy_resolves_the_name_of_the_server(self):
        relay = self.relay(socks=True)
        named = {"server": f"https://localhost:{self.plane.port}", "tls-server-name": "kubernetes"}
        self.serve(cluster=self.plane.cluster | named | {"proxy-url": f"socks5://127.0.0.1:{relay.port}"})
        self.node_of("web")
        self.assertEqual(set(relay.destinations), {"localhost"})

    def test_a_changed_authority_is_read_again(self):
        real = Path(self.plane.cluster["certificate-authority"]).read_text()
        authority, relay = self.write("ca.crt", real), self.relay()
        replica = self.serve(cluster=relay.cluster | {"certificate-authority": str(authority)})
        self.node_of("web")
        self.write("ca.crt", make_certificate(self.dir, "stranger", "/CN=stranger")[0].read_text())
        self.wait_until_unready(replica, "certificate")
        self.write("ca.crt", real)
        self.create(pod("later"))
        self.node_of("later")
        self.wait_until_ready(replica)


class QueueOperators(QueueTest):
    def set_tree(self, *queues):
        self.plane.apply(config_map(tree(*queues)))

    def remove_tree(self):
        self.plane.kubectl("delete", "configmap", "yunikorn-configs", "--namespace=kube-system", "--ignore-not-found")

    def test_metrics_and_the_page_show_each_queue(self):
        self.create(
            priority_class("high", 100), node("n"), job("victim", "a", "4", on="n", terminationGracePeriodSeconds=0)
        )
        self.create(job("urgent", "a", "2500m", priorityClassName="high"), job("large", "b", "4"))
        replica = self.serve_queues(capped("a", 8), promised("b", 1))
        self.wait_for_nomination("large", "n")
        self.eventually(lambda: replica.metric("hoist_queue_wait_seconds_count", queue="root.a") == 1, "the wait")
        self.assertEqual(replica.metric("hoist_queue_evictions_total", queue="root.a"), 1)
        self.assertEqual(replica.metric("hoist_queue_pending", queue="root.b", resource="pods"), 1)
        self.assertEqual(replica.metric("hoist_queue_held", queue="root.b", resource="cpu"), 4)
        queues = {queue["name"]: queue for queue in json.loads(replica.get("/queues")[1])["queues"]}
        self.assertEqual((queues["root.a"]["used"]["cpu"], queues["root.a"]["max"]), (2.5, {"cpu": 8}))

    def test_config_maps_are_asked_for_by_name(self):
        self.addCleanup(self.remove_tree)
        self.set_tree(capped("a", 1))
        self.create(node("n"), job("large", "a", "2"))
        proxy = self.proxy()
        self.serve(*BATCH, proxy=proxy)
        self.wait_for_refusal("large", "too little headroom")
        paths = [path for _, path in proxy.requests if "configmaps" in path]
        self.assertTrue(paths and all("fieldSelector=metadata.name%3Dyunikorn-" in path for path in paths), paths)
        rights = self.plane.kubectl("auth", "can-i", "--list", "--as=system:serviceaccount:kube-system:hoist")
        self.assertRegex(rights, r"configmaps +\[\] +\[yunikorn-configs\]")
        self.assertNotRegex(rights, r"configmaps +\[\] +\[\]")

    def test_a_tree_that_is_bad_at_start_admits_nothing_and_a_good_one_outlasts_a_rebuild(self):
        self.addCleanup(self.remove_tree)
        self.set_tree(capped("a", 9), capped("a", 9))
        self.create(node("n"), job("first", "a"))
        replica = self.serve(*BATCH)
        self.assertNotEqual(self.wait_for_refusal("first", "is invalid")["reason"], "Unschedulable")
        self.set_tree(capped("a", 2))
        self.node_of("first")

        self.set_tree(capped("a", "plenty"))
        replica.wait_for_log("plenty")
        replica.process.send_signal(signal.SIGHUP)
        replica.wait_for_log("reloaded")
        self.create(job("second", "a"), job("third", "a", "2"))
        self.node_of("second")
        self.wait_for_refusal("third", "too little headroom")
