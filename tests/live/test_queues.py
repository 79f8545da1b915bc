"""Queues and reservations under `hoist serve`."""

import json
import time

from harness import node, resource
from rig import LiveTest, nominated_node, pod

BATCH = ("--profile=batch", "--scheduler-name=hoist")


def tree(*queues):
    return {"partitions": [{"name": "default", "queues": [{"name": "root", "queues": list(queues)}]}]}


def capped(name, cpus):
    return {"name": name, "resources": {"max": {"vcore": cpus}}}


def promised(name, cpus):
    return {"name": name, "resources": {"guaranteed": {"vcore": cpus}}, "properties": {"preemption.delay": "5s"}}


def config_map(content):
    data = {"queues.yaml": json.dumps(content)}
    return resource("v1", "ConfigMap", "yunikorn-configs", {"namespace": "kube-system"}, data=data)


def job(name, queue, cpu="1", **fields):
    return pod(name, cpu, labels={"yunikorn.apache.org/queue": f"root.{queue}"}, **fields)


class QueueTest(LiveTest):
    def serve_queues(self, *queues):
        return self.serve("--queues", self.write("queues.yaml", tree(*queues)), "--scheduler-name=hoist")

    def wait_for_nomination(self, name, expected):
        self.eventually(lambda: nominated_node(self.get_pod(name)) == expected, "the nomination")

    def terminating(self):
        return [p["metadata"]["name"] for p in self.pods() if "deletionTimestamp" in p["metadata"]]


class Trees(QueueTest):
    def remove_config_map(self):
        self.plane.kubectl("delete", "configmap", "yunikorn-configs", "--namespace=kube-system", "--ignore-not-found")

    def test_follows_the_config_map_and_keeps_the_last_good_tree(self):
        self.plane.apply(config_map(tree(capped("a", 2))))
        self.addCleanup(self.remove_config_map)
        self.create(node("n", "8"), job("old", "a", "2", on="n"), job("second", "a"))
        replica = self.serve(*BATCH)
        self.wait_for_refusal("second", "queue root.a has too little headroom: cpu asked 1, left 0")
        self.assertNotRegex(replica.log, "warning|error", "configs/deploy/rbac.yaml may lack a rule")
        self.plane.apply(config_map(tree(capped("a", 3))))
        self.assertEqual(self.node_of("second"), "n")

        self.plane.apply(config_map(tree(capped("a", 9), capped("a", 9))))
        replica.wait_for_log("yunikorn-configs.*queue root.a: is defined twice")
        self.create(job("third", "a"))
        self.wait_for_refusal("third", "cpu asked 1, left 0")
        self.remove_config_map()
        self.assertEqual(self.node_of("third"), "n")
        self.plane.apply(config_map(tree(capped("a", 4))))
        self.eventually(lambda: replica.metric("hoist_queue_used", queue="root.a", resource="cpu") == 4, "a recount")

    def test_reloads_the_file_and_drops_a_bad_one(self):
        self.create(node("n", "8"), job("first", "a"), job("lost", "b"))
        replica = self.serve_queues(capped("a", 1))
        self.node_of("first")
        self.wait_for_refusal("lost", "root.b, which does not exist")
        self.write("queues.yaml", tree(capped("a", "plenty")))
        replica.wait_for_log("cannot reload.*queue root.a.*plenty")
        self.create(job("second", "a", "2"))
        self.wait_for_refusal("second", "cpu asked 2, left 0")

        self.write("queues.yaml", tree(capped("a", 2), capped("b", 1)))
        self.assertEqual(self.node_of("lost"), "n")
        self.wait_for_refusal("second", "cpu asked 2, left 1")


class Headroom(QueueTest):
    def test_a_pod_wakes_when_its_queue_frees_and_metrics_follow(self):
        self.create(node("n", "8"), job("own", "a", "2", on="n"), job("other", "b", on="n"), job("waiter", "a"))
        replica = self.serve_queues(capped("a", 2), promised("b", 3))
        self.wait_for_refusal("waiter", "too little headroom")

        def cpus(quantity, queue):
            return replica.metric(f"hoist_queue_{quantity}", queue=queue, resource="cpu")

        self.assertEqual([cpus("used", "root.a"), cpus("max", "root.a"), cpus("guaranteed", "root.b")], [2, 2, 3])
        attempts = replica.metric("scheduler_schedule_attempts_total")
        self.delete_pod("other")
        self.eventually(lambda: cpus("used", "root") == 2, "the other queue to empty")
        time.sleep(0.5)
        self.assertEqual(replica.metric("scheduler_schedule_attempts_total"), attempts)
        self.delete_pod("own")
        self.assertEqual(self.node_of("waiter"), "n")
        self.assertEqual(cpus("used", "root.a"), 1)


class Preemption(QueueTest):
    def test_a_queue_reclaims_its_guarantee_after_the_delay_and_keeps_the_room(self):
        self.create(node("n", "10"), job("older", "a", "5", on="n"))
        time.sleep(1)  # creation times are in whole seconds
        self.create(job("newer", "a", "5", on="n"))
        self.serve_queues(promised("a", 5), promised("b", 5)).wait_for_log("info: scheduling")
        self.create(job("ask", "b", "5"))
        self.wait_for_refusal("ask", "will look for victims after a delay")
        self.assertEqual(self.terminating(), [])
        self.assertEqual(self.eventually(self.terminating, "the eviction"), ["newer"])
        self.wait_for_nomination("ask", "n")

        self.create(job("replacement", "a", "5"))
        self.wait_for_refusal("replacement", "Insufficient cpu")
        self.delete_pod("newer")
        self.assertEqual(self.node_of("ask"), "n")
        self.assertEqual((self.bindings().keys(), self.terminating()), ({"older", "ask"}, []))


class Reservations(QueueTest):
    def setUp(self):
        super().setUp()
        self.create(node("n"), job("old", "a", "2", on="n"), job("large", "b", "4"))
        self.replica = self.serve_queues(capped("a", 4), capped("b", 4))
        self.wait_for_nomination("large", "n")

    def test_small_pods_wait_behind_a_large_one_even_across_a_restart(self):
        self.create(job("small-1", "a"))
        self.wait_for_refusal("small-1", "Insufficient cpu")
        self.replica.kill()
        self.create(job("small-2", "a"))
        self.serve_queues(capped("a", 4), capped("b", 4))
        self.wait_for_refusal("small-2", "Insufficient cpu")
        self.delete_pod("old")
        self.assertEqual(self.node_of("large"), "n")
        self.assertEqual(self.bindings(), {"large": "n"})

    def test_the_pod_takes_room_elsewhere_and_frees_what_it_held(self):
        self.create(job("small", "a"))
        self.wait_for_refusal("small", "Insufficient cpu")
        self.create(node("m"))
        self.assertEqual((self.node_of("large"), self.node_of("small")), ("m", "n"))
        self.assertEqual(self.replica.metric("hoist_queue_used", queue="root.b", resource="cpu"), 4)
