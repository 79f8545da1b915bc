#!/usr/bin/env python3
"""Measure `rollout` and `drain --each` on `mixed`, as whole processes. Exits 1 if a target is missed.

    what_if.py BUILD_DIR [rollout] [each]      default: both

The cluster is `mixed` with its pods owned by 500 Deployments. Both commands run on it as `schedule --save` leaves it,
with all 25,000 pods running, and are compared with one `schedule` of the plain `mixed`.

rollout   a new image for every Deployment
each      an outage of each of the 5,000 nodes
"""

import json
import subprocess
import sys
from pathlib import Path

from bench import ROUNDS, Bench, main

MOST = 5


def deployments(objects: list[dict]) -> list[dict]:
    """Makes each pod a replica of its app's Deployment, and returns the Deployments."""
    found = {}
    for pod in (each for each in objects if each["kind"] == "Pod"):
        labels = pod["metadata"]["labels"]
        app = labels["app"]
        pod["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-old", "controller": True}
        ]
        template = {
            "metadata": {"labels": labels},
            "spec": {key: value for key, value in pod["spec"].items() if key != "nodeName"},
        }
        spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}
        found.setdefault(app, {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": app}, "spec": spec})[
            "spec"
        ]["replicas"] += 1
    return list(found.values())


def prepare(bench: Bench) -> tuple[Path, Path]:
    """The running cluster, and the manifests with a new image."""
    saved, change = bench.folder / "running.json", bench.folder / "change.json"
    if not saved.exists():
        objects = json.loads(bench.workload("mixed").read_text())["items"]
        workloads = deployments(objects)
        owned = bench.folder / "owned.json"
        owned.write_text(json.dumps(objects + workloads))
        change.write_text(json.dumps(workloads).replace(':1"', ':2"'))
        subprocess.run(
            [bench.build / "bin/hoist", "schedule", "-f", owned, "--save", saved], capture_output=True, check=True
        )
    return saved, change


def compare(bench: Bench, name: str, *arguments: object) -> dict:
    """Reports the ratio, and returns the command's result."""
    hoist = bench.build / "bin/hoist"
    commands = (("schedule", "-f", bench.workload("mixed")), arguments)
    rounds = [[bench.run(hoist, *command, "-o", "json").seconds for command in commands] for _ in range(ROUNDS)]
    schedule, measured = map(min, zip(*rounds, strict=True))
    bench.report("mixed: schedule, seconds", schedule)
    bench.report(f"mixed: {name} / schedule", measured / schedule, MOST)
    return json.loads((bench.folder / "output").read_text())


def rollout(bench: Bench) -> None:
    cluster, change = prepare(bench)
    rows = compare(bench, "rolling 500 Deployments", "rollout", "-f", cluster, "--apply", change)["workloads"]
    if len(rows) != 500 or not all(row["steps"] for row in rows):
        sys.exit("not every Deployment rolled")
    bench.report("mixed: pods replaced", sum(row["updated"] for row in rows))


def each(bench: Bench) -> None:
    rows = compare(bench, "an outage of each node", "drain", "-f", prepare(bench)[0], "--each", "node")["scenarios"]
    if len(rows) != 5000:
        sys.exit("not every node was tried")
    bench.report("mixed: pods displaced", sum(row["displaced"] for row in rows))


if __name__ == "__main__":
    main(__doc__, rollout, each)
