"""Each fault strikes in the middle of a run that wants more room than there is, so that any slip shows."""

import json
import random
import signal
import threading
import time
from collections import Counter

from harness import HOST, REQUIRED, node, term
from rig import LEASES, PODS, LiveTest, pod

NODES, SLOTS = 16, 6
SLOW = "--qps=15"
EXPIRED = {"kind": "Status", "code": 410, "reason": "Expired", "message": "too old resource version"}


def workload():
    """Each pod takes one of a node's slots. Those of an app never share a node, and outnumber the nodes."""
    pods = [pod(f"filler-{i}", "500m") for i in range(NODES * (SLOTS - 2))]
    for app in ("red", "green", "blue"):
        affinity = {"podAntiAffinity": {REQUIRED: [term(HOST, app=app)]}}
        pods += [pod(f"{app}-{i}", "500m", labels={"app": app}, affinity=affinity) for i in range(NODES + 2)]
    random.Random(0).shuffle(pods)
    for position, made in enumerate(pods):
        made["metadata"]["name"] = f"{position:03}-{made['metadata']['name']}"
    return pods


def app_of(made):
    return made["metadata"].get("labels", {}).get("app")


class FaultTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(*(node(f"n{i:02}", f"{SLOTS * 500}m") for i in range(NODES)), *workload())

    def reach_the_middle(self):
        self.eventually(lambda: len(self.bindings()) >= 20, "the run to begin")
        self.assertLess(len(self.bindings()), NODES * SLOTS - 10, "the run ended before the fault")

    def pods_that_would_fit(self):
        """Fails at once if a rule is broken."""
        pods = self.pods()
        apps = {n["metadata"]["name"]: [] for n in self.plane.call("GET", "/api/v1/nodes")["items"]}
        for made in pods:
            apps.get(made["spec"].get("nodeName"), []).append(app_of(made))
        for name, held in apps.items():
            self.assertLessEqual(len(held), SLOTS, f"{name} is overcommitted")
            self.assertEqual([app for app, count in Counter(held).items() if app and count > 1], [], name)
        return [
            made
            for made in pods
            if "nodeName" not in made["spec"]
            and any(len(held) < SLOTS and (not app_of(made) or app_of(made) not in held) for held in apps.values())
        ]

    def assert_settles(self, replica):
        self.eventually(lambda: not self.pods_that_would_fit(), "every pod that fits to be bound", 120)
        unbound = len(self.pods()) - len(self.bindings())
        self.assertGreater(unbound, 0)
        self.eventually(
            lambda: replica.metric("scheduler_pending_pods", queue="unschedulable") == unbound,
            "hoist to have refused all the others",
        )
        self.assertEqual(self.pods_that_would_fit(), [])


class Crashes(FaultTest):
    def test_kill_and_restart(self):
        first = self.serve(SLOW)
        self.reach_the_middle()
        first.kill()
        self.assert_settles(self.serve())

    def test_api_server_restart(self):
        replica = self.serve(SLOW)
        self.reach_the_middle()
        self.plane.restart_api_server()
        self.assert_settles(replica)

    def test_reload(self):
        profile = self.write("profile.json", {"name": "hoist", "extends": "default", "plugins": []})
        proxy = self.proxy(lambda exchange: exchange.bound_pod and time.sleep(0.3))
        replica = self.serve(SLOW, "--profile", profile, proxy=proxy)
        self.reach_the_middle()
        self.write("profile.json", {"name": "hoist", "extends": "binpack", "schedulerName": "hoist", "plugins": []})
        for count in range(1, 4):
            replica.process.send_signal(signal.SIGHUP)
            replica.wait_for_log("reloaded", count)
        self.assert_settles(replica)
        self.assertEqual(sum("/binding" in path for _, path in proxy.requests), len(self.bindings()))


class Network(FaultTest):
    def test_expired_watch(self):
        self.expire_watch(410, EXPIRED)

    def test_expired_watch_told_in_the_stream(self):
        self.expire_watch(200, {"type": "ERROR", "object": EXPIRED})

    def expire_watch(self, status, reply):
        expire = threading.Event()

        def rule(exchange):
            if exchange.watches_pods and expire.is_set():
                expire.clear()
                proxy.deaf = False
                return exchange.answer(status, json.dumps(reply).encode() + b"\n")
            return False

        proxy = self.proxy(rule)
        replica = self.serve(SLOW, proxy=proxy)
        self.reach_the_middle()
        proxy.deaf = True
        for name in list(self.bindings())[:5]:
            self.delete_pod(name)
        expire.set()
        proxy.cut_watches()
        replica.wait_for_log("HTTP 410")
        self.assert_settles(replica)

    def test_too_many_requests(self):
        refused, waits = {}, []

        def rule(exchange):
            name = exchange.bound_pod
            if name in refused:
                waits.append(time.monotonic() - refused[name])
            elif name and int(name[:3]) % 3 == 0:
                refused[name] = time.monotonic()
                return exchange.answer(429, Retry_After=1)
            return False

        self.assert_settles(self.serve(proxy=self.proxy(rule)))
        self.assertGreater(len(waits), 10)
        self.assertGreaterEqual(min(waits), 1)

    def test_lost_replies_and_lost_requests(self):
        struck = set()

        def rule(exchange):
            name = exchange.bound_pod
            if not name or name in struck or int(name[:3]) % 4 > 1:
                return False
            struck.add(name)
            if int(name[:3]) % 4 == 0:
                exchange.forward().read()
            return exchange.hang_up()

        proxy = self.proxy(rule)
        proxy.deaf = True  # so that only asking can tell hoist what happened
        replica = self.serve(proxy=proxy)
        self.assert_settles(replica)
        self.assertGreater(len(struck), 20)
        self.eventually(
            lambda: replica.metric("scheduler_schedule_attempts_total", result="scheduled") == len(self.bindings()),
            "hoist to know that each of its bindings worked",
        )

    def test_room_is_held_for_a_binding_that_arrives_late(self):
        late = []

        def rule(exchange):
            if not exchange.bound_pod or not exchange.bound_pod.startswith("030"):
                return False
            first = not late
            late.append(exchange.body)
            exchange.answer(504)
            if first:
                time.sleep(4)
                exchange.forward().read()
            return True

        replica = self.serve(proxy=self.proxy(rule))
        self.eventually(lambda: any(name.startswith("030") for name in self.bindings()), "the late binding")
        self.assert_settles(replica)
        self.assertEqual(len(set(late)), 1)


class Races(FaultTest):
    def test_pods_deleted_in_flight(self):
        deleted = []

        def rule(exchange):
            if exchange.bound_pod and exchange.bound_pod[:3] in ("020", "030", "040", "050"):
                deleted.append(exchange.bound_pod)
                self.delete_pod(exchange.bound_pod)

        self.assert_settles(self.serve(proxy=self.proxy(rule)))
        self.assertEqual(len(deleted), 4)

    def test_pods_bound_by_another_in_flight(self):
        taken = []

        def rule(exchange):
            name = exchange.bound_pod
            if name and "filler" in name and 20 <= int(name[:3]) < 50 and len(taken) < SLOTS:
                taken.append(name)
                self.plane.call("POST", f"{PODS}/{name}/binding", {"metadata": {"name": name}, "target": {"name": "x"}})

        self.assert_settles(self.serve(proxy=self.proxy(rule)))
        self.assertEqual({self.bindings()[name] for name in taken}, {"x"})

    def test_node_deleted(self):
        replica = self.serve(SLOW)
        self.reach_the_middle()
        self.plane.remove(node("n03"))
        self.eventually(lambda: replica.metric("scheduler_cache_size", type="nodes") == NODES - 1, "the watch")
        time.sleep(0.2)  # for requests that had been sent
        stranded = list(self.bindings().values()).count("n03")
        self.assert_settles(replica)
        self.assertEqual(list(self.bindings().values()).count("n03"), stranded)


class Leaders(FaultTest):
    ELECT = "--leader-elect", "--lease-seconds=9"

    def start_pair(self):
        """The standby has listed the cluster before the leader may bind."""
        go = threading.Event()
        self.leader_proxy = self.proxy(lambda exchange: "/pods?" in exchange.path and not go.wait(30))
        self.standby_proxy = self.proxy()
        leader = self.serve(SLOW, *self.ELECT, proxy=self.leader_proxy)
        leader.wait_for_log("acquired")
        standby = self.serve(*self.ELECT, proxy=self.standby_proxy)
        self.eventually(lambda: standby.get("/readyz")[0] == 200, "the standby's cache")
        self.standby_proxy.deaf = True  # so a takeover is safe only if it lists again
        go.set()
        self.reach_the_middle()
        self.assertEqual(self.standby_proxy.writes(), [])
        return leader, standby

    def assert_takes_over(self, standby):
        standby.wait_for_log("acquired")
        self.assert_settles(standby)
        self.assertEqual(standby.metric("leader_election_master_status"), 1)
        self.assertEqual(standby.metric("scheduler_schedule_attempts_total", result="error"), 0)
        self.assertEqual(self.plane.call("GET", f"{LEASES}/hoist")["spec"]["leaseTransitions"], 1)

    def test_leader_killed(self):
        leader, standby = self.start_pair()
        leader.kill()
        self.assert_takes_over(standby)

    def test_leader_frozen_past_its_lease_and_thawed(self):
        leader, standby = self.start_pair()
        leader.process.send_signal(signal.SIGSTOP)
        self.assert_takes_over(standby)
        written = self.leader_proxy.writes()
        leader.process.send_signal(signal.SIGCONT)
        self.assertEqual(leader.process.wait(30), 1)
        self.assertIn("lost the lease", leader.log)
        # The thaw may let out the one batch that had passed its last check when the process froze.
        self.assertLessEqual(len(self.leader_proxy.writes()), len(written) + 1)
        self.assert_settles(standby)

    def test_sigterm_finishes_bindings_and_hands_over(self):
        leader, standby = self.start_pair()
        self.leader_proxy.rule = lambda exchange: exchange.bound_pod and time.sleep(0.5)
        time.sleep(0.2)
        standby.process.send_signal(signal.SIGSTOP)
        leader.process.terminate()
        self.assertEqual(leader.process.wait(20), 0)
        self.assertEqual(self.plane.call("GET", f"{LEASES}/hoist")["spec"]["holderIdentity"], "")
        self.assertEqual(sum("/binding" in path for _, path in self.leader_proxy.requests), len(self.bindings()))
        standby.process.send_signal(signal.SIGCONT)
        self.assert_takes_over(standby)
