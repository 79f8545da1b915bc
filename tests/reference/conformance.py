#!/usr/bin/env python3
"""Compare `hoist explain` with the real kube-scheduler's recorded answers. Needs no Kubernetes.

    conformance.py HOIST [CASE_DIR...]      default: every folder under tests/conformance/cases

Exits 0 only if every pod agrees on feasible nodes, scores, failure message, victims and devices.
"""

import json
import subprocess
import sys
from pathlib import Path

from control_plane import Object

SHOWN_PER_CASE = 3


def run_hoist(hoist: str, *arguments: object) -> Object:
    """Its JSON output. Status 1 only says that some pod stays pending."""
    done = subprocess.run([hoist, *map(str, arguments), "-o", "json"], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"hoist exited with {done.returncode}: {done.stderr.strip()[-300:]}")
    return json.loads(done.stdout)


def devices(answer: Object) -> list[str]:
    return sorted("{claim} {request}: {driver}/{pool}/{device}".format(**row) for row in answer.get("devices", []))


def difference(want: Object, got: Object | None) -> str | None:
    if got is None:
        return "missing from the output"
    if sorted(got["feasible"]) != want["feasible"]:
        extra, missing = set(got["feasible"]) - set(want["feasible"]), set(want["feasible"]) - set(got["feasible"])
        return f"wrongly feasible {sorted(extra)}, wrongly rejected {sorted(missing)}"
    for node, wanted in want["scores"].items():
        scores = got.get("scores", {}).get(node, {})
        for plugin in sorted({*wanted, *scores}):
            if scores.get(plugin, 0) != wanted.get(plugin, 0):
                return f"{plugin} on {node}: {scores.get(plugin, 0)}, expected {wanted.get(plugin, 0)}"
    if "message" in want and not got.get("message", "").startswith(want["message"]):
        return f"message {got.get('message')!r}, expected {want['message']!r}"
    preemption = got.get("preemption")
    found = preemption and {"node": preemption["node"], "victims": sorted(preemption["victims"])}
    if found != want.get("preemption"):
        return f"preemption {found}, expected {want.get('preemption')}"
    if want.get("repeatable") and got.get("node", want["node"]) == want["node"] and devices(got) != devices(want):
        return f"devices on {want['node']}: {devices(got)}, expected {devices(want)}"
    return None


def check_case(hoist: str, case: Path) -> tuple[int, int]:
    expected = json.loads((case / "expected.json").read_text())["pods"]
    profile = ["--profile", case / "kube-scheduler.json"] if (case / "kube-scheduler.json").exists() else []
    try:
        output = run_hoist(hoist, "explain", "-f", case / "cluster.json", *profile)
    except (OSError, RuntimeError, ValueError) as error:
        print(f"{case.name}: {error}")
        return 0, len(expected)
    answers = {row["pod"]: row for row in output["pods"]}
    faults = [(want["pod"], fault) for want in expected if (fault := difference(want, answers.get(want["pod"])))]
    for pod, fault in faults[:SHOWN_PER_CASE]:
        print(f"{case.name}: {pod}: {fault}")
    return len(expected) - len(faults), len(faults)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cases = [Path(name) for name in sys.argv[2:]] or sorted((Path(__file__).parent / "../conformance/cases").iterdir())
    passed, failed = map(sum, zip(*(check_case(sys.argv[1], case) for case in cases), strict=True))
    print(f"conformance: {passed} passed, {failed} failed")
    sys.exit(failed > 0)
