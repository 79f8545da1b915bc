"""Memory stays flat while pods that share nothing come and go.

A real API server takes minutes over that many pods, so a stand-in plays the few parts that this needs.
"""

import json
import queue
import statistics
import threading
import time

from harness import HOST, PREFERRED, REQUIRED, ZONE, HoistTest, node, term
from proxy import Proxy
from rig import Replica, kubeconfig, pod

TOTAL, ALIVE, NODES, WAVE = 50_000, 500, 200, 250


def novel_pod(number):
    """No other pod has its labels, affinity terms or spread constraint."""
    labels = {"app": f"app-{number}", f"key-{number}": f"value-{number}"}
    affinity = {
        "podAntiAffinity": {REQUIRED: [term(HOST, **labels)]},
        "podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term(ZONE, app=f"app-{number - 1}")}]},
    }
    spread = [term(ZONE, **labels) | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
    metadata = {"uid": f"uid-{number}", "resourceVersion": str(number)}
    return pod(
        f"p{number}", "10m", labels=labels, metadata=metadata, affinity=affinity, topologySpreadConstraints=spread
    )


class StandIn:
    """A rule for Proxy that answers everything itself: it has nodes and pods, and no other kind."""

    def __init__(self):
        self.pods, self.lines, self.bound = {}, queue.Queue(), threading.Semaphore(0)

    def tell(self, change, made):
        self.lines.put(json.dumps({"type": change, "object": made}).encode() + b"\n")

    def __call__(self, exchange):
        path = exchange.path.partition("?")[0]
        if exchange.bound_pod:
            made = self.pods[exchange.bound_pod]
            made["spec"]["nodeName"] = json.loads(exchange.body)["target"]["name"]
            self.tell("MODIFIED", made)
            self.bound.release()
        if exchange.command != "GET":
            return exchange.answer(201)
        if "watch=true" in exchange.path:
            exchange.send_response(200)
            exchange.end_headers()
            if not exchange.watches_pods:
                time.sleep(3)
            while exchange.watches_pods and (line := self.lines.get()):
                exchange.wfile.write(line)
            return exchange.hang_up()
        kinds = [{"name": "nodes", "kind": "Node"}, {"name": "pods", "kind": "Pod", "namespaced": True}]
        nodes = [node(f"n{i}", zone=f"z{i % 3}") for i in range(NODES)]
        answers = {
            "/api/v1": {"kind": "APIResourceList", "resources": kinds},
            "/api/v1/nodes": {"metadata": {"resourceVersion": "1"}, "items": nodes},
            "/api/v1/pods": {"metadata": {"resourceVersion": "1"}, "items": []},
        }
        return exchange.answer(200, json.dumps(answers[path]).encode()) if path in answers else exchange.answer(404)


class Churn(HoistTest):
    def test_memory_stays_flat(self):
        api = StandIn()
        server = self.enterContext(Proxy(None, api))
        self.addCleanup(api.lines.put, None)
        replica = Replica(self.dir, self.write("config.json", kubeconfig({"server": server.url}, {})), ["--qps=1e6"])
        self.addCleanup(replica.kill)

        samples = []
        for first in range(0, TOTAL, WAVE):
            for number in range(first, first + WAVE):
                api.tell("ADDED", api.pods.setdefault(f"p{number}", novel_pod(number)))
                if number >= ALIVE:
                    api.tell("DELETED", api.pods.pop(f"p{number - ALIVE}"))
            for _ in range(WAVE):
                self.assertTrue(api.bound.acquire(timeout=30), "a pod was not bound")
            samples.append(replica.resident_mib())

        fifth = len(samples) // 5
        means = [statistics.mean(samples[start : start + fifth]) for start in range(0, len(samples), fifth)]
        print(f"\nresident MiB, by fifth of the run: {[round(mean, 1) for mean in means]}; at most {max(samples):.1f}")
        # Between the third and last fifths lie 20,000 pods, so this allows 100 bytes for each.
        self.assertLess(means[-1] - means[2], 2)
