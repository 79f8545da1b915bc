#!/usr/bin/env python3
"""Measure the profile `pack` and `hoist plan`. Exits 1 if a target is missed.

    plans.py BUILD_DIR [prices] [gpus] [speed] [shrink]      default: all

prices    what each profile needs on the workloads of reference/check_plans.py, as multiples of their lower bounds
gpus      the whole GPUs that each profile allocates of the openb trace; skipped without OPENB_TRACE
speed     `pack` against `default` on `mixed`
shrink    `plan --shrink` of `mixed` with all its pods running, against one `schedule` of `mixed`
"""

import csv
import json
import os
import random
import sys
from pathlib import Path

from bench import Bench, main
from what_if import prepare

sys.path.insert(0, str(Path(__file__).parents[1] / "reference"))
import check_plans
from workloads import trace_folder

PROFILES = ("default", "binpack", "pack")
SEED = 1


def first_fit_price(sizes: list[tuple[int, int]], largest: str) -> float:
    """As the autoscalers pack: the largest pods first, each on the first node that fits. Each node then becomes the
    cheapest type that holds its pods. The first 40 pods keep apart."""
    rooms = {
        name: [size[axis] - check_plans.DAEMON[axis] for axis in (0, 1)]
        for name, (size, _) in check_plans.TYPES.items()
    }
    room, nodes = rooms[largest], []
    for i, (cpu, memory) in sorted(enumerate(sizes), key=lambda pod: -pod[1][0] / room[0] - pod[1][1] / room[1]):
        fits = (n for n in nodes if n[0] + cpu <= room[0] and n[1] + memory <= room[1] and not (n[2] and i < 40))
        if (node := next(fits, None)) is None:
            nodes.append(node := [0, 0, False])
        node[:] = node[0] + cpu, node[1] + memory, node[2] or i < 40
    return sum(
        min(check_plans.TYPES[name][1] for name, room in rooms.items() if cpu <= room[0] and memory <= room[1])
        for cpu, memory, _ in nodes
    )


def prices(bench: Bench) -> None:
    hoist, folder = str(bench.build / "bin/hoist"), bench.folder / "prices"
    folder.mkdir(exist_ok=True)
    for profile in PROFILES:
        most = (100 * check_plans.MOST_TO_BUY, 100 * check_plans.MOST_TO_KEEP) if profile == "pack" else (None, None)
        for check, target in zip((check_plans.buy, check_plans.shrink), most, strict=True):
            ratio = check(hoist, profile, random.Random(SEED), str(folder))
            bench.report(f"{check.__name__}: {profile}, percent of the bound", 100 * ratio, target)
    sizes = check_plans.sizes(random.Random(SEED), 4000, 8000)
    bound = check_plans.least_price(*map(sum, zip(*sizes, strict=True)))
    bench.report("buy: first fit decreasing, percent of the bound", 100 * first_fit_price(sizes, "memory") / bound)


def trace(name: str) -> list[dict[str, str]]:
    with open(trace_folder() / f"openb_{name}.csv", newline="") as file:
        return list(csv.DictReader(file))


def first_fit_gpus(tasks: list[dict[str, str]]) -> int:
    """The tasks with the most GPUs first, and then those with the most cpu and memory."""
    nodes = [
        ([int(row[key]) for key in ("gpu", "cpu_milli", "memory_mib")], row["model"])
        for row in trace("node_list_all_node")
    ]
    wanted = [(*(int(row[key]) for key in ("num_gpu", "cpu_milli", "memory_mib")), row["gpu_spec"]) for row in tasks]
    allocated = 0
    for gpu, cpu, memory, models in sorted(wanted, reverse=True):
        for free, model in nodes:
            if free[0] >= gpu and free[1] >= cpu and free[2] >= memory and (not models or model in models.split("|")):
                free[:] = free[0] - gpu, free[1] - cpu, free[2] - memory
                allocated += gpu
                break
    return allocated


def gpus(bench: Bench) -> None:
    if "OPENB_TRACE" not in os.environ:
        return
    allocated = {"first fit decreasing": first_fit_gpus(trace("pod_list_gpuspec33"))}
    for profile in PROFILES:
        bench.run(
            bench.build / "bin/hoist", "schedule", "-f", bench.workload("openb"), "--profile", profile, "-o", "json"
        )
        rows = json.loads((bench.folder / "output").read_text())["resources"]
        count = next(row["requested"] for row in rows if row["resource"].endswith("/gpu"))
        bench.report(
            f"openb: GPUs allocated, {profile}", count, least=max(allocated.values()) if profile == "pack" else None
        )
        allocated[profile] = count
    bench.report("openb: GPUs allocated, first fit decreasing", allocated["first fit decreasing"])


def speed(bench: Bench) -> None:
    default, pack = bench.fastest((bench.workload("mixed"),), (bench.workload("mixed"), "--profile", "pack"))
    bench.report("mixed: pack, microseconds a pod", pack.microseconds_a_pod)
    bench.report("mixed: pack / default", pack.microseconds_a_pod / default.microseconds_a_pod, 3)


def shrink(bench: Bench) -> None:
    hoist, flags = bench.build / "bin/hoist", ("--profile", "pack", "-o", "json", "--log-level", "error")
    schedule = min(bench.run(hoist, "schedule", "-f", bench.workload("mixed"), *flags).seconds for _ in range(3))
    cluster = prepare(bench)[0]
    seconds = bench.run(hoist, "plan", "--shrink", "-f", cluster, *flags).seconds
    plan = json.loads((bench.folder / "output").read_text())
    bench.run(hoist, "drain", "-f", cluster, *plan["remove"], *flags)
    if json.loads((bench.folder / "output").read_text())["unschedulable"]:
        sys.exit("the nodes to turn off cannot be drained")
    bench.report("mixed: nodes turned off, of 5,000", len(plan["remove"]))
    bench.report("mixed: cost of the rest, percent of the bound", 100 * plan["cost"] / plan["lower_bound"])
    bench.report("mixed: plan --shrink / schedule", seconds / schedule, 100)


if __name__ == "__main__":
    main(__doc__, prices, gpus, speed, shrink)
