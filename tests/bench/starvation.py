#!/usr/bin/env python3
"""Time a new pod's binding behind thousands of pods that fit nowhere. Exits 1 if a target is missed.

    starvation.py BUILD_DIR

The cluster is a real API server with 3,000 full nodes and 6,000 pending pods, and one pod is deleted every second.
The pending pods differ and outrank the running ones, so each attempt looks for victims on every node.
"""

import itertools
import sys
import threading
import time

from bench import Bench, main
from control_plane import ControlPlane, object_path
from harness import node, pod, priority_class

NODES, PENDING, TARGET_SECONDS, PATIENCE_SECONDS = 3000, 6000, 2, 60
OURS = {"schedulerName": "hoist", "priorityClassName": "high"}


def cluster() -> list[dict]:
    """Evicting a node's one pod of low priority would not free enough for any pending pod."""
    objects = [priority_class("high", 100)]
    for i in range(NODES):
        objects += [node(f"n{i}"), pod(f"fixed-{i}", "3", on=f"n{i}", **OURS), pod(f"low-{i}", "1", on=f"n{i}")]
    objects += [pod(f"hopeless-{i}", "2", f"{100 + i}Mi", **OURS) for i in range(PENDING)]
    return [{key: value for key, value in made.items() if value} for made in objects]


def seconds_to_bind(plane: ControlPlane, name: str, since: float) -> float:
    """Creates a pod that asks for nothing. Gives up after PATIENCE_SECONDS."""
    made = pod(name, **OURS)
    del made["status"]
    plane.create(made)
    while (
        "nodeName" not in plane.call("GET", object_path(made))["spec"] and time.monotonic() < since + PATIENCE_SECONDS
    ):
        time.sleep(0.02)
    return time.monotonic() - since


def starvation(bench: Bench) -> None:
    with ControlPlane() as plane:
        plane.create_all(cluster())
        plane.reconnect()
        end = threading.Event()

        def delete_one_a_second() -> None:
            for i in itertools.takewhile(lambda _: not end.wait(1), range(NODES)):
                plane.remove(pod(f"low-{i}"))

        deleter = threading.Thread(target=delete_one_a_second, daemon=True)
        deleter.start()
        hoist = plane.spawn("hoist", [str(bench.build / "bin/hoist"), "serve"])
        while "listed" not in (log := (plane.dir / "hoist.log").read_text()):
            if hoist.poll() is not None:
                sys.exit(log)
            time.sleep(0.01)
        first = seconds_to_bind(plane, "first", time.monotonic())
        bench.report("starvation: seconds from the list to a new pod's binding", first, most=TARGET_SECONDS)

        later = []
        for i in range(12):
            time.sleep(5)
            later.append(seconds_to_bind(plane, f"later-{i}", time.monotonic()))
        bench.report("starvation: the longest of 12 later pods' waits, in seconds", max(later), most=TARGET_SECONDS)
        end.set()
        deleter.join()


if __name__ == "__main__":
    main(__doc__, starvation)
