"""For the soak: a copy of the cluster's pods, a stand-in for kubelets, and checks that share no code with hoist."""

import contextlib
import http.client
import json
import re
import threading
import time
from collections import Counter, defaultdict

from control_plane import ApiError
from harness import REQUIRED
from rig import PODS, nominated_node

GANG, QUEUE = "scheduling.k8s.io/group-name", "yunikorn.apache.org/queue"
RUN_SECONDS, GANG_SIZE = "example.com/run-seconds", "example.com/gang-size"
TRANSIENT = (OSError, http.client.HTTPException, ApiError, json.JSONDecodeError)


def name_of(made):
    return made["metadata"]["name"]


def label(made, key):
    return made["metadata"].get("labels", {}).get(key)


def note(made, key):
    return made["metadata"].get("annotations", {}).get(key)


def cpus(made):
    return int(made["spec"]["containers"][0]["resources"]["requests"]["cpu"])


def refusal(made):
    return next((c.get("message", "") for c in made["status"].get("conditions", []) if c["type"] == "PodScheduled"), "")


def keeps_apart(made):
    return REQUIRED in made["spec"].get("affinity", {}).get("podAntiAffinity", {})


class Load:
    """What some pods take of the nodes and the queues."""

    def __init__(self, nodes, quotas):
        self.nodes, self.quotas = nodes, quotas
        self.on_node, self.in_queue, self.apps = Counter(), Counter(), set()

    def objection(self, made, where):
        """Why the pod may not join them on that node, if it may not."""
        target = self.nodes[where]
        queue = label(made, QUEUE)
        if self.on_node[where] + cpus(made) > int(target["status"]["allocatable"]["cpu"]):
            return "the node is overcommitted"
        if self.in_queue[queue] + cpus(made) > self.quotas[queue]:
            return "its queue is over its max"
        if not made["spec"].get("nodeSelector", {}).items() <= target["metadata"]["labels"].items():
            return "its node selector does not match"
        tolerated = {toleration["key"] for toleration in made["spec"].get("tolerations", [])}
        if any(taint["key"] not in tolerated for taint in target["spec"].get("taints", [])):
            return "it does not tolerate the node's taint"
        if keeps_apart(made) and (where, label(made, "app")) in self.apps:
            return "its anti-affinity is broken"
        return None

    def add(self, made, where):
        self.on_node[where] += cpus(made)
        self.in_queue[label(made, QUEUE)] += cpus(made)
        self.apps.add((where, label(made, "app")))


class Cluster:
    """Follows the unfinished pods on a thread, and checks each binding against the pods that were bound before it."""

    def __init__(self, plane, nodes, quotas):
        self.plane, self.nodes, self.quotas = plane, {name_of(made): made for made in nodes}, quotas
        self.pods, self.violations, self.whole_gangs, self.bindings = {}, [], set(), 0
        self.bound_at, self.lock, self.ended = {}, threading.Lock(), threading.Event()
        self.finishing = True  # while this is false, no Job's pod finishes

    def start(self):
        for step in self.follow, self.play_kubelets:
            threading.Thread(target=self.repeat, args=(step,), daemon=True).start()

    def repeat(self, step):
        while not self.ended.wait(0.3):
            try:
                step()
            except TRANSIENT:
                self.plane.reconnect()
            except Exception as error:
                self.violations.append(f"the soak's own {step.__name__} failed: {error!r}")

    def snapshot(self):
        with self.lock:
            return list(self.pods.values())

    def follow(self):
        listed = self.plane.call("GET", PODS)
        with self.lock:
            known, self.pods = self.pods, {}
            for made in sorted(listed["items"], key=lambda made: name_of(made) not in known):
                self.apply("ADDED", made)
        with contextlib.closing(self.plane.connect()) as connection:
            path = f"{PODS}?watch=true&resourceVersion={listed['metadata']['resourceVersion']}"
            connection.request("GET", path, headers=self.plane.headers())
            for event in map(json.loads, connection.getresponse()):
                if event.get("type", "ERROR") == "ERROR":
                    return
                with self.lock:
                    self.apply(event["type"], event["object"])

    def apply(self, change, made):
        before = self.pods.pop(name_of(made), None)
        if change == "DELETED" or made["status"]["phase"] in ("Succeeded", "Failed"):
            return
        where = made["spec"].get("nodeName")
        if where and not (before and before["spec"].get("nodeName")):
            if objection := self.load(self.pods.values()).objection(made, where):
                self.violations.append(f"{name_of(made)} is on {where}, and {objection}")
            self.bindings += made["metadata"]["uid"] not in self.bound_at
            self.bound_at.setdefault(made["metadata"]["uid"], time.monotonic())
        self.pods[name_of(made)] = made
        if gang := note(made, GANG):
            bound = sum(note(other, GANG) == gang and "nodeName" in other["spec"] for other in self.pods.values())
            if bound >= int(note(made, GANG_SIZE)):
                self.whole_gangs.add(gang)

    def load(self, pods, with_nominations=False):
        load = Load(self.nodes, self.quotas)
        for made in pods:
            if where := made["spec"].get("nodeName") or (with_nominations and nominated_node(made)):
                load.add(made, where)
        return load

    def play_kubelets(self):
        for made in self.snapshot():
            if "nodeName" not in made["spec"]:
                continue
            path, seconds = f"{PODS}/{name_of(made)}", note(made, RUN_SECONDS)
            may_finish = self.finishing and seconds and note(made, GANG) in self.whole_gangs | {None}
            with contextlib.suppress(ApiError):
                if "deletionTimestamp" in made["metadata"]:
                    self.plane.call("DELETE", f"{path}?gracePeriodSeconds=0")
                elif made["status"]["phase"] == "Pending":
                    self.plane.call("PATCH", f"{path}/status", {"status": {"phase": "Running"}})
                elif may_finish and time.monotonic() > self.bound_at[made["metadata"]["uid"]] + int(seconds):
                    self.plane.call("PATCH", f"{path}/status", {"status": {"phase": "Succeeded"}})

    def unfinished_work(self):
        """What a scheduler must have put right once the cluster is calm."""
        pods, faults, groups = self.snapshot(), [], defaultdict(list)
        for made in pods:
            if "deletionTimestamp" not in made["metadata"]:
                gang = note(made, GANG)
                groups[gang if gang and gang not in self.whole_gangs else name_of(made)].append(made)
        for name, group in groups.items():
            waiting = [made for made in group if "nodeName" not in made["spec"]]
            if not waiting or note(group[0], GANG) in self.whole_gangs:
                continue
            if len(waiting) < len(group):
                faults.append(f"{name} is half a gang")
            elif not all(made["status"].get("conditions") for made in waiting):
                faults.append(f"{name} has no condition")
            elif len(group) >= int(note(group[0], GANG_SIZE) or 1) and self.fits(waiting, pods):
                faults.append(f"{name} fits, and is pending: {refusal(waiting[0])}")
        return faults

    def fits(self, waiting, pods):
        """First fit is exact, since the members of a gang are alike.

        What is held for another pod counts as taken: a node that the other's status names, and quota that this pod's
        message says is held, provided that the holder really is pending in the same queue.
        """
        names = set(map(name_of, waiting))
        load = self.load((made for made in pods if name_of(made) not in names), with_nominations=True)
        if holder := re.search(r"is held for \w+ default/([\w-]+)", refusal(waiting[0])):
            for made in pods:
                waits = "nodeName" not in made["spec"] and not nominated_node(made) and name_of(made) not in names
                if waits and holder[1] in (name_of(made), note(made, GANG)):
                    load.in_queue[label(made, QUEUE)] += cpus(made)
        for made in waiting:
            where = next((where for where in self.nodes if not load.objection(made, where)), None)
            if not where:
                return False
            load.add(made, where)
        return True
