#!/usr/bin/env python3
"""Clusters in trouble that combine features, on standard output.

cliff_inputs.py NAME SCALE      scale 1 is 5,000 nodes
"""

import json
import random
import sys
from copy import deepcopy
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "reference"))
from ask_kube_scheduler import dump_list
from control_plane import Object
from workloads import HOST, REQUIRED, classes, devices, member, node, outage, pod, resource, term, zone_spread


def spread(count: int, rng: random.Random) -> list[Object]:
    """`outage`, where each application keeps its pods on separate nodes and spreads them over the zones."""
    objects = outage(count, rng)
    for each in objects:
        if each["kind"] == "Pod":
            app = each["metadata"]["labels"]["app"]
            each["spec"] |= zone_spread(app) | {"affinity": {"podAntiAffinity": {REQUIRED: [term(app, HOST)]}}}
    return objects


def gangs(count: int, rng: random.Random) -> list[Object]:
    """A full cluster, and gangs of many sizes that wait. Evicting the one cheap pod of a node is never enough."""
    nodes = [node(i, "32", "128Gi") for i in range(count)]
    objects = classes(0, 100) + nodes
    for i in range(8 * count):
        objects.append(
            pod(f"running-{i}", "web", "4", "1Gi", nodes[i % count], priorityClassName=f"p{100 * (i >= count)}")
        )
    for name in (f"gang-{i}" for i in range(count // 4)):
        size, cpu = rng.choice([2, 4, 8, 16]), f"{rng.randint(5000, 30000)}m"
        objects.append(
            resource(
                "PodGroup", "scheduling.x-k8s.io/v1alpha1", name, {"namespace": "default"}, spec={"minMember": size}
            )
        )
        for rank in range(size):
            objects.append(each := pod(f"{name}-{rank}", name, cpu, priorityClassName="p100"))
            each["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = name
    return objects


def queues(count: int, rng: random.Random) -> list[Object]:
    """One queue has borrowed the whole cluster, and a queue for every 25 nodes takes its guarantee back."""
    teams = [f"team-{i}" for i in range(count // 25)]
    shares = [("borrower", 16 * count), *((team, 400) for team in teams)]
    leaves = [{"name": name, "resources": {"guaranteed": {"vcore": cpu}}} for name, cpu in shares]
    tree = {"partitions": [{"name": "default", "queues": [{"name": "root", "queues": leaves}]}]}
    nodes = [node(i, "32", "128Gi") for i in range(count)]
    return [
        resource(
            "ConfigMap", "v1", "yunikorn-configs", {"namespace": "yunikorn"}, data={"queues.yaml": json.dumps(tree)}
        ),
        *nodes,
        *(member(f"running-{i}", "4", {"queue": "root.borrower"}, nodes[i % count]) for i in range(8 * count)),
        *(
            member(f"pending-{i}", f"{rng.randint(2000, 8000)}m", {"queue": f"root.{rng.choice(teams)}"})
            for i in range(count)
        ),
    ]


def sizes(count: int, rng: random.Random) -> list[Object]:
    """`waiting`, where no two jobs are of one size."""
    jobs = (
        member(f"job-{i}", f"{rng.randint(2000, 16000)}m", {}, times=(0, rng.randint(60, 6000)))
        for i in range(4 * count)
    )
    return [*(node(i, "32", "128Gi") for i in range(100)), *jobs]


def claims(count: int, rng: random.Random) -> list[Object]:
    """`devices` on that many nodes, with claims for twice the GPUs that there are. Every other pod is urgent."""
    objects = devices(10 * count, rng)
    pods = [each for each in objects if each["kind"] == "Pod"]
    wanted = [each for each in objects if each["kind"] == "ResourceClaim"]
    for copy in range(2):
        for each in map(deepcopy, wanted + pods):
            each["metadata"]["name"] += f"-{copy}"
            for claim in each["spec"].get("resourceClaims", []):
                claim["resourceClaimName"] += f"-{copy}"
            objects.append(each)
    for number, each in enumerate(each for each in objects if each["kind"] == "Pod"):
        each["spec"]["priorityClassName"] = f"p{100 * (number % 2)}"
    return classes(0, 100) + objects


if __name__ == "__main__":
    makers = {make.__name__: make for make in (spread, gangs, queues, sizes, claims)}
    if len(sys.argv) != 3 or sys.argv[1] not in makers:
        sys.exit(__doc__)
    print(dump_list(makers[sys.argv[1]](int(5000 * float(sys.argv[2])), random.Random(0))), end="")
