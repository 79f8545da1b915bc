#!/usr/bin/env python3
"""Measure what queues cost. Exits 1 if a target is missed.

    queues.py BUILD_DIR [refusal] [hoisting] [rising] [falling] [shuffled] [many]      default: all

refusal                    a request beyond its headroom, on 200 and on 20,000 nodes
hoisting                   checking headroom for each of 2,000 nodes, against once for each request
rising, falling, shuffled  a million pending requests against ten thousand, with priorities in that order
many                       `batch` with 1,000 queues against `default`, on the same input

Build the yardstick first: ninja -C BUILD_DIR per_node
"""

import json
import random
from pathlib import Path

from bench import Bench, main

INPUTS = Path(__file__).with_name("queue_inputs.py")


def tree(bench: Bench, name: str, queues: list[dict[str, object]]) -> tuple[str, Path]:
    path = bench.folder / f"{name}.yaml"
    path.write_text(json.dumps({"partitions": [{"name": "default", "queues": queues}]}))
    return "--queues", path


def one_queue(bench: Bench, most: str) -> tuple[str, Path]:
    return tree(bench, f"max-{most}", [{"name": "default", "resources": {"max": {"vcore": most}}}])


def requests(bench: Bench, nodes: int, pods: int, order: str = "level") -> Path:
    """Each asks for one cpu."""
    return bench.make(f"{order}-{nodes}-{pods}.json", INPUTS, order, nodes, pods)


def refusal(bench: Bench) -> None:
    small, large = bench.fastest(*((requests(bench, n, 50_000), *one_queue(bench, "500m")) for n in (200, 20_000)))
    plugins = json.loads((bench.folder / "output").read_text())["stats"]["plugins"]
    bench.report("refusal: nodes filtered", sum(each["nodes_filtered"] for each in plugins.values()), most=0)
    bench.report("refusal: microseconds at 200 nodes", small.microseconds_a_pod, most=2)
    bench.report("refusal: microseconds at 20,000 nodes", large.microseconds_a_pod, most=2)
    bench.report("refusal: cost at 20,000 nodes / 200", large.microseconds_a_pod / small.microseconds_a_pod, most=1.5)


def hoisting(bench: Bench) -> None:
    plugin = {"name": "PerNode", "library": str(bench.build / "tests/bench/libper_node.so"), "after": "SchedulingGates"}
    profile = bench.folder / "per-node.json"
    profile.write_text(json.dumps({"extends": "batch", "plugins": [{"name": "Headroom", "enabled": False}, plugin]}))
    for fate, most in (("refused", "500m"), ("admitted", "1M")):
        run = (requests(bench, 2_000, 2_000), *one_queue(bench, most))
        once, each = (made.microseconds_a_pod for made in bench.fastest(run, (*run, "--profile", profile), rounds=3))
        bench.report(f"{fate}: microseconds, checked once", once)
        bench.report(f"{fate}: microseconds, checked for each node", each)
        bench.report(f"{fate}: gain from hoisting", each / once)


def backlog(bench: Bench, order: str) -> None:
    """Headroom refuses them all: the cheapest attempt there is, so that keeping them in order weighs the most."""
    (few,) = bench.fastest((requests(bench, 200, 10_000, order), *one_queue(bench, "500m")))
    (million,) = bench.fastest((requests(bench, 200, 1_000_000, order), *one_queue(bench, "500m")), rounds=2)
    bench.report(f"{order}: microseconds a request, of 10,000", few.microseconds_a_pod)
    bench.report(f"{order}: microseconds a request, of a million", million.microseconds_a_pod)
    bench.report(f"{order}: cost of a million / 10,000", million.microseconds_a_pod / few.microseconds_a_pod, most=3)


def rising(bench: Bench) -> None:
    backlog(bench, "rising")


def falling(bench: Bench) -> None:
    backlog(bench, "falling")


def shuffled(bench: Bench) -> None:
    backlog(bench, "shuffled")


def many(bench: Bench) -> None:
    """1,000 leaves under 20 parents, all with limits, which are too wide to refuse anything."""
    rng = random.Random(0)

    def limited(name: str, guaranteed: int, **more: object) -> dict[str, object]:
        resources = {"guaranteed": {"vcore": guaranteed}, "max": {"vcore": 100_000, "memory": "1Pi"}}
        return {"name": name, "resources": resources, **more}

    parents = [
        limited(f"p{parent}", 1_000, queues=[limited(f"q{leaf}", rng.randint(1, 20)) for leaf in range(50)])
        for parent in range(20)
    ]
    for name in ("basic", "mixed"):
        path = bench.make(f"queued-{name}.json", INPUTS, name, 20, 50)
        plain, queued = bench.fastest((path,), (path, *tree(bench, "many", parents)))
        bench.report(f"{name}: microseconds a pod, default", plain.microseconds_a_pod)
        bench.report(f"{name}: microseconds a pod, batch", queued.microseconds_a_pod)
        bench.report(
            f"{name}: speed of batch / default", plain.microseconds_a_pod / queued.microseconds_a_pod, least=0.5
        )


if __name__ == "__main__":
    main(__doc__, refusal, hoisting, rising, falling, shuffled, many)
