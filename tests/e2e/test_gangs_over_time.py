"""Gangs, task groups and constraints together with queues and single pods, under `hoist replay`."""

import json
import random
from collections import defaultdict

from harness import HoistTest, node, pod, priority_class, resource

NODES, CPUS = 6, 4
YUNIKORN = "yunikorn.apache.org"


def tree(guarantees):
    resources = {"max": {"vcore": 20}} | ({"guaranteed": {"vcore": 10}} if guarantees else {})
    root = {"name": "root", "submitacl": "*", "queues": [{"name": name, "resources": resources} for name in "ab"]}
    return {"partitions": [{"name": "default", "placementrules": [{"name": "provided"}], "queues": [root]}]}


def timed(name, cpus, at, seconds, labels=None, annotations=None, **spec):
    times = {"hoist.dev/arrival-seconds": str(at), "hoist.dev/run-seconds": str(seconds)}
    return pod(name, str(cpus), labels=labels, metadata={"annotations": times | (annotations or {})}, **spec)


def gang(name, size, cpus, at, seconds, labels=None, **spec):
    """Its members come a second apart."""
    labels = {"scheduling.x-k8s.io/pod-group": name, **(labels or {})}
    group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, spec={"minMember": size})
    return [group, *(timed(f"{name}-{i}", cpus, at + i, seconds, labels, **spec) for i in range(size))]


def task_group(name, size, cpus, at, seconds, labels, **spec):
    groups = [{"name": "all", "minMember": size, "minResource": {"cpu": cpus}}]
    notes = {f"{YUNIKORN}/task-group-name": "all", f"{YUNIKORN}/task-groups": json.dumps(groups)}
    return [timed(f"{name}-{i}", cpus, at + 3 * i, seconds, labels, notes, **spec) for i in range(size)]


def apart(name, size, cpus, at, seconds, labels, **spec):
    notes = {"hoist.dev/tags": "w", "hoist.dev/placement": "NOTIN,NODE,w"}
    return [timed(f"{name}-{i}", cpus, at, seconds, labels, notes, **spec) for i in range(size)]


def singles(name, size, cpus, at, seconds, labels, **spec):
    return [timed(f"{name}-{i}", cpus, at + 5 * i, seconds, labels, **spec) for i in range(size)]


def workload(seed, classes):
    """More than the cluster can run at once, of jobs that each fit their queue."""
    draw = random.Random(seed)
    objects = [*(node(f"n{i}", str(CPUS)) for i in range(NODES)), priority_class("low", 0), priority_class("high", 9)]
    for number in range(30):
        make = draw.choice([gang, gang, task_group, apart, singles])
        name = f"{make.__name__}{number}"
        labels = {"applicationId": name, "queue": draw.choice(["root.a", "root.b"])}
        sizes = draw.randint(1, 5), draw.randint(1, CPUS), draw.randint(0, 400), draw.randint(20, 90)
        objects += make(name, *sizes, labels, priorityClassName=draw.choice(classes))
    return objects


class GangsOverTime(HoistTest):
    def replay(self, objects, *arguments):
        """{job: the rows of its pods}. Every pod must start in the end."""
        jobs = defaultdict(list)
        for row in self.json("replay", "-f", self.write("cluster.json", objects), *arguments, status=0)["pods"]:
            jobs[row["pod"].removeprefix("default/").split("-")[0]].append(row)
        return jobs

    def test_every_job_runs_and_each_gang_starts_at_one_moment(self):
        for seed in range(20):
            with self.subTest(seed):
                objects = workload(seed, ["low", "high"] if seed % 2 else ["low"])
                jobs = self.replay(objects, "--queues", self.write("queues.json", tree(guarantees=seed % 4 > 1)))
                for name, rows in jobs.items():
                    start = min(row["started"] for row in rows)
                    if name.startswith("gang"):
                        self.assertEqual({row["started"] for row in rows}, {start}, name)
                    if name.startswith("task_group") and seed % 4 == 0:  # nothing can take a placeholder's room
                        self.assertEqual([row["started"] for row in rows], [max(start, row["arrived"]) for row in rows])

    def test_held_room_keeps_a_gang_from_starving(self):
        stream = [timed(f"small-{i}", 2, 10 * i, 35) for i in range(100)]
        objects = [node("a"), node("b"), *stream, *gang("large", 2, 4, 100, 10)]
        plugins = [{"name": "Gangs", "args": {"reserveAfterSeconds": -1}}]
        unreserved = self.write("profile.json", {"extends": "batch", "plugins": plugins})
        self.assertGreater(self.replay(objects, "--profile", unreserved)["large"][0]["started"], 990)
        # The last pod to start before room is held comes at 100, and runs for 35.
        self.assertEqual(self.replay(objects, "--profile", "batch")["large"][0]["started"], 135)
