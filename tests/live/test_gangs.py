"""Gangs and placement constraints under `hoist serve`."""

import itertools
import json

from harness import node, priority_class, resource
from rig import LiveTest, nominated_node, pod

COSCHEDULING, VOLCANO = "scheduling.x-k8s.io/v1alpha1", "scheduling.volcano.sh/v1beta1"
YUNIKORN = "yunikorn.apache.org"


def members(gang, count, cpu="4", start=0, **fields):
    labels = {"scheduling.x-k8s.io/pod-group": gang}
    return [pod(f"{gang}-{i}", cpu, labels=labels, **fields) for i in range(start, start + count)]


def annotated(name, annotations, cpu="1", **fields):
    return pod(name, cpu, metadata={"annotations": annotations}, **fields)


def spark_task(name, group, **more):
    notes = {f"{YUNIKORN}/task-group-name": group} | {f"{YUNIKORN}/{key}": text for key, text in more.items()}
    return annotated(name, notes, "4", labels={"spark-app-selector": "spark-pi"})


def spark_driver(timeout_seconds):
    groups = [
        {"name": name, "minMember": count, "minResource": {"cpu": "4"}}
        for name, count in (("driver", 1), ("executor", 2))
    ]
    parameters = f"placeholderTimeoutInSeconds={timeout_seconds}"
    return spark_task(
        "driver", "driver", **{"task-groups": json.dumps(groups), "schedulingPolicyParameters": parameters}
    )


def nodes(count):
    return [node(f"n{i}", labels={"topology.kubernetes.io/rack": f"r{i // 2}"}) for i in range(count)]


class BatchTest(LiveTest):
    def serve(self, **options):
        return super().serve("--profile=batch", "--scheduler-name=hoist", **options)

    def pod_group(self, name, min_member, api=COSCHEDULING):
        """Installs the kind if need be, and leaves it."""
        self.plane.install_kind(api, "PodGroup", "podgroups")
        path = f"/apis/{api}/namespaces/default/podgroups"
        self.plane.call("POST", path, resource(api, "PodGroup", name, spec={"minMember": min_member}))
        self.addCleanup(self.plane.call, "DELETE", f"{path}/{name}")
        return f"{path}/{name}"

    def bound(self, stem):
        return sorted(at for name, at in self.bindings().items() if name.startswith(f"{stem}-"))

    def wait_for_bound(self, stem, count):
        self.eventually(lambda: len(self.bound(stem)) == count, f"{count} of {stem} to be bound")
        return self.bound(stem)

    def nominated(self):
        return sorted(filter(None, map(nominated_node, self.pods())))


class Constraints(BatchTest):
    def test_they_hold_as_pods_come_and_go(self):
        self.serve()
        self.create(*nodes(4), *(annotated(f"db-{i}", {"hoist.dev/placement": "IN,NODE,zk"}) for i in range(2)))
        self.wait_for_refusal("db-1", "4 node(s) didn't satisfy the placement constraint IN,NODE,zk")

        keeper = {"hoist.dev/tags": "zk", "hoist.dev/placement": "NOTIN,RACK,zk"}
        self.create(annotated("zk-0", keeper), annotated("zk-1", keeper))
        keepers = self.wait_for_bound("zk", 2)
        self.assertEqual([int(name[1]) // 2 for name in keepers], [0, 1])
        self.assertLessEqual(set(self.wait_for_bound("db", 2)), set(keepers))

        self.create(annotated("zk-2", keeper))
        self.wait_for_refusal("zk-2", "NOTIN,RACK,zk")
        freed = self.node_of("zk-0")
        self.delete_pod("zk-0")
        self.assertEqual(int(self.node_of("zk-2")[1]) // 2, int(freed[1]) // 2)

    def test_a_malformed_one_is_reported_on_its_pod(self):
        self.serve()
        self.create(*nodes(1), annotated("typo", {"hoist.dev/placement": "NOTON,NODE,zk"}), pod("plain"))
        self.wait_for_refusal("typo", "annotation hoist.dev/placement, column 1")
        self.node_of("plain")


class Gangs(BatchTest):
    def test_a_gang_waits_for_its_pod_group_its_members_and_room(self):
        replica = self.serve()
        self.create(*nodes(2), *members("train", 2))
        self.wait_for_refusal("train-0", "waits for its PodGroup")
        self.pod_group("train", 3)
        self.wait_for_refusal("train-0", "only 2 of the 3 members")
        self.create(*members("train", 1, start=2))
        self.wait_for_refusal("train-0", "2 of the 3 members that it needs would fit")
        self.assertEqual((self.bindings(), self.nominated()), ({}, []))
        self.create(node("n2"))
        self.assertEqual(self.wait_for_bound("train", 3), ["n0", "n1", "n2"])
        self.assertNotRegex(replica.log, "warning|error")

    def test_a_volcano_pod_group_may_be_lowered(self):
        path = self.pod_group("mpi", 3, VOLCANO)
        self.serve()
        self.create(*nodes(2), *(annotated(f"mpi-{i}", {"scheduling.k8s.io/group-name": "mpi"}, "4") for i in range(3)))
        self.wait_for_refusal("mpi-0", "2 of the 3 members that it needs would fit")
        self.plane.call("PATCH", path, {"spec": {"minMember": 2}})
        self.wait_for_bound("mpi", 2)

    def test_a_gang_that_was_half_bound_at_a_crash_is_completed_first(self):
        def lose_half(exchange):
            return exchange.bound_pod in ("train-2", "train-3") and exchange.hang_up()

        self.pod_group("train", 4)
        self.create(*nodes(4), *members("train", 4), priority_class("urgent", 100, preemptionPolicy="Never"))
        first = self.serve(proxy=self.proxy(lose_half))
        self.wait_for_bound("train", 2)
        first.kill()

        self.create(*(pod(f"rival-{i}", "4", priorityClassName="urgent") for i in range(2)))
        self.serve()
        self.assertEqual(self.wait_for_bound("train", 4), ["n0", "n1", "n2", "n3"])
        self.wait_for_refusal("rival-0", "Insufficient cpu")

    def test_a_gang_preempts_and_starts_when_all_its_victims_have_left(self):
        self.pod_group("train", 2)
        victims = [pod(f"victim-{i}", "4", on=f"n{i}") for i in range(2)]
        self.create(*nodes(2), *victims, priority_class("high", 100), *members("train", 2, priorityClassName="high"))
        self.serve()
        for name in "victim-0", "victim-1":
            self.eventually(lambda name=name: "deletionTimestamp" in self.get_pod(name)["metadata"], "the evictions")
        self.delete_pod("victim-0")
        self.create(pod("thief"))
        self.wait_for_refusal("thief", "Insufficient cpu")
        self.assertEqual(self.bound("train"), [])
        self.delete_pod("victim-1")
        self.wait_for_bound("train", 2)

    def test_room_that_is_held_for_a_gang_outlasts_a_restart(self):
        self.pod_group("train", 2)
        self.create(*nodes(2), pod("busy", "4", on="n0"), *members("train", 2))
        first = self.serve()
        self.eventually(lambda: self.nominated() == ["n0", "n1"], "room to be held")
        first.kill()
        self.create(pod("thief"))
        self.serve()
        self.wait_for_refusal("thief", "Insufficient cpu")
        self.delete_pod("busy")
        self.wait_for_bound("train", 2)

    def test_an_urgent_pod_evicts_a_running_gang_whole(self):
        self.pod_group("train", 3)
        self.create(*nodes(3), priority_class("high", 100), *members("train", 3))
        self.serve()
        self.wait_for_bound("train", 3)
        self.create(pod("urgent", "4", priorityClassName="high"))
        for name in "train-0", "train-1", "train-2":
            self.eventually(lambda name=name: "deletionTimestamp" in self.get_pod(name)["metadata"], "the evictions")
        self.eventually(lambda: self.get_pod("urgent")["status"].get("nominatedNodeName"), "the nomination")
        for name in "train-0", "train-1", "train-2":
            self.delete_pod(name)
        self.node_of("urgent")

    def test_a_drivers_placeholders_outlast_a_compaction_and_a_restart(self):
        first = self.serve()
        self.create(*nodes(3), spark_driver(600))
        self.node_of("driver")
        self.create(pod("thief"))
        self.wait_for_refusal("thief", "nodes are available")

        for number in itertools.count():
            if first.metric("hoist_compactions_total"):
                break
            self.assertLess(number, 50, "hoist keeps every field, and never compacts")
            tolerations = [{"key": f"k{number}-{i}", "operator": "Exists"} for i in range(5000)]
            self.create(pod(f"ballast-{number}", schedulerName="other", tolerations=tolerations))
        self.create(pod("after-compaction"))
        self.wait_for_refusal("after-compaction", "nodes are available")

        first.kill()
        self.create(pod("after-restart"))
        self.serve()
        self.wait_for_refusal("after-restart", "nodes are available")
        self.create(*(spark_task(f"executor-{i}", "executor") for i in range(2)))
        self.wait_for_bound("executor", 2)
        self.assertEqual(self.bindings().keys(), {"driver", "executor-0", "executor-1"})

    def test_placeholders_keep_room_for_executors_until_they_time_out(self):
        self.serve()
        self.create(*nodes(3), spark_driver(8))
        self.node_of("driver")
        self.create(pod("thief"))
        self.wait_for_refusal("thief", "Insufficient cpu")
        self.create(spark_task("executor", "executor"))
        self.node_of("executor")
        self.assertNotIn("thief", self.bindings())
        self.node_of("thief")
