#!/usr/bin/env python3
"""Measure gangs on 5,000 nodes against the same pods placed singly, both under the batch profile.

gangs.py BUILD [fits] [last_too_large] [last_finds_no_room] [last_differs] [indexed] [block] [preemption] [claims]
"""

import json
from pathlib import Path
from typing import Any

from bench import Bench, main

NODES, MEMBERS = 5_000, 1_000
BLOCK, BLOCK_NODES, BLOCK_MEMBERS = "example.com/block", 625, 512
Object = dict[str, Any]


def node(number: int, cpu: str) -> Object:
    labels = {"kubernetes.io/hostname": f"node-{number}", "topology.kubernetes.io/zone": f"zone-{number % 3}"}
    labels |= {BLOCK: f"block-{number // BLOCK_NODES}"}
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


def write_list(bench: Bench, name: str, items: list[Object]) -> Path:
    path = bench.folder / name
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def time_both(bench: Bench, first: Path, second: Path) -> list[float]:
    return [run.microseconds_a_pod for run in bench.fastest((first, "--profile=batch"), (second, "--profile=batch"))]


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
        return write_list(bench, name, [*nodes, group, *pods])

    paths = write("singly.json", {"job": "train"}), write("gang.json", {"scheduling.x-k8s.io/pod-group": "train"})
    singly, gang = time_both(bench, *paths)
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


def with_spec(made: Object, **spec: object) -> Object:
    return made | {"spec": made["spec"] | spec}


def pod_group(name: str, size: int, **spec: object) -> Object:
    spec = {"schedulingPolicy": {"gang": {"minCount": size}}, **spec}
    return {"apiVersion": "scheduling.k8s.io/v1beta1", "kind": "PodGroup", "metadata": {"name": name}, "spec": spec}


def compare_in_block(bench: Bench, what: str, running: list[Object], most: float) -> None:
    cluster = [*(node(number, "12") for number in range(NODES)), *running]
    cluster.append(
        {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "up"}, "value": 9}
    )
    pods = [with_spec(pod(number, "8", {}), priorityClassName="up") for number in range(BLOCK_MEMBERS)]
    group = pod_group("train", BLOCK_MEMBERS, schedulingConstraints={"topology": [{"key": BLOCK}]})
    members = [with_spec(each, schedulingGroup={"podGroupName": "train"}) for each in pods]
    paths = (
        write_list(bench, "singly.json", cluster + pods),
        write_list(bench, "gang.json", [*cluster, group, *members]),
    )
    singly, gang = time_both(bench, *paths)
    bench.report(f"{what}: µs a pod, singly", singly)
    bench.report(f"{what}: times that, as a gang", gang / singly, most=most)


def block(bench: Bench) -> None:
    compare_in_block(bench, "512 in a required block", [], 3)


def preemption(bench: Bench) -> None:
    """Every node is full. The single pods preempt too."""
    lone = [with_spec(pod(NODES + number, "8", {}), nodeName=f"node-{number}") for number in range(NODES)]
    compare_in_block(bench, "the same, evicting single pods", lone, 10)
    groups = [pod_group(f"old-{number}", 8) for number in range(NODES // 8)]
    members = [with_spec(each, schedulingGroup={"podGroupName": f"old-{i // 8}"}) for i, each in enumerate(lone)]
    compare_in_block(bench, "the same, evicting gangs of 8", groups + members, 10)


def claims(bench: Bench) -> None:
    """Twenty gangs of 64 wait, since there is room for 63."""
    size, count = 64, 20
    cluster = [node(number, "12" if number < size - 1 else "4") for number in range(NODES)]
    cluster += [pod_group(f"g{number}", size) for number in range(count)]
    plain = [with_spec(pod(i, "8", {}), schedulingGroup={"podGroupName": f"g{i // size}"}) for i in range(size * count)]
    storage = {"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"}
    claiming = [{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "disk"}, **storage}]
    for i, each in enumerate(plain):
        spec = {
            "storageClassName": "disk",
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        }
        claiming.append(
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": f"data-{i}"}, "spec": spec}
        )
        claiming.append(
            with_spec(each, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": f"data-{i}"}}])
        )
    paths = write_list(bench, "plain.json", cluster + plain), write_list(bench, "claims.json", cluster + claiming)
    without, with_claims = time_both(bench, *paths)
    bench.report("waiting gangs: µs a pod", without)
    bench.report("waiting gangs: times that, with a volume claim for each member", with_claims / without, most=3)


if __name__ == "__main__":
    main(__doc__, fits, last_too_large, last_finds_no_room, last_differs, indexed, block, preemption, claims)
