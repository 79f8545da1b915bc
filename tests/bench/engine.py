#!/usr/bin/env python3
"""Measure what decisions cost. Exits 1 if a target is missed.

    engine.py BUILD_DIR [cache] [workers] [beginner] [scale]      default: all

cache     each workload with the result cache and with --no-cache; openb only if OPENB_TRACE is set
workers   two workers against one, on `unique` with the cache and without
beginner  what a filter written node by node adds, without and with a claim of what it depends on
scale     `mixed` at ten times the size: as it is, with 10,000 services, and with no pod that fits
"""

import json
import os
from pathlib import Path

from bench import INPUTS, MOST_MIB, Bench, main

NODES = 5000


def cache(bench: Bench) -> None:
    names = ["basic", "anti-affinity", "spread", "mixed", "unique", "preemption"]
    for name in names + ["openb"] * ("OPENB_TRACE" in os.environ):
        path = bench.workload(name)
        cached, uncached = bench.fastest((path,), (path, "--no-cache"))
        bench.report(f"{name}: microseconds a pod", cached.microseconds_a_pod)
        bench.report(f"{name}: microseconds a pod, uncached", uncached.microseconds_a_pod)


def workers(bench: Bench) -> None:
    path = bench.workload("unique")
    for name, flags in ("unique", ()), ("unique, uncached", ("--no-cache",)):
        one, two = bench.fastest((path, *flags), (path, *flags, "--workers", 2), rounds=9)
        bench.report(f"{name}: speed of two workers / one", one.microseconds_a_pod / two.microseconds_a_pod, least=1.4)


def beginner(bench: Bench) -> None:
    path = bench.make("generations.json", INPUTS, "generations")
    variants: list[tuple[object, ...]] = [(path,)]
    for name in ("Undeclared", "Declared"):
        plugin = {"name": name, "library": str(bench.build / "tests/bench/libbeginner.so")}
        profile = bench.folder / f"{name}.json"
        profile.write_text(json.dumps({"name": "beginner", "extends": "default", "plugins": [plugin]}))
        variants.append((path, "--profile", profile))
    without, undeclared, declared = (run.microseconds_a_pod for run in bench.fastest(*variants, rounds=9))
    bench.report("a beginner's filter: nanoseconds a node", (undeclared - without) * 1000 / NODES, most=1)
    bench.report("the same, with `depends`: nanoseconds a node", (declared - without) * 1000 / NODES, most=0.1)


def scale(bench: Bench) -> None:
    def cluster(name: str, size: int) -> Path:
        return bench.workload(name, size) if name == "mixed" else bench.make(f"{name}{size}.json", INPUTS, name, size)

    for name in ("mixed", "services", "stuck"):
        small, large = bench.fastest((cluster(name, 1),), (cluster(name, 10),), rounds=3)
        bench.report(f"{name} x10: microseconds a pod", large.microseconds_a_pod)
        bench.report(f"{name} x10: cost of a decision / x1", large.microseconds_a_pod / small.microseconds_a_pod, 5)
        bench.report(f"{name} x10: peak MiB", large.peak_mib, MOST_MIB)


if __name__ == "__main__":
    main(__doc__, cache, workers, beginner, scale)
