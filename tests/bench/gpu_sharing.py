#!/usr/bin/env python3
"""How fast a profile places the tasks of reference/gpu_packing.py's experiment. Set OPENB_TRACE as for that.

gpu_sharing.py HOIST PROFILE
"""

import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "reference"))
from ask_kube_scheduler import dump_list
from conformance import run_hoist
from gpu_packing import PAPER, arrivals, manifests, rows


def pods_per_second(hoist: str, profile: str, trace: str) -> float:
    nodes = rows("node_list_gpu_node")
    tasks = arrivals(rows(f"pod_list_{trace}"), 1000 * sum(int(row["gpu"]) for row in nodes), random.Random(0))
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(dump_list(manifests(nodes, tasks)), file=file, flush=True)
        result = run_hoist(hoist, "schedule", "-f", file.name, "--profile", profile)
    return len(result["placements"]) / result["stats"]["schedule_seconds"]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for name in PAPER:
        print(f"{name}: {pods_per_second(*sys.argv[1:], name):,.0f} pods placed a second")
