#!/usr/bin/env python3
"""Inputs for queues.py, on standard output.

queue_inputs.py level|rising|falling|shuffled NODES PODS     pending pods of one cpu, with priorities in that order
queue_inputs.py WORKLOAD PARENTS LEAVES                      its pods, spread at random over queues root.pN.qN
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "reference"))
import workloads

RANDOM = random.Random(0)
PRIORITIES: dict[str, Callable[[int], int]] = {
    "level": lambda _: 0,
    "rising": lambda i: i,
    "falling": lambda i: -i,
    "shuffled": lambda _: RANDOM.getrandbits(29),
}
POD = (
    '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p%d","uid":"%d"},'
    '"spec":{"priority":%d,"containers":[{"name":"main","resources":{"requests":{"cpu":"1"}}}]}}\n'
)


def write_requests(order: str, nodes: int, pods: int) -> None:
    sys.stdout.writelines(json.dumps(workloads.node(i)) + "\n" for i in range(nodes))
    sys.stdout.writelines(POD % (i, i, PRIORITIES[order](i)) for i in range(pods))


def write_queued(workload: str, parents: int, leaves: int) -> None:
    for made in workloads.build(workload):
        if made["kind"] == "Pod":
            queue = f"root.p{RANDOM.randrange(parents)}.q{RANDOM.randrange(leaves)}"
            made["metadata"]["labels"]["yunikorn.apache.org/queue"] = queue
        print(json.dumps(made))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    (write_requests if sys.argv[1] in PRIORITIES else write_queued)(sys.argv[1], *map(int, sys.argv[2:]))
