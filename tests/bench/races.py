#!/usr/bin/env python3
"""Race the real kube-scheduler, with tests/reference/race.py. Exits 1 if a target is missed.

    races.py BUILD_DIR [engine] [live]      default: both

engine  decisions a second on each workload; openb only if OPENB_TRACE is set. Draws BUILD_DIR/performance.svg
live    bindings a second through an API server, CPU time and peak memory
"""

import json
import math
import os
import subprocess
import sys
from typing import Any

from bench import WORKLOADS, Bench, main

ENGINE_TARGETS = {
    "basic": 400,
    "anti-affinity": 500,
    "spread": 500,
    "mixed": 400,
    "openb": 300,
    "unique": 300,
    "preemption": 100,
    "outage": 150,
    "backlog": 1000,
    "tenants": 500,
    "devices": 1000,
}
SCALES = {"outage": 0.2, "backlog": 0.2}  # kube-scheduler would take too long over the whole
LIVE_TARGETS = {"basic": 2.5, "mixed": 10}


def race(bench: Bench, mode: str, workload: str) -> dict[str, Any]:
    script = WORKLOADS.with_name("race.py")
    command = [sys.executable, "-B", script, mode, workload, "--hoist", bench.build / "bin/hoist"]
    return json.loads(subprocess.check_output([*command, f"--scale={SCALES.get(workload, 1)}"]))


def chart(results: list[dict[str, Any]]) -> str:
    """A row for each workload, with both schedulers' rates on a logarithmic axis."""
    left, decade, top, row = 130, 95, 60, 30
    bottom = top + row * len(results)
    ours, theirs = "#1f6feb", "#6e7781"

    def x(rate: float) -> int:
        return round(left + decade * (math.log10(rate) - 1))

    def text(across: int, down: int, anchor: str, content: str, colour: str = "#24292f") -> str:
        return f'<text x="{across}" y="{down}" text-anchor="{anchor}" fill="{colour}">{content}</text>'

    parts = [
        text(20, 25, "start", "Decisions a second, without API traffic"),
        text(x(10**5), 25, "end", "● kube-scheduler", theirs),
        text(x(10**6), 25, "end", "● hoist", ours),
    ]
    for rate in (10**power for power in range(1, 7)):
        parts.append(f'<path d="M{x(rate)} {top - 15}V{bottom - 15}" stroke="#e1e4e8"/>')
        parts.append(text(x(rate), bottom + 2, "middle", f"{rate:,}", theirs))
    for y, result in zip(range(top, bottom, row), results, strict=True):
        slow, fast = x(result["kube_scheduler"]), x(result["hoist"])
        parts.append(text(left - 10, y + 4, "end", result["workload"]))
        parts.append(f'<path d="M{slow} {y}H{fast}" stroke="#afb8c1" stroke-width="2"/>')
        parts.append(
            f'<circle cx="{slow}" cy="{y}" r="5" fill="{theirs}"/><circle cx="{fast}" cy="{y}" r="5" fill="{ours}"/>'
        )
        parts.append(text(fast + 12, y + 4, "start", f"{result['ratio']:,.0f} times", ours))
    size = f'width="740" height="{bottom + 20}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def engine(bench: Bench) -> None:
    results = []
    for name, target in ENGINE_TARGETS.items():
        if name == "openb" and "OPENB_TRACE" not in os.environ:
            continue
        results.append(result := race(bench, "engine", name))
        bench.report(f"{name}: kube-scheduler, decisions a second", result["kube_scheduler"])
        bench.report(f"{name}: hoist, decisions a second", result["hoist"])
        bench.report(f"{name}: hoist / kube-scheduler", result["ratio"], least=target)
    (bench.build / "performance.svg").write_text(chart(results), encoding="utf-8")


def live(bench: Bench) -> None:
    for name, target in LIVE_TARGETS.items():
        result = race(bench, "live", name)
        ours, theirs = result["hoist"], result["kube_scheduler"]
        bench.report(f"live {name}: pods that hoist left unbound", ours["of"] - ours["bound"], most=0)
        for key, limits in (("per_second", (None, target)), ("cpu_seconds", (1 / 5,)), ("peak_mib", (1 / 3,))):
            bench.report(f"live {name}: kube-scheduler, {key}", theirs[key])
            bench.report(f"live {name}: hoist, {key}", ours[key])
            bench.report(f"live {name}: hoist / kube-scheduler, {key}", ours[key] / theirs[key], *limits)


if __name__ == "__main__":
    main(__doc__, engine, live)
