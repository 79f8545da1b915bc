#!/usr/bin/env python3
"""How much of a production GPU cluster a profile manages to hand out when tasks share GPUs.

    gpu_packing.py HOIST PROFILE [FIRST_SEED]

The experiment of Weng et al., "Beware of Fragmentation" (USENIX ATC 2023): the trace's tasks,
shuffled and resampled up to 130% of the cluster's GPUs, arrive in order and never leave. Nodes
carry the labels gpu-count and gpu-model; pods the annotations gpu-count, gpu-milli (of each
device) and gpu-models; each placement must add the annotation gpu-devices, such as "0,3". All
are under example.com/. Every placement is checked, a task that fits must be placed, and later tasks
must not affect earlier ones.
"""

import csv
import random
import statistics
import sys
import tempfile
from dataclasses import dataclass

from ask_kube_scheduler import dump_list
from conformance import run_hoist
from control_plane import Object
from workloads import node, pod, trace_folder

PAPER = {"default": 95.39, "gpuspec33": 94.55}  # FGD, percent allocated, mean of ten seeds
SEEDS = 3
Row = dict[str, str]


@dataclass
class Machine:
    cpu: int
    memory: int
    model: str
    free: list[int]

    def fits(self, task: Row, devices: list[int] | None = None) -> bool:
        usable = {i for i, milli in enumerate(self.free) if milli >= int(task["gpu_milli"])}
        wanted = int(task["num_gpu"])
        return (
            self.cpu >= int(task["cpu_milli"])
            and self.memory >= int(task["memory_mib"])
            and (not task["gpu_spec"] or self.model in task["gpu_spec"].split("|"))
            and (len(usable) >= wanted if devices is None else len(devices) == len(usable & set(devices)) == wanted)
        )


def rows(name: str) -> list[Row]:
    with open(trace_folder() / f"openb_{name}.csv", newline="") as file:
        return list(csv.DictReader(file))


def demand(task: Row) -> int:
    return int(task["num_gpu"]) * int(task["gpu_milli"])


def arrivals(trace: list[Row], capacity: int, rng: random.Random) -> list[Row]:
    tasks, total = rng.sample(trace, len(trace)), sum(map(demand, trace))
    while (total := total + demand(extra := rng.choice(trace))) <= 1.3 * capacity:
        tasks.append(extra)
    return tasks


def manifests(nodes: list[Row], tasks: list[Row]) -> list[Object]:
    objects = [
        node(
            i,
            f"{row['cpu_milli']}m",
            f"{row['memory_mib']}Mi",
            {"example.com/gpu-count": row["gpu"], "example.com/gpu-model": row["model"]},
            pods="1000",
        )
        for i, row in enumerate(nodes)
    ]
    for i, task in enumerate(tasks):
        objects.append(pod(f"task-{i}", "task", f"{task['cpu_milli']}m", f"{task['memory_mib']}Mi"))
        objects[-1]["metadata"]["annotations"] = {
            "example.com/gpu-count": task["num_gpu"],
            "example.com/gpu-milli": task["gpu_milli"],
            "example.com/gpu-models": task["gpu_spec"],
        }
    return objects


def schedule(hoist: str, profile: str, nodes: list[Row], tasks: list[Row]) -> list[Object]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(dump_list(manifests(nodes, tasks)), file=file, flush=True)
        return run_hoist(hoist, "schedule", "-f", file.name, "--profile", profile)["placements"]


def allocated_percent(hoist: str, profile: str, trace: str, seed: int) -> float:
    nodes = rows("node_list_gpu_node")
    capacity = 1000 * sum(int(row["gpu"]) for row in nodes)
    tasks = arrivals(rows(f"pod_list_{trace}"), capacity, random.Random(seed))
    everything, opening = (schedule(hoist, profile, nodes, some) for some in (tasks, tasks[:1000]))
    if everything[: len(opening)] != opening:
        sys.exit(f"{trace}, seed {seed}: the first placements depend on tasks that had not arrived")
    placements = {row["pod"]: row for row in everything}
    machines = {
        f"node-{i:06}": Machine(int(row["cpu_milli"]), int(row["memory_mib"]), row["model"], [1000] * int(row["gpu"]))
        for i, row in enumerate(nodes)
    }
    allocated = 0
    for i, task in enumerate(tasks):
        if not (placement := placements.get(f"default/task-{i}")):
            if any(machine.fits(task) for machine in machines.values()):
                sys.exit(f"{trace}, seed {seed}: task-{i} fitted on arrival but was not placed")
            continue
        listed = placement.get("annotations", {}).get("example.com/gpu-devices", "")
        machine, devices = machines[placement["node"]], [int(index) for index in listed.split(",") if index]
        if not machine.fits(task, devices):
            sys.exit(f"{trace}, seed {seed}: task-{i} does not fit devices {devices} of {placement['node']}")
        machine.cpu -= int(task["cpu_milli"])
        machine.memory -= int(task["memory_mib"])
        for device in devices:
            machine.free[device] -= int(task["gpu_milli"])
        allocated += demand(task)
    return 100 * allocated / capacity


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    first = int(sys.argv[3]) if sys.argv[3:] else 0
    means = {
        trace: statistics.mean(allocated_percent(*sys.argv[1:3], trace, seed) for seed in range(first, first + SEEDS))
        for trace in PAPER
    }
    print(", ".join(f"{trace}: {mean:.2f}% (paper {PAPER[trace]}%)" for trace, mean in means.items()))
    sys.exit(any(mean < PAPER[trace] for trace, mean in means.items()))
