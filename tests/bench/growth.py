#!/usr/bin/env python3
"""Measure how the cost grows on clusters in trouble. Exits 1 if a target is missed.

    growth.py BUILD_DIR [workloads] [combined]      default: both

Each figure is the CPU time of a whole process at 5,000 nodes, divided by that at 1,250. Linear growth is 4.

workloads  outage, backlog, tenants, reclaim and waiting, of tests/reference/workloads.py
combined   the clusters of cliff_inputs.py, which combine features
"""

from pathlib import Path

from bench import ROUNDS, WORKLOADS, Bench, main

CLIFF_INPUTS = Path(__file__).with_name("cliff_inputs.py")
MOST_GROWTH = 7
SCHEDULE, BATCH, REPLAY = ["schedule"], ["schedule", "--profile", "batch"], ["replay"]


def measure(bench: Bench, script: Path, commands: dict[str, list[str]]) -> None:
    for name, command in commands.items():
        paths = [bench.make(f"{script.stem}-{name}-{scale}.json", script, name, scale) for scale in (0.25, 1)]
        hoist = [bench.build / "bin/hoist", *command, "-o", "json", "-f"]
        rounds = [[bench.run(*hoist, path).cpu_seconds for path in paths] for _ in range(ROUNDS)]
        small, large = map(min, zip(*rounds, strict=True))
        bench.report(f"{name}: CPU seconds at scale 1", large)
        bench.report(f"{name}: CPU time at scale 1 / at 0.25", large / small, MOST_GROWTH)


def workloads(bench: Bench) -> None:
    commands = {"outage": SCHEDULE, "backlog": SCHEDULE, "tenants": SCHEDULE, "reclaim": BATCH, "waiting": REPLAY}
    measure(bench, WORKLOADS, commands)


def combined(bench: Bench) -> None:
    commands = {"spread": SCHEDULE, "gangs": BATCH, "queues": BATCH, "sizes": REPLAY, "claims": SCHEDULE}
    measure(bench, CLIFF_INPUTS, commands)


if __name__ == "__main__":
    main(__doc__, workloads, combined)
