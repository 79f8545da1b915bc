#!/usr/bin/env python3
"""Measure what claims cost, against pods without any: 10,000 pods on 5,000 nodes with 10,000 local volumes.

volumes.py HOIST
"""

import json
import subprocess
import sys
from typing import Any

NODES, PODS, ROUNDS = 5_000, 10_000, 3
HOST = "kubernetes.io/hostname"
Object = dict[str, Any]


def resource(kind: str, name: str, metadata: Object | None = None, **body: object) -> Object:
    group = "storage.k8s.io/v1" if kind in ("StorageClass", "CSINode") else "v1"
    return {"apiVersion": group, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}


def cluster(claims: str) -> list[Object]:
    provisioner = "csi" if claims == "provisioned" else "kubernetes.io/no-provisioner"
    objects = [resource("StorageClass", "disk", provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer")]
    for name in (f"node-{i}" for i in range(NODES)):
        room = {"cpu": "8", "memory": "32Gi", "pods": "110"}
        objects.append(resource("Node", name, {"labels": {HOST: name}}, status={"allocatable": room}))
        objects.append(resource("CSINode", name, spec={"drivers": [{"name": "csi", "allocatable": {"count": 25}}]}))
    for i in range(PODS):
        shared = {"storageClassName": "disk", "accessModes": ["ReadWriteOnce"]}
        term = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [f"node-{i % NODES}"]}]}
        volume = {**shared, "capacity": {"storage": "9Gi"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}
        claim, metadata = {**shared, "resources": {"requests": {"storage": f"{1 + i % 8}Gi"}}}, {}
        if claims == "bound":
            claim["volumeName"], metadata = f"pv-{i}", {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        if claims != "provisioned":
            objects.append(resource("PersistentVolume", f"pv-{i}", spec=volume))
        objects.append(resource("PersistentVolumeClaim", f"data-{i}", metadata, spec=claim))
        source = {"emptyDir": {}} if claims == "none" else {"persistentVolumeClaim": {"claimName": f"data-{i}"}}
        container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "100m"}}}
        spec = {"containers": [container], "volumes": [{"name": "data", **source}]}
        objects.append(resource("Pod", f"pod-{i}", spec=spec))
    return objects


def seconds(hoist: str, claims: str) -> float:
    """The best of a few runs. A pod that stays pending fails the run."""
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": cluster(claims)})
    command = [hoist, "schedule", "-f", "-", "-o", "json"]
    runs = (subprocess.run(command, input=text, text=True, capture_output=True, check=True) for _ in range(ROUNDS))
    return min(json.loads(run.stdout)["stats"]["schedule_seconds"] for run in runs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    times = {claims: seconds(sys.argv[1], claims) for claims in ("none", "bound", "local", "provisioned")}
    for claims, taken in times.items():
        print(f"claims: {claims:<12}{PODS / taken:>9,.0f} pods/s{taken / times['none']:>6.1f} times the cost")
