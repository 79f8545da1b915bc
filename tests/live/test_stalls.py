"""Ways in which a scheduler could stop placing pods without a word."""

import json
import signal
import threading
import time

from harness import BUILD, container, node, pending, resource
from rig import LEASES, PODS, LiveTest, pod

FORBIDDEN = b'{"message": "the test forbids it"}'


def slow_pod(name, cpu, milliseconds, **fields):
    return pod(name, cpu, metadata={"annotations": {"example.com/milliseconds": str(milliseconds)}}, **fields)


def nested(depth):
    fields = {}
    for _ in range(depth):
        fields = {"f:a": fields}
    return fields


class StallTest(LiveTest):
    def serve_with(self, plugin, *arguments):
        entry = {"name": plugin, "library": str(BUILD / "tests/live/libtroubled.so")}
        profile = self.write("profile.json", {"name": "hoist", "extends": "default", "plugins": [entry]})
        return self.serve("--profile", profile, *arguments)


class SilentConnections(StallTest):
    def setUp(self):
        super().setUp()
        self.create(node("a"), pod("before"))

    def test_a_frozen_connection_is_replaced(self):
        relay = self.relay()
        replica = self.serve(cluster=relay.cluster)
        self.node_of("before")
        relay.freeze()
        self.create(node("b"), pod("after", "4"))
        self.assertEqual(self.node_of("after"), "b")
        self.assertGreaterEqual(replica.metric("hoist_reconnects_total"), 1)
        self.wait_until_ready(replica)

    def test_a_leader_renews_its_lease_on_a_new_connection(self):
        relay = self.relay()
        replica = self.serve("--leader-elect", cluster=relay.cluster)
        self.node_of("before")
        relay.freeze()
        self.create(pod("after"))
        self.node_of("after")
        time.sleep(11)  # past the deadline of the last renewal before the freeze
        self.assertEqual(replica.metric("leader_election_master_status"), 1)
        self.assertEqual(self.plane.call("GET", f"{LEASES}/hoist")["spec"]["leaseTransitions"], 0)

    def test_one_silent_watch_is_replaced_while_all_else_is_answered(self):
        first, end = threading.Semaphore(), threading.Event()
        self.addCleanup(end.set)

        def rule(exchange):
            if not exchange.watches_pods or not first.acquire(blocking=False):
                return False
            exchange.send_response(200)
            exchange.end_headers()
            return end.wait(120)

        replica = self.serve(proxy=self.proxy(rule))
        self.node_of("before")
        self.create(pod("after"))
        self.node_of("after")
        self.assertIn("cannot watch pods: the server has sent nothing", replica.log)

    def test_one_silent_list_is_replaced_while_all_else_is_answered(self):
        first, end = threading.Semaphore(), threading.Event()
        self.addCleanup(end.set)

        def rule(exchange):
            if not exchange.path.startswith("/api/v1/pods?") or not first.acquire(blocking=False):
                return False
            exchange.send_response(200)
            exchange.end_headers()
            return end.wait(120)

        self.serve(proxy=self.proxy(rule))
        self.node_of("before")

    def test_a_list_that_hangs_on_a_dead_path_is_started_again(self):
        dead, end = threading.Event(), threading.Event()
        self.addCleanup(end.set)

        def rule(exchange):
            if exchange.path.startswith("/api/v1/pods?"):
                dead.set()
            return dead.is_set() and end.wait(120)

        proxy = self.proxy(rule)
        replica = self.serve(proxy=proxy)
        self.wait_until_unready(replica, "cannot reach the API server")
        proxy.rule = None
        self.node_of("before")


class Starvation(StallTest):
    """Trying all the pods that fit nowhere takes 6 s, and a deletion wakes them several times a second."""

    HOPELESS = 60

    def setUp(self):
        super().setUp()
        self.create(node("a"), *(slow_pod(f"hopeless-{i:02}", "9", 100) for i in range(self.HOPELESS)))
        end = threading.Event()

        def churn():
            while not end.wait(0.1):
                self.plane.create(pod("churn", "0", on="a"))
                self.delete_pod("churn")

        thread = threading.Thread(target=churn)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(end.set)

    def refusals(self, replica):
        return replica.metric("scheduler_schedule_attempts_total", result="unschedulable")

    def test_a_new_pod_does_not_wait_for_a_flood_of_first_attempts(self):
        time.sleep(1)  # creation times are in whole seconds
        self.create(pod("new"))
        replica = self.serve_with("Slow", "--log-level=debug")
        self.node_of("new")
        self.assertLess(self.refusals(replica), self.HOPELESS / 2)

    def test_retries_yield_to_new_pods_take_turns_and_keep_to_their_share(self):
        time.sleep(1)
        self.create(pod("youngest", nodeSelector={"disk": "ssd"}))
        replica = self.serve_with("Slow")
        self.eventually(lambda: self.refusals(replica) > self.HOPELESS + 10, "the retries to begin")
        began, before = time.monotonic(), self.refusals(replica)
        self.create(pod("new"))
        self.node_of("new")
        self.assertLess(self.refusals(replica) - before, self.HOPELESS / 3)

        self.plane.kubectl("label", "node", "a", "disk=ssd")
        self.eventually(lambda: "youngest" in self.bindings(), "the last pod of the round to have its turn", 120)
        self.assertLess((self.refusals(replica) - before) * 0.1, 1 + (time.monotonic() - began) / 2.5)


class OneObject(StallTest):
    def deep_pod(self, name, **fields):
        """The server drops managedFields from a new pod, and keeps those of an update."""
        self.create(pod(name, **fields))
        entry = {"manager": "deep", "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1"}
        patch = {"metadata": {"managedFields": [entry | {"fieldsV1": nested(210)}]}}
        self.assertIn('{"f:a": ' * 205, json.dumps(self.plane.call("PATCH", f"{PODS}/{name}", patch)))

    def test_deep_managed_fields_stop_no_watch_list_or_snapshot(self):
        self.create(node("a"))
        first = self.serve()
        self.wait_until_ready(first)
        self.deep_pod("foreign", cpu="3", on="a", schedulerName="other")
        self.create(pod("big", "2"))
        self.wait_for_refusal("big", "Insufficient cpu")
        first.kill()
        self.deep_pod("ours")
        second = self.serve()
        self.assertEqual(self.node_of("ours"), "a")
        self.assertNotRegex(first.log + second.log, "warning|error")
        self.assertEqual(list(pending(self.json("schedule", "--kubeconfig", self.plane.kubeconfig))), ["default/big"])

    def test_an_unreadable_pod_holds_its_requests_or_is_told_why_it_waits(self):
        many = [{"key": f"k{i}", "operator": "Exists"} for i in range(10_001)]
        self.create(node("a"), pod("running", "3", on="a", tolerations=many), pod("listed", tolerations=many))
        self.create(pod("foreign", schedulerName="other", tolerations=many), pod("big", "2"))
        replica = self.serve()
        self.wait_for_refusal("big", "Insufficient cpu")
        self.plane.call(
            "PATCH", f"{PODS}/big", {"spec": {"tolerations": self.get_pod("big")["spec"]["tolerations"] + many}}
        )
        for name in "listed", "big":
            condition = self.wait_for_refusal(name, "spec.tolerations: is longer than the limit of 10000")
            self.assertEqual(condition["reason"], "SchedulerError")
        self.assertEqual((replica.metric("hoist_unreadable_pods"), self.condition("foreign")), (4, {}))
        self.assertEqual(replica.get("/explain/default/listed")[0], 422)
        self.create(pod("small", containers=[container("1")]))
        self.assertEqual(self.node_of("small"), "a")
        self.assertEqual(self.bindings().keys(), {"running", "small"})

    def test_a_pod_with_thousands_of_resources_holds_those_that_its_node_has(self):
        def asking(name, amounts, **fields):
            return pod(name, containers=[container(resources={"limits": amounts})], **fields)

        gpu = {"example.com/gpu": "1"}
        many = gpu | {f"example.com/r{i}": "1" for i in range(12_000)}
        self.create(*(node(f"n{i}", allocatable=gpu if i == 0 else {}) for i in range(300)))
        self.create(
            asking("running", many, on="n0"), asking("waiting", dict(list(many.items())[:300])), asking("next", gpu)
        )
        replica = self.serve()
        self.wait_for_refusal("waiting", "it requests more than the limit of 256 resources")
        self.wait_for_refusal("next", "300 Insufficient example.com/gpu")
        self.assertLess(replica.resident_mib(), 60)  # a column for each resource would take as much alone

    def test_a_custom_resource_that_is_too_deep_spares_the_others(self):
        api = "scheduling.x-k8s.io/v1alpha1"
        self.plane.install_kind(api, "PodGroup", "podgroups")
        groups = f"/apis/{api}/namespaces/default/podgroups"
        self.addCleanup(self.plane.call, "DELETE", groups)
        for name, spec in ("bad", {"minMember": nested(300)}), ("good", {"minMember": 1}):
            self.plane.call("POST", groups, resource(api, "PodGroup", name, spec=spec, extra=nested(300)))
        self.create(node("a"), pod("member", labels={"scheduling.x-k8s.io/pod-group": "good"}))
        replica = self.serve("--profile=batch", "--scheduler-name=hoist")
        self.node_of("member")
        self.assertIn("cannot read all of PodGroup default/bad", replica.log)


class Health(StallTest):
    def test_a_forbidden_lease_is_not_ready(self):
        replica = self.serve("--leader-elect", "--lease-name=not-in-the-role")
        self.wait_until_unready(replica, "cannot read the lease kube-system/not-in-the-role: HTTP 403")
        self.assertEqual(replica.get("/healthz"), (200, "ok"))

    def test_a_watch_that_keeps_failing_is_not_ready_until_it_works(self):
        proxy = self.proxy()
        replica = self.serve(proxy=proxy)
        self.wait_until_ready(replica)
        proxy.rule = lambda exchange: "/services" in exchange.path and exchange.answer(403, FORBIDDEN)
        proxy.cut_watches()
        self.wait_until_unready(replica, "cannot watch services: HTTP 403: the test forbids it")
        proxy.rule = None
        self.wait_until_ready(replica)

    def test_a_forbidden_list_is_named(self):
        proxy = self.proxy(lambda exchange: "/services" in exchange.path and exchange.answer(403, FORBIDDEN))
        self.wait_until_unready(
            self.serve(proxy=proxy), "not listed yet\ncannot list services: HTTP 403.*needs list and watch on services"
        )

    def test_a_stuck_loop_is_not_alive_and_a_second_signal_ends_it(self):
        self.create(node("a"), slow_pod("stuck", "1", 3_600_000))
        replica = self.serve_with("Slow", "--call-timeout=3600")  # or hoist would start afresh by itself
        self.eventually(lambda: replica.get("/healthz")[0] == 503, "the loop to be stuck")
        self.assertIn("the scheduling loop has made no progress for 1", replica.get("/healthz")[1])
        replica.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        self.assertIsNone(replica.process.poll())
        replica.process.send_signal(signal.SIGTERM)
        self.assertEqual(replica.process.wait(20), 0)

    def test_the_sweep_repeats_events_and_counts_only_lost_wake_ups(self):
        _, web = self.create(node("a", "1"), pod("web"))
        replica = self.serve_with("Forgetful", "--sweep-seconds=1")
        notes = self.eventually(
            lambda: [event["note"] for event in self.events(web["metadata"]["uid"])][1:], "a repeat"
        )
        self.assertIn("the door is shut", notes[0])
        self.write("open", "")
        self.node_of("web")
        self.assertEqual(replica.metric("hoist_lost_wakeups_total"), 1)

        self.create(pod("next"))
        self.wait_for_refusal("next", "Insufficient cpu")
        self.delete_pod("web")
        self.node_of("next")
        self.assertEqual(replica.metric("hoist_lost_wakeups_total"), 1)
