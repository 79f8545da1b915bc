#!/usr/bin/env python3
"""Measure a gang of 1,000 on 5,000 nodes against the same pods placed singly, both under the batch profile.

gangs.py BUILD [fits] [last_too_large] [last_finds_no_room] [last_differs] [indexed]
"""

import json
from pathlib import Path
from typing import Any

from bench import Bench, main

NODES, MEMBERS = 5_000, 1_000
Object = dict[str, Any]


def node(number: int, cpu: str) -> Object:
    labels = {"kubernetes.io/hostname": f"node-{number}", "topology.kubernetes.io/zone": f"zone-{number % 3}"}
    status = {"allocatable": {"cpu": cpu, "memory": "256Gi", "pods": "110"}}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"node-{number}", "labels": labels},
        "status": status,
    }


def pod(number: int, cpu: str, labels: dict[str, str]) -> Object:
    spec = {
        "containers": [{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu, "memory": "1Gi"}}}]
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"worker-{number}", "labels": labels}, "spec": spec}


def compare(bench: Bench, what: str, large_nodes: int, last_cpu: str = "8", *, index_labels: bool = False) -> None:
    """A large node holds one member, and the others hold none."""
    nodes = [node(number, "12" if number < large_nodes else "4") for number in range(NODES)]
    group = {
        "apiVersion": "scheduling.x-k8s.io/v1alpha1",
        "kind": "PodGroup",
        "metadata": {"name": "train"},
        "spec": {"minMember": MEMBERS},
    }

    def write(name: str, labels: dict[str, str]) -> Path:
        pods = [
            pod(
                number,
                last_cpu if number == MEMBERS - 1 else "8",
                labels | ({"index": str(number)} if index_labels else {}),
            )
            for number in range(MEMBERS)
        ]
        path = bench.folder / name
        path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [*nodes, group, *pods]}))
        return path

    paths = write("singly.json", {"job": "train"}), write("gang.json", {"scheduling.x-k8s.io/pod-group": "train"})
    singly, gang = (run.microseconds_a_pod for run in bench.fastest(*((path, "--profile=batch") for path in paths)))
    bench.report(f"{what}: µs a pod, singly", singly)
    bench.report(f"{what}: times that, as a gang", gang / singly, most=3)


def fits(bench: Bench) -> None:
    compare(bench, "all fit", NODES)


def last_too_large(bench: Bench) -> None:
    compare(bench, "the last is too large for any node", NODES, last_cpu="16")


def last_finds_no_room(bench: Bench) -> None:
    compare(bench, "the last finds no room", MEMBERS - 1)


def last_differs(bench: Bench) -> None:
    compare(bench, "the same, but it would fit if it went first", MEMBERS - 1, last_cpu="9")


def indexed(bench: Bench) -> None:
    compare(bench, "no room for the last, and each has an index label", MEMBERS - 1, index_labels=True)


if __name__ == "__main__":
    main(__doc__, fits, last_too_large, last_finds_no_room, last_differs, indexed)
