#!/usr/bin/env python3
"""Large inputs for the benchmarks, on standard output.

inputs.py yaml FILE.json    the same List as YAML
inputs.py dump PODS         `kubectl get nodes,pods -A -o json` of a running cluster, at 8 KB a pod
inputs.py plain COUNT       that many nodes, and as many pending pods
inputs.py services SCALE    `mixed` with 10,000 services
inputs.py stuck SCALE       `mixed` with pending pods that fit nowhere
inputs.py generations       `basic` with the labels and annotations that MinGeneration reads
"""

import hashlib
import itertools
import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

sys.path.append(str(Path(__file__).parents[1] / "reference"))
import workloads

STAMP = "2026-01-01T00:00:00Z"
POD_BYTES = 8192


def nodes(count: int) -> Iterator[str]:
    for i in range(count):
        labels = {"kubernetes.io/hostname": f"node-{i}", "topology.kubernetes.io/zone": f"zone-{i % 3}"}
        status = {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}}
        metadata = {"name": f"node-{i}", "labels": labels}
        yield json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status})


def pending_pods(count: int) -> Iterator[str]:
    spec = {"containers": [{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "1"}}}]}
    for i in range(count):
        yield json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"pod-{i}"}, "spec": spec})


def running_pod() -> str:
    """With @APP@ for what replicas share, @ID@ for what they do not, and @NODE@."""
    resources = {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": "1Gi"}}
    names = ["main", "proxy"]
    containers = [
        {
            "name": name,
            "image": f"registry.example.com/@APP@/{name}:1.2.3",
            "env": [{"name": f"SETTING_{i}", "value": f"@APP@-{i}"} for i in range(20)],
            "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
            "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}, "periodSeconds": 10},
            "resources": resources,
            "volumeMounts": [{"name": "kube-api-access-@ID@", "mountPath": "/var/run/secrets", "readOnly": True}],
        }
        for name in names
    ]
    statuses = [
        {
            "name": name,
            "containerID": f"containerd://{name}@ID@@ID@@ID@@ID@",
            "allocatedResources": resources["requests"],
            "resources": resources,
            "state": {"running": {"startedAt": STAMP}},
        }
        for name in names
    ]
    managed = {"f:env": {f'k:{{"name":"SETTING_{i}"}}': {".": {}, "f:name": {}, "f:value": {}} for i in range(20)}}
    metadata = {
        "annotations": {"example.com/sandbox": "@ID@", "example.com/padding": "@PADDING@"},
        "creationTimestamp": STAMP,
        "labels": {"app": "@APP@", "pod-template-hash": "5d8f7c9b6"},
        "managedFields": [{"manager": "kube-controller-manager", "fieldsV1": dict.fromkeys(names, managed)}],
        "name": "@APP@-5d8f7c9b6-@ID@",
        "namespace": "team-@APP@",
        "ownerReferences": [{"kind": "ReplicaSet", "name": "@APP@-5d8f7c9b6", "uid": "@APP@", "controller": True}],
        "uid": "@ID@@ID@",
    }
    spec = {
        "containers": containers,
        "nodeName": "@NODE@",
        "priority": 0,
        "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"}],
        "volumes": [{"name": "kube-api-access-@ID@", "projected": {"sources": [{"serviceAccountToken": {}}]}}],
    }
    conditions = [
        {"type": kind, "status": "True", "lastTransitionTime": STAMP}
        for kind in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
    ]
    status = {"phase": "Running", "startTime": STAMP, "conditions": conditions, "containerStatuses": statuses}
    text = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status})
    return text.replace("@PADDING@", "x" * max(0, POD_BYTES - len(text)))


def running_pods(count: int, node_count: int) -> Iterator[str]:
    text = running_pod()
    for i in range(count):
        unique = hashlib.sha1(str(i).encode()).hexdigest()[:16]
        yield (
            text.replace("@APP@", f"app-{i // 15}").replace("@ID@", unique).replace("@NODE@", f"node-{i % node_count}")
        )


def stuck(scale: float) -> Iterator[str]:
    for item in workloads.build("mixed", scale):
        if item["metadata"]["name"].startswith("pending-"):
            requests = item["spec"]["containers"][0]["resources"]["requests"]
            # Only the largest nodes could ever hold this, and each of them runs something. Preemption has to look.
            requests["cpu"] = workloads.MACHINES[-1][0]
        yield json.dumps(item)


def generations() -> Iterator[str]:
    """Every node passes, so the rest of the cycle does the same work with the filter as without."""
    for i, item in enumerate(workloads.build("basic")):
        if item["kind"] == "Node":
            item["metadata"]["labels"]["example.com/generation"] = str(3 + i % 4)
        else:
            item["metadata"]["annotations"] = {"example.com/min-generation": "3"}
        yield json.dumps(item)


def write_list(*groups: Iterable[str]) -> None:
    """With `kind` last, as kubectl has it."""
    sys.stdout.write('{"apiVersion": "v1", "items": [\n')
    sys.stdout.writelines(f"{',' if i else ''}{item}\n" for i, item in enumerate(itertools.chain(*groups)))
    sys.stdout.write('], "kind": "List"}\n')


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["yaml", path]:
            with open(path) as file:
                yaml.dump(json.load(file), sys.stdout, Dumper=yaml.CSafeDumper)
        case ["dump", pods]:
            node_count = int(pods) // 30 + 1
            write_list(nodes(node_count), running_pods(int(pods), node_count), pending_pods(100))
        case ["plain", count]:
            write_list(nodes(int(count)), pending_pods(int(count)))
        case ["services", scale]:
            write_list(map(json.dumps, workloads.mixed(int(5000 * float(scale)), random.Random(0), services=10_000)))
        case ["stuck", scale]:
            write_list(stuck(float(scale)))
        case ["generations"]:
            write_list(generations())
        case _:
            sys.exit(__doc__)
