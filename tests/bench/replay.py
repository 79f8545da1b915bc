#!/usr/bin/env python3
"""Time the whole process on the openb trace, in whole GPUs. Exits 1 if a replay takes a second or breaks a rule.

    replay.py HOIST TRACE_FOLDER [PROFILE...]      default: default, binpack and batch

The folder has the CSV files of Alibaba's 2023 GPU cluster trace, from hkust-adsl/kubernetes-scheduler-simulator.
Each result is also checked against the trace: every pod runs for its own time, on a GPU model that it allows, and no
node is ever overfull.
"""

import csv
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ROUNDS = 5
MOST_SECONDS = 1
RESOURCES = {"cpu_milli": "cpu_milli", "memory_mib": "memory_mib", "num_gpu": "gpu"}  # a pod's column: a node's


def rows(path: Path, key: str) -> dict[str, dict[str, str]]:
    with path.open() as file:
        return {row[key]: row for row in csv.DictReader(file)}


def check(result: dict, nodes: dict[str, dict[str, str]], pods: dict[str, dict[str, str]]) -> None:
    assert len(result["pods"]) == len(pods)
    events = []
    for life in result["pods"]:
        if "started" not in life:
            continue
        pod = pods[life["pod"].removeprefix("default/")]
        began = int(pod["scheduled_time"] or pod["creation_time"])
        assert life["started"] >= life["arrived"] == int(pod["creation_time"]), life
        assert life["finished"] - life["started"] == int(pod["deletion_time"]) - began, life
        assert not pod["gpu_spec"] or nodes[life["node"]]["model"] in pod["gpu_spec"].split("|"), life
        events += [(life["started"], 1, life["node"], pod["name"]), (life["finished"], -1, life["node"], pod["name"])]
    used: Counter[tuple[str, str]] = Counter()
    for when, sign, node, name in sorted(events):
        for asked, held in RESOURCES.items():
            used[node, held] += sign * int(pods[name][asked])
            assert used[node, held] <= int(nodes[node][held]), (when, node, held)


def main(hoist: str, folder: str, *profiles: str) -> int:
    nodes = Path(folder) / "openb_node_list_all_node.csv"
    missed = False
    for variant in ("default", "gpuspec33"):
        pods = Path(folder) / f"openb_pod_list_{variant}.csv"
        for profile in profiles or ("default", "binpack", "batch"):
            command = [hoist, "replay", "-f", nodes, "-f", pods, "--profile", profile, "-o", "json"]
            seconds = []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
                seconds.append(time.perf_counter() - start)
            result = json.loads(done.stdout)
            check(result, rows(nodes, "sn"), rows(pods, "name"))
            median = statistics.median(seconds)
            missed |= median >= MOST_SECONDS
            print(f"{variant:10} {profile:8} {median:.3f} s, {result['started']} of {result['arrived']} pods started")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
