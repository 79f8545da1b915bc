"""What users see of a healthy `hoist serve`."""

import json
import threading
import time

from harness import HOST, REQUIRED, ZONE, node, priority_class, resource, term
from rig import PODS, LiveTest, pod


class Binding(LiveTest):
    def test_binds_its_own_pods_and_says_so(self):
        _, web, _ = self.create(node("a"), pod("web"), pod("foreign", schedulerName="default-scheduler"))
        replica = self.serve()
        self.assertEqual(self.node_of("web"), "a")
        (event,) = self.eventually(lambda: self.events(web["metadata"]["uid"]), "the event")
        self.assertEqual((event["action"], event["reportingController"]), ("Binding", "hoist"))
        described = self.plane.kubectl("describe", "pod", "web")
        self.assertRegex(described, r"Normal +Scheduled +\S+ +hoist +Successfully assigned default/web to a")
        self.assertEqual((self.bindings(), self.condition("foreign")), ({"web": "a"}, {}))
        self.assertNotRegex(replica.log, "warning|error", "configs/deploy/rbac.yaml may lack a rule")
        replica.process.terminate()
        self.assertEqual(replica.process.wait(10), 0)

    def test_stands_in_for_kube_scheduler(self):
        self.create(node("a"), pod("web", schedulerName="default-scheduler"))
        self.serve("--scheduler-name=default-scheduler")
        self.assertEqual(self.node_of("web"), "a")

    def test_many_bindings_are_in_flight_and_stuck_events_hold_none_up(self):
        together, end = threading.Barrier(20), threading.Event()
        self.addCleanup(end.set)

        def rule(exchange):
            if exchange.bound_pod:
                together.wait(20)
            return "/events" in exchange.path and end.wait(60) and exchange.hang_up()

        self.create(node("a", "100"))
        self.serve(proxy=self.proxy(rule))
        for wave in (1, 2):
            self.create(*(pod(f"p{wave}-{i}") for i in range(20)))
            self.eventually(lambda count=20 * wave: len(self.bindings()) == count, "the bindings")

    def test_a_refused_binding_is_undone_and_tried_again(self):
        self.create(node("a", "1"), pod("first"))
        denial = b'{"message": "a webhook says no"}'
        proxy = self.proxy(lambda exchange: exchange.bound_pod == "first" and exchange.answer(403, denial))
        self.serve(proxy=proxy)
        self.assertEqual(self.wait_for_refusal("first", "a webhook says no")["reason"], "SchedulerError")
        self.create(pod("second"))
        self.assertEqual(self.node_of("second"), "a")
        proxy.rule = None
        self.delete_pod("second")
        self.assertEqual(self.node_of("first"), "a")

    def test_lists_in_pages_and_starts_over_if_one_expires(self):
        self.create(*(node(f"n{i:03}", "1") for i in range(510)), pod("web", nodeSelector={HOST: "n509"}))
        proxy = self.proxy(lambda exchange: "continue=" in exchange.path and exchange.answer(410))
        self.assertEqual(self.serve().wait_for_log(r"listed (\d+) nodes"), "510")
        self.assertEqual(self.node_of("web"), "n509")
        self.assertEqual(self.serve(proxy=proxy).wait_for_log(r"listed (\d+) nodes"), "510")
        lists = [path for _, path in proxy.requests if path.startswith("/api/v1/nodes") and "watch" not in path]
        self.assertEqual(len(lists), 3)
        self.assertNotIn("resourceVersion", "".join(lists))

    def test_a_watch_goes_on_from_its_last_bookmark(self):
        marks = []

        def rule(exchange):
            if not exchange.watches_pods or marks:
                return False
            self.create(node("a"))  # moves the cluster's version on, unseen by a watch of pods
            marks.append(self.plane.call("GET", "/api/v1/nodes/a")["metadata"]["resourceVersion"])
            bookmark = {"type": "BOOKMARK", "object": {"kind": "Pod", "metadata": {"resourceVersion": marks[0]}}}
            return exchange.answer(200, json.dumps(bookmark).encode() + b"\n")

        proxy = self.proxy(rule)
        replica = self.serve(proxy=proxy)
        self.eventually(lambda: marks, "the first watch")
        self.create(pod("web"))
        self.assertEqual(self.node_of("web"), "a")
        _, _, resumed = [path for _, path in proxy.requests if path.startswith("/api/v1/pods?")]
        self.assertIn(f"allowWatchBookmarks=true&resourceVersion={marks[0]}&", resumed)
        self.assertEqual(replica.metric("scheduler_cache_size", type="pods"), 1)


class Waiting(LiveTest):
    def test_a_pending_pod_says_why_once_and_wakes_for_a_new_node(self):
        _, big = self.create(node("small", "1"), pod("big", "2"))
        proxy = self.proxy()
        replica = self.serve(proxy=proxy)
        condition = self.wait_for_refusal("big", "0/1 nodes are available: 1 Insufficient cpu.")
        self.assertEqual((condition["status"], condition["reason"]), ("False", "Unschedulable"))
        self.assertTrue(condition["lastTransitionTime"])
        (event,) = self.eventually(lambda: self.events(big["metadata"]["uid"]), "the event")
        self.assertEqual((event["reason"], event["note"]), ("FailedScheduling", condition["message"]))

        self.plane.kubectl("label", "node", "small", "touched=yes")
        time.sleep(1)
        self.assertEqual(len(proxy.writes()), 2)
        self.assertLessEqual(replica.metric("scheduler_schedule_attempts_total"), 2)
        self.create(node("large"))
        self.assertEqual(self.node_of("big"), "large")

    def test_follows_edits_to_nodes(self):
        self.create(node("a", unschedulable=True), pod("web", nodeSelector={"disk": "ssd"}))
        self.serve()
        self.wait_for_refusal("web", "were unschedulable")
        self.plane.kubectl("uncordon", "a")
        self.wait_for_refusal("web", "didn't match Pod's node affinity/selector")
        self.plane.kubectl("label", "node", "a", "disk=ssd")
        self.assertEqual(self.node_of("web"), "a")

    def test_follows_pods_that_others_place_relabel_and_finish(self):
        near = {"podAffinity": {REQUIRED: [term(ZONE, app="db")]}}
        self.create(node("a", "2", zone="east"), node("b", "2", zone="west"), pod("web", "2", affinity=near))
        replica = self.serve()
        self.wait_for_refusal("web", "2 node(s) didn't match pod affinity rules")
        self.create(pod("job", on="b"), pod("db", "0", on="b"))
        self.eventually(lambda: replica.metric("scheduler_cache_size", type="pods") >= 2, "the two pods")
        self.plane.kubectl("label", "pod", "db", "app=db")
        self.wait_for_refusal("web", "1 Insufficient cpu")
        self.plane.call("PATCH", f"{PODS}/job/status", {"status": {"phase": "Succeeded"}})
        self.assertEqual(self.node_of("web"), "b")

    def test_a_gated_pod_is_left_alone_until_its_gate_goes(self):
        self.create(node("a"), pod("gated", schedulingGates=[{"name": "example.com/hold"}]), pod("open"))
        replica = self.serve()
        self.node_of("open")
        self.assertEqual(replica.metric("scheduler_pending_pods", queue="gated"), 1)
        self.assertEqual(self.condition("gated")["reason"], "SchedulingGated")
        self.plane.call("PATCH", f"{PODS}/gated", {"spec": {"schedulingGates": None}})
        self.assertEqual(self.node_of("gated"), "a")

    def test_a_late_condition_cannot_mark_a_bound_pod_unschedulable(self):
        bound, answers = threading.Event(), []

        def rule(exchange):
            if exchange.command == "PATCH" and bound.wait(30):
                answers.append(exchange.forward().status)
                return exchange.answer(answers[-1])
            return False

        proxy = self.proxy(rule)
        self.create(node("small", "1"), pod("big", "2"))
        self.serve(proxy=proxy)
        self.eventually(proxy.writes, "the condition to be sent")
        self.create(node("large"))
        self.node_of("big")
        bound.set()
        self.assertEqual(self.eventually(lambda: answers, "the server's answer"), [409])
        self.assertEqual(self.condition("big")["status"], "True")


class Preemption(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(priority_class("urgent", 1000), node("a", "2"))

    def test_room_is_kept_until_the_victims_are_gone_even_across_a_restart(self):
        victim, _, urgent = self.create(
            pod("v1", on="a"), pod("v2", on="a"), pod("urgent", "2", priorityClassName="urgent")
        )
        first = self.serve()
        (event,) = self.eventually(lambda: self.events(victim["metadata"]["uid"]), "the victim's event")
        self.assertEqual(event["note"], f"Preempted by pod {urgent['metadata']['uid']} on node a")
        self.eventually(lambda: "deletionTimestamp" in self.get_pod("v2")["metadata"], "the second eviction")
        self.assertEqual(self.condition("v1", "DisruptionTarget")["reason"], "PreemptionByScheduler")
        self.eventually(lambda: self.get_pod("urgent")["status"].get("nominatedNodeName") == "a", "the nomination")

        self.delete_pod("v1")
        self.create(pod("opportunist"))
        self.wait_for_refusal("opportunist", "Insufficient cpu")
        first.kill()
        self.serve()
        self.create(pod("latecomer"))
        self.wait_for_refusal("latecomer", "Insufficient cpu")
        self.delete_pod("v2")
        self.assertEqual(self.node_of("urgent"), "a")
        self.assertEqual(self.bindings(), {"urgent": "a"})

    def test_a_more_urgent_pod_takes_a_nomination_over(self):
        self.create(priority_class("critical", 2000), pod("victim", "2", on="a"))
        self.create(pod("urgent", "2", priorityClassName="urgent"))
        self.serve()
        self.eventually(lambda: self.get_pod("urgent")["status"].get("nominatedNodeName"), "the nomination")
        self.create(pod("critical", "2", priorityClassName="critical"))
        self.eventually(lambda: "nominatedNodeName" not in self.get_pod("urgent")["status"], "the nomination to go")
        self.delete_pod("victim")
        self.assertEqual(self.node_of("critical"), "a")
        self.assertEqual(self.bindings(), {"critical": "a"})

    def test_a_disruption_budget_steers_the_choice(self):
        selector = {"selector": {"matchLabels": {"app": "db"}}, "minAvailable": 1}
        budget = resource("policy/v1", "PodDisruptionBudget", "db", spec=selector)
        self.create(budget, node("b", "2"), pod("db", "2", on="a", labels={"app": "db"}), pod("job", "2", on="b"))
        self.create(pod("urgent", priorityClassName="urgent"))
        self.serve()
        self.eventually(lambda: "deletionTimestamp" in self.get_pod("job")["metadata"], "the eviction")
        self.assertNotIn("deletionTimestamp", self.get_pod("db")["metadata"])

    def test_a_refused_eviction_is_tried_again(self):
        self.create(
            pod("victim", "2", on="a", terminationGracePeriodSeconds=0), pod("urgent", priorityClassName="urgent")
        )
        proxy = self.proxy(lambda exchange: exchange.command == "DELETE" and exchange.answer(403))
        self.serve(proxy=proxy)
        self.wait_for_refusal("urgent", "cannot evict default/victim")
        proxy.rule = None
        self.assertEqual(self.node_of("urgent"), "a")


class Endpoints(LiveTest):
    def test_is_alive_at_once_and_ready_when_it_has_listed(self):
        go = threading.Event()
        self.create(node("a"), pod("web"))
        replica = self.serve(proxy=self.proxy(lambda exchange: "/services" in exchange.path and not go.wait(30)))
        self.assertIn("127.0.0.1:", replica.wait_for_log("listening on (.*)"))
        time.sleep(0.5)
        statuses = [replica.get(path)[0] for path in ("/healthz", "/metrics", "/readyz", "/other")]
        self.assertEqual((statuses, self.bindings()), ([200, 200, 503, 404], {}))
        go.set()
        self.node_of("web")
        self.assertEqual(replica.get("/readyz"), (200, "ok"))

    def test_metrics_and_explanations(self):
        self.create(node("a", "2"), pod("fits", "1500m"), pod("big", "3"))
        replica = self.serve()
        self.wait_for_refusal("big", "Insufficient cpu")
        self.eventually(lambda: replica.metric("scheduler_pod_scheduling_attempts_count"), "the binding")
        self.assertEqual(replica.metric("scheduler_schedule_attempts_total", profile="hoist", result="scheduled"), 1)
        self.assertEqual(replica.metric("scheduler_pending_pods", queue="unschedulable"), 1)
        self.assertEqual(replica.metric("hoist_cluster_requested", resource="cpu"), 1.5)
        self.assertGreater(replica.metric("hoist_plugin_seconds_total", plugin="NodeResourcesFit"), 0)

        explanation = json.loads(replica.get("/explain/default/big")[1])
        self.assertEqual(
            explanation["rejected"], {"a": {"plugin": "NodeResourcesFit", "reasons": ["Insufficient cpu"]}}
        )
        self.assertEqual([replica.get(f"/explain/default/{name}")[0] for name in ("fits", "absent")], [404, 404])

    def test_a_port_that_is_taken_is_an_error(self):
        address = self.serve().wait_for_log("listening on (.*)")
        done = self.hoist("serve", "--kubeconfig", self.kubeconfig(), "--listen", address, status=3)
        self.assertIn(f"cannot listen on {address}: Address already in use", done.stderr)
