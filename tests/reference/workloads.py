#!/usr/bin/env python3
"""Benchmark clusters as v1 Lists.

workloads.py NAME [SCALE [SEED]] > cluster.json      scale 1 is 5,000 nodes
"""

import csv
import json
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path

from ask_kube_scheduler import dump_list
from control_plane import Object
from make_cases import GPU, HOST, ZONE, resource
from make_device_cases import API, CLASSES, GPUS, MEMORY, MODELS, NICS, ROOT, claim, device, resource_slice, selectors

REQUIRED, PREFERRED = (f"{kind}DuringSchedulingIgnoredDuringExecution" for kind in ("required", "preferred"))
MACHINES = [("7910m", "31Gi"), ("15890m", "62Gi"), ("15890m", "125Gi"), ("31850m", "124Gi"), ("63770m", "250Gi")]


def node(index: int, cpu: str = "4", memory: str = "32Gi", labels: Object | None = None, **more: str) -> Object:
    name = f"node-{index:06}"
    return resource(
        "Node",
        "v1",
        name,
        {"labels": {HOST: name, ZONE: f"zone-{index % 3}", **(labels or {})}},
        status={"capacity": {"cpu": cpu, "memory": memory, "pods": "110"} | more},
    )


def pod(
    name: str, app: str, cpu: str = "100m", memory: str = "500Mi", on: Object | None = None, **spec: object
) -> Object:
    container = {
        "name": "main",
        "image": f"example.com/{app}:1",
        "resources": {"requests": {"cpu": cpu, "memory": memory}},
    }
    placed = {"nodeName": on["metadata"]["name"]} if on else {}
    return resource(
        "Pod",
        "v1",
        name,
        {"namespace": "default", "labels": {"app": app}},
        spec={"containers": [container], **placed, **spec},
    )


def term(app: str, key: str) -> Object:
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def zone_spread(app: str) -> Object:
    return {"topologySpreadConstraints": [{**term(app, ZONE), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}


def replicas(count: int, running: int, pending: int, **spec: object) -> list[Object]:
    nodes = [node(i) for i in range(count)]
    return (
        nodes
        + [pod(f"running-{i}", "web", on=nodes[i % count], **spec) for i in range(running)]
        + [pod(f"pending-{i}", "web", **spec) for i in range(pending)]
    )


def basic(count: int, _: random.Random) -> list[Object]:
    """Identical pods with requests only."""
    return replicas(count, count // 5, 2 * count)


def anti_affinity(count: int, _: random.Random) -> list[Object]:
    """Identical pods, at most one a node."""
    return replicas(count, count // 5, 3 * count // 5, affinity={"podAntiAffinity": {REQUIRED: [term("web", HOST)]}})


def spread(count: int, _: random.Random) -> list[Object]:
    """Identical pods, spread strictly over three zones."""
    return replicas(count, count, count, **zone_spread("web"))


def unique(count: int, rng: random.Random) -> list[Object]:
    """No two pods ask for the same amounts, so nothing can be reused between them."""
    return [node(i, *rng.choice(MACHINES)) for i in range(count)] + [
        pod(f"pending-{i}", "job", f"{rng.randint(50, 4000)}m", f"{rng.randint(1 << 26, 1 << 33)}")
        for i in range(2 * count)
    ]


def mixed(count: int, rng: random.Random, services: int = 500) -> list[Object]:
    """500 services with varied rules; their replicas arrive shuffled into a half-used cluster."""
    nodes = [node(i, *rng.choice(MACHINES), {"pool": f"pool-{rng.randrange(8)}"}) for i in range(count)]
    for tainted in rng.sample(nodes, count // 10):
        tainted["spec"] = {"taints": [{"key": "spot", "effect": rng.choice(["NoSchedule", "PreferNoSchedule"])}]}
    apps = {}
    for app in (f"app-{i}" for i in range(services)):
        apps[app] = {"cpu": rng.choice(["100m", "250m", "500m", "1"]), "memory": rng.choice(["256Mi", "1Gi", "4Gi"])}
        apps[app] |= rng.choice(
            [
                {},
                {},
                {"nodeSelector": {"pool": f"pool-{rng.randrange(8)}"}},
                {"tolerations": [{"key": "spot", "operator": "Exists"}]},
            ]
        )
        apps[app] |= rng.choice(
            [
                {},
                {},
                zone_spread(app),
                {"affinity": {"podAntiAffinity": {REQUIRED: [term(app, HOST)]}}},
                {"affinity": {"podAntiAffinity": {PREFERRED: [{"weight": 100, "podAffinityTerm": term(app, HOST)}]}}},
                {
                    "affinity": {
                        "podAffinity": {
                            PREFERRED: [{"weight": 50, "podAffinityTerm": term(f"app-{rng.randrange(services)}", ZONE)}]
                        }
                    }
                },
            ]
        )
    services = [
        resource("Service", "v1", app, {"namespace": "default"}, spec={"clusterIP": "None", "selector": {"app": app}})
        for app in apps
    ]
    names = list(apps)
    running = [
        pod(f"running-{i}", app, on=nodes[i % count], **apps[app])
        for i, app in enumerate(rng.choices(names, k=3 * count))
    ]
    pending = [pod(f"pending-{i}", app, **apps[app]) for i, app in enumerate(rng.choices(names, k=2 * count))]
    return nodes + services + running + pending


def preemption(count: int, rng: random.Random) -> list[Object]:
    """A full cluster; each urgent pod must evict three others."""
    nodes = [node(i) for i in range(count)]
    running = [pod(f"running-{i}", "batch", "900m", on=nodes[i % count]) for i in range(4 * count)]
    for victim in running:
        victim["status"] = {
            "phase": "Running",
            "startTime": f"2026-01-01T{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}Z",
        }
    return (
        [resource("PriorityClass", "scheduling.k8s.io/v1", "urgent", value=1000)]
        + nodes
        + running
        + [pod(f"pending-{i}", "web", "3", priorityClassName="urgent") for i in range(count // 5)]
    )


def devices(count: int, rng: random.Random) -> list[Object]:
    """A tenth of the nodes, with 8 GPUs and 8 NICs each; every pod claims some of both under one PCIe root."""
    objects = [resource("DeviceClass", API, name, spec=selectors(*CLASSES[name])) for name in ("gpu", "rdma")]
    for machine in (node(i, "96", "1Ti") for i in range(count // 10)):
        name, (model, _, memory) = machine["metadata"]["name"], rng.choice(MODELS)
        slots = [{"index": i, ROOT: f"pci0000:{i // 2}0"} for i in range(8)]
        gpus = [
            device(f"gpu-{i}", slot | {"type": "gpu", "model": model}, {"memory": memory})
            for i, slot in enumerate(slots)
        ]
        nics = [device(f"nic-{i}", slot | {"rdma": True}) for i, slot in enumerate(slots)]
        objects += [
            machine,
            resource_slice(f"{name}-gpu", GPUS, name, gpus, nodeName=name),
            resource_slice(f"{name}-nic", NICS, name, nics, nodeName=name),
        ]
    large = selectors(f"{MEMORY}.isGreaterThan(quantity('64Gi'))")
    for name in (f"pending-{i}" for i in range(2 * count // 5)):
        size, picky = rng.choice([1, 1, 1, 2]), rng.choice([{}, {}, {}, large])
        requests = [
            {"name": "gpu", "exactly": {"deviceClassName": "gpu", "count": size, **picky}},
            {"name": "nic", "exactly": {"deviceClassName": "rdma", "count": size}},
        ]
        objects += [
            claim(name, requests, constraints=[{"matchAttribute": ROOT}]),
            pod(name, "train", "4", "32Gi", resourceClaims=[{"name": "devices", "resourceClaimName": name}]),
        ]
    return objects


def trace_folder() -> Path:
    if "OPENB_TRACE" not in os.environ:
        sys.exit("set OPENB_TRACE to the folder with the openb trace's CSV files: see README.md beside this script")
    return Path(os.environ["OPENB_TRACE"])


def budget(app: str, namespace: str = "default") -> Object:
    return resource(
        "PodDisruptionBudget",
        "policy/v1",
        app,
        {"namespace": namespace},
        spec={"maxUnavailable": 1, "selector": {"matchLabels": {"app": app}}},
        status={"disruptionsAllowed": 1, "observedGeneration": 1},
    )


def classes(*values: int) -> list[Object]:
    return [resource("PriorityClass", "scheduling.k8s.io/v1", f"p{value}", value=value) for value in values]


def outage(count: int, rng: random.Random) -> list[Object]:
    """A cluster 85% full has lost a zone. Its pods, of many sizes, three priorities and a budget each, seek room."""
    nodes = [node(i, "32", "128Gi") for i in range(count)]
    apps = [
        (f"app-{i}", rng.randint(500, 2200), rng.randint(200, 4000), rng.choice([0, 100, 1000]))
        for i in range(2 * count)
    ]
    pods: list[Object] = []
    for i, machine in enumerate(nodes):
        used = 0
        while used < 26500:
            app, cpu, memory, priority = rng.choice(apps)
            used += cpu
            pods.append(
                pod(
                    f"pod-{len(pods)}",
                    app,
                    f"{cpu}m",
                    f"{memory}Mi",
                    machine if i % 3 else None,
                    priorityClassName=f"p{priority}",
                )
            )
    return (
        classes(0, 100, 1000)
        + [machine for i, machine in enumerate(nodes) if i % 3]
        + [budget(app) for app, *_ in apps]
        + pods
    )


def backlog(count: int, rng: random.Random) -> list[Object]:
    """A full cluster, and pods of many sizes for which evicting the one cheap pod of a node is never enough."""
    nodes = [node(i, "32", "128Gi") for i in range(count)]
    running = [
        pod(f"running-{i}", "web", "1600m", "256Mi", nodes[i % count], priorityClassName="p0" if i < count else "p100")
        for i in range(20 * count)
    ]
    return (
        classes(0, 100)
        + nodes
        + running
        + [
            pod(f"pending-{i}", "job", f"{rng.randint(2000, 4000)}m", f"{500 + i}Mi", priorityClassName="p100")
            for i in range(2 * count)
        ]
    )


def tenants(count: int, _: random.Random) -> list[Object]:
    """Twice as many namespaces as nodes, each running the same chart: equal labels, anti-affinity and spread."""
    objects = [node(i, "32", "128Gi") for i in range(count)]
    rules = zone_spread("web") | {"affinity": {"podAntiAffinity": {REQUIRED: [term("web", HOST)]}}}
    for name in (f"tenant-{i}" for i in range(2 * count)):
        objects += [resource("Namespace", "v1", name), budget("web", name)]
        for replica in (pod(f"web-{i}", "web", **rules) for i in range(3)):
            replica["metadata"]["namespace"] = name
            objects.append(replica)
    return objects


def member(
    name: str, cpu: str, labels: Object, on: Object | None = None, times: tuple[int, int] | None = None
) -> Object:
    made = pod(name, "job", cpu, "256Mi", on)
    made["metadata"]["labels"] |= labels
    if times:
        made["metadata"]["annotations"] = dict(
            zip(("hoist.dev/arrival-seconds", "hoist.dev/run-seconds"), map(str, times), strict=True)
        )
    return made


def reclaim(count: int, _: random.Random) -> list[Object]:
    """For `--profile batch`. One queue is below its guarantee, and the other less than one pod above its own."""
    tree = {
        "partitions": [
            {
                "name": "default",
                "queues": [
                    {
                        "name": "root",
                        "queues": [
                            {"name": name, "resources": {"guaranteed": {"vcore": cpu}}}
                            for name, cpu in (("a", 32 * count - 2), ("b", 32 * count))
                        ],
                    }
                ],
            }
        ]
    }
    nodes = [node(i, "32", "128Gi") for i in range(count)]
    return (
        [
            resource(
                "ConfigMap", "v1", "yunikorn-configs", {"namespace": "yunikorn"}, data={"queues.yaml": json.dumps(tree)}
            )
        ]
        + nodes
        + [member(f"running-{i}", "1600m", {"queue": "root.a"}, nodes[i % count]) for i in range(20 * count)]
        + [member(f"pending-{i}", "4", {"queue": "root.b"}) for i in range(2 * count)]
    )


def waiting(count: int, rng: random.Random) -> list[Object]:
    """For `replay`. On 100 nodes, a backlog of jobs that are all there at the start."""
    return [node(i, "32", "128Gi") for i in range(100)] + [
        member(f"job-{i}", rng.choice(["4", "8", "16"]), {}, times=(0, rng.randint(60, 6000))) for i in range(4 * count)
    ]


def openb(_count: int, _: random.Random) -> list[Object]:
    """Alibaba's production GPU cluster with all of its tasks at once, in whole GPUs. Has one size."""

    def rows(name: str) -> list[dict[str, str]]:
        with open(trace_folder() / name, newline="") as file:
            return list(csv.DictReader(file))

    objects = [
        node(i, f"{row['cpu_milli']}m", f"{row['memory_mib']}Mi", {"gpu-model": row["model"]}, **{GPU: row["gpu"]})
        for i, row in enumerate(rows("openb_node_list_all_node.csv"))
    ]
    for row in rows("openb_pod_list_gpuspec33.csv"):
        task = pod(row["name"], "task", f"{row['cpu_milli']}m", f"{row['memory_mib']}Mi")
        if row["num_gpu"] != "0":
            task["spec"]["containers"][0]["resources"]["limits"] = {GPU: row["num_gpu"]}
        if row["gpu_spec"]:
            task["spec"]["affinity"] = {
                "nodeAffinity": {
                    REQUIRED: {
                        "nodeSelectorTerms": [
                            {
                                "matchExpressions": [
                                    {"key": "gpu-model", "operator": "In", "values": row["gpu_spec"].split("|")}
                                ]
                            }
                        ]
                    }
                }
            }
        objects.append(task)
    return objects


WORKLOADS: dict[str, Callable[[int, random.Random], list[Object]]] = {
    make.__name__.replace("_", "-"): make
    for make in (
        basic,
        anti_affinity,
        spread,
        unique,
        mixed,
        preemption,
        devices,
        outage,
        backlog,
        tenants,
        reclaim,
        waiting,
        openb,
    )
}


def build(name: str, scale: float = 1, seed: int = 0) -> list[Object]:
    return WORKLOADS[name](int(5000 * scale), random.Random(seed))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in WORKLOADS:
        sys.exit(__doc__ + "".join(f"\n{name:14} {make.__doc__}" for name, make in WORKLOADS.items()))
    print(dump_list(build(sys.argv[1], *map(float, sys.argv[2:3]), *map(int, sys.argv[3:4]))), end="")
