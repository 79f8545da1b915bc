#!/usr/bin/env python3
"""Follow a whole `hoist schedule` run step by step with the real kube-scheduler.

    follow.py HOIST [SEED]

The pending pods are interleaved replicas of a few templates, so caches and incremental state
are on trial. Each placement must be among kube-scheduler's best-scoring nodes at that moment,
and each pod left pending must fit nowhere at the end.
"""

import sys

from ask_kube_scheduler import Oracle, dump_list, is_pending, pod_key
from conformance import run_hoist
from control_plane import ControlPlane, Object
from make_cases import Generator

TEMPLATES, REPLICAS = 25, 12


def replicated_case(seed: str) -> tuple[list[Object], dict[str, Object]]:
    generator = Generator(f"follow-{seed}")
    objects, _ = generator.build({"shapes", "nodes", "affinity", "spread"})
    pending = [
        {**pod, "metadata": {**pod["metadata"], "name": f"{pod['metadata']['name']}-{replica}"}}
        for pod in list(filter(is_pending, objects))[:TEMPLATES]
        for replica in range(REPLICAS)
    ]
    generator.shuffle(pending)
    return [obj for obj in objects if not is_pending(obj)], {pod_key(pod["metadata"]): pod for pod in pending}


def best_nodes(answer: Object) -> list[str]:
    totals = {node: sum(answer["scores"].get(node, {}).values()) for node in answer["feasible"]}
    return [node for node, total in totals.items() if total == max(totals.values())]


def follow(hoist: str, seed: str) -> tuple[int, int]:
    cluster, pending = replicated_case(seed)
    total, faults = len(pending), []
    with ControlPlane() as plane:
        (plane.dir / "input.json").write_text(dump_list(cluster + list(pending.values())))
        result = run_hoist(hoist, "schedule", "-f", plane.dir / "input.json")
        oracle = Oracle(plane, cluster, {})
        for placement in result["placements"]:
            pod = pending.pop(placement["pod"])
            if placement["node"] not in (best := best_nodes(oracle.ask(pod))):
                faults.append(f"{placement['pod']}: on {placement['node']}, but the best nodes were {best}")
            oracle.place(pod, placement["node"])
        for key, pod in pending.items():
            if feasible := oracle.ask(pod)["feasible"]:
                faults.append(f"{key}: left pending, but fits {feasible}")
    print(*faults[:10], f"{total - len(pending)} placed, {len(pending)} pending", sep="\n")
    return total - len(faults), len(faults)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    passed, failed = follow(sys.argv[1], sys.argv[2] if sys.argv[2:] else "0")
    print(f"follow: {passed} passed, {failed} failed")
    sys.exit(failed > 0)
