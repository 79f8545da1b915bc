"""Workloads come and go under the real kube-controller-manager, while faults strike. tests/slow/soak runs this.

HOIST_SOAK_SEED chooses the workloads and the faults, and HOIST_SOAK_SECONDS how long the run is.
"""

import os
import random
import shutil
import statistics
import time
from collections import Counter, defaultdict

from control_plane import program
from harness import BUILD, HOST, REQUIRED, ZONE, container, node, priority_class, resource, term
from rig import LEASES, LiveTest
from soak_cluster import GANG, GANG_SIZE, QUEUE, RUN_SECONDS, TRANSIENT, Cluster
from test_gangs import VOLCANO
from test_queues import capped, tree

SEED, SECONDS = int(os.environ.get("HOIST_SOAK_SEED", "1")), int(os.environ.get("HOIST_SOAK_SECONDS", "600"))
QUOTAS = {"root.services": 110, "root.jobs": 90}
DEPLOYMENTS, JOBS = "/apis/apps/v1/namespaces/default/deployments", "/apis/batch/v1/namespaces/default/jobs"
GROUPS = f"/apis/{VOLCANO}/namespaces/default/podgroups"
TAINT = {"key": "dedicated", "effect": "NoSchedule"}


class Workloads:
    """Plays the users, and an operator that creates a gang's Job only once its PodGroup is admitted."""

    def __init__(self, plane, dice):
        self.plane, self.dice, self.made = plane, dice, Counter()
        self.alive, self.gangs_to_admit = {DEPLOYMENTS: [], JOBS: []}, {}

    def template(self, name, queue, annotations=None, **spec):
        if self.dice.random() < 0.3:
            spec["affinity"] = {"podAntiAffinity": {REQUIRED: [term(HOST, app=name)]}}
        if self.dice.random() < 0.3:
            spec["nodeSelector"] = {ZONE: f"z{self.dice.randrange(3)}"}
        if self.dice.random() < 0.3:
            spec["tolerations"] = [TAINT | {"operator": "Exists"}]
        spec |= {"schedulerName": "hoist", "containers": [container(str(self.dice.choice([1, 1, 2, 3, 6])))]}
        return {"metadata": {"labels": {"app": name, QUEUE: queue}, "annotations": annotations or {}}, "spec": spec}

    def job(self, name, size, notes, **spec):
        notes |= {RUN_SECONDS: str(self.dice.randint(1, 8))}
        template = self.template(name, "root.jobs", notes, restartPolicy="Never", **spec)
        return resource("batch/v1", "Job", name, spec={"parallelism": size, "completions": size, "template": template})

    def step(self):
        choice = self.dice.choice(["deployment", "job", "gang", "scale"])
        self.made[choice] += 1
        name, size = f"{choice}-{self.made[choice]}", self.dice.randint(2, 8)
        if choice == "deployment":
            template = self.template(name, "root.services", priorityClassName=self.dice.choice(["", "", "urgent"]))
            spec = {"replicas": size, "selector": {"matchLabels": {"app": name}}, "template": template}
            self.add(DEPLOYMENTS, resource("apps/v1", "Deployment", name, spec=spec))
        elif choice == "job":
            self.add(JOBS, self.job(name, size, {}))
        elif choice == "gang":
            made = self.job(name, size, {GANG: name, GANG_SIZE: str(size)}, priorityClassName="gang")
            self.plane.call("POST", GROUPS, resource(VOLCANO, "PodGroup", name, spec={"minMember": size}))
            self.gangs_to_admit[name] = made
        elif self.alive[DEPLOYMENTS]:
            self.plane.call(
                "PATCH", f"{DEPLOYMENTS}/{self.dice.choice(self.alive[DEPLOYMENTS])}", {"spec": {"replicas": size}}
            )
        self.start_admitted_gangs()

    def start_admitted_gangs(self):
        for name in list(self.gangs_to_admit):
            group = self.plane.call("GET", f"{GROUPS}/{name}")
            if group.get("status", {}).get("phase", "Pending") != "Pending":
                self.add(JOBS, self.gangs_to_admit.pop(name))

    def add(self, path, made):
        """Deletes the oldest to keep the cluster's size steady."""
        self.alive[path].append(made["metadata"]["name"])
        self.plane.call("POST", path, made)
        if len(self.alive[path]) > (10 if path == DEPLOYMENTS else 24):
            oldest = self.alive[path].pop(0)
            self.plane.call("DELETE", f"{path}/{oldest}?propagationPolicy=Background")
            if oldest.startswith("gang"):
                self.plane.call("DELETE", f"{GROUPS}/{oldest}")


class Soak(LiveTest):
    def setUp(self):
        super().setUp()
        self.plane.install_kind(VOLCANO, "PodGroup", "podgroups")
        nodes = [node(f"n{i:02}", "8", zone=f"z{i % 3}", taints=[TAINT] if i % 8 == 0 else []) for i in range(22)]
        self.create(*nodes, priority_class("urgent", 10), priority_class("gang", 20, preemptionPolicy="Never"))
        flags = "--controllers=deployment,replicaset,job,garbagecollector", "--leader-elect=false", "--secure-port=0"
        manager = [
            program("kube-controller-manager"),
            f"--kubeconfig={self.plane.kubeconfig}",
            "--kube-api-qps=200",
            *flags,
        ]
        self.addCleanup(self.plane.spawn("controller-manager", manager).kill)
        self.cluster = Cluster(self.plane, nodes, QUOTAS)
        self.cluster.start()
        self.addCleanup(self.cluster.ended.set)

        self.library = shutil.copy(BUILD / "tests/live/libtroubled.so", self.dir)
        profile = {"name": "hoist", "extends": "batch", "plugins": [{"name": "Slow", "library": self.library}]}
        queues = tree(*(capped(name.removeprefix("root."), cpus) for name, cpus in QUOTAS.items()))
        self.arguments = "--profile", self.write("profile.json", profile), "--queues", self.write("queues.json", queues)
        self.link = self.relay()
        self.pair = [self.start_replica(), self.start_replica()]
        # No leader lives through the whole run, so a third replica stands by for a Lease that it never gets.
        held = {"holderIdentity": "the test", "leaseDurationSeconds": 10 * SECONDS}
        self.plane.call("POST", LEASES, resource("coordination.k8s.io/v1", "Lease", "kube-scheduler", spec=held))
        self.bystander = self.start_replica("--lease-name=kube-scheduler")
        self.memory = defaultdict(list)
        self.addCleanup(self.plane.reconnect)

    def start_replica(self, *more):
        return self.serve(*self.arguments, "--leader-elect", *more, cluster=self.link.cluster)

    def leader(self):
        return next((each for each in self.pair if each.process.poll() is None and "acquired" in each.log), None)

    def restart_those_that_ended(self):
        for place, replica in enumerate(self.pair):
            if replica.process.poll() is not None:
                self.assertIn(replica.process.returncode, (1, -9), replica.log[-3000:])
                self.pair[place] = self.start_replica()

    def strike(self, fault):
        if fault == "restart":
            self.plane.restart_api_server()
        elif fault == "freeze":
            self.link.freeze()
        elif fault == "reload":
            shutil.copy(BUILD / "tests/live/libtroubled.so", self.library)
        else:
            self.eventually(lambda: self.restart_those_that_ended() or self.leader(), "a leader to kill").kill()

    def churn(self, workloads, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.restart_those_that_ended()
            try:
                workloads.step()
            except TRANSIENT:
                self.plane.reconnect()
            self.assertEqual(self.cluster.violations, [])
            for replica in filter(None, (self.bystander, self.leader())):
                self.memory[replica].append(replica.resident_mib())
            time.sleep(0.25)

    def check_when_calm(self):
        """The wait is well under the sweep's five minutes, so a lost wake-up fails it."""
        self.cluster.finishing, deadline, calm_since = False, time.monotonic() + 90, time.monotonic()
        while time.monotonic() < calm_since + 3:
            self.restart_those_that_ended()
            if faults := self.cluster.unfinished_work():
                calm_since = time.monotonic()
                if calm_since > deadline:
                    self.fail("\n".join([*faults, *(replica.log[-3000:] for replica in self.pair)]))
            time.sleep(0.3)
        self.cluster.finishing = True

    def growth(self, replica):
        """In MiB, from the second quarter of the replica's samples to the last. The first has its start."""
        samples = self.memory[replica]
        quarter = len(samples) // 4
        before, after = statistics.median(samples[quarter : 2 * quarter]), statistics.median(samples[-quarter:])
        print(f"resident MiB over {len(samples)} samples: {before:.1f}, then {after:.1f}")
        return after - before

    def test_soak(self):
        dice, struck, began = random.Random(SEED), Counter(), time.monotonic()
        workloads = Workloads(self.plane, random.Random(SEED))
        while (elapsed := time.monotonic() - began) < SECONDS:
            # The last leader gets a third of the run, to show its memory.
            faults = ["freeze", "reload"] + (["restart", "kill"] if elapsed < SECONDS * 0.55 else [])
            for fault in dice.sample(faults, len(faults)):
                self.churn(workloads, dice.uniform(6, 14))
                self.strike(fault)
                struck[fault] += 1
            self.churn(workloads, 5)
            self.check_when_calm()
            struck["check"] += 1

        print(f"\nseed {SEED}: {dict(struck)}, {dict(workloads.made)}")
        print(f"{self.cluster.bindings} bindings, {len(self.cluster.whole_gangs)} whole gangs")
        self.assertEqual(self.cluster.violations, [])
        self.assertGreater(self.cluster.bindings, SECONDS)
        self.assertGreater(len(self.cluster.whole_gangs), SECONDS / 30)
        self.assertGreater(self.bystander.metric("hoist_reloads_total", result="success"), 0)
        self.assertEqual(self.leader().metric("hoist_lost_wakeups_total"), 0)
        for replica in self.bystander, self.leader():
            self.assertLess(self.growth(replica), 4)
