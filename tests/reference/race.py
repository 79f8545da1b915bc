#!/usr/bin/env python3
"""Race hoist against the real kube-scheduler on one workload, in one run. Prints JSON.

engine  Decisions a second, without API traffic. kube-scheduler's figure is the mean of its own
        scheduling_algorithm_duration_seconds over at most 10 s, with its bindings held back so that
        the API server takes no CPU from it (not for the workloads in REFUSING, whose failed attempts
        wait on API calls). hoist's is pods / stats.schedule_seconds, the median of five runs.
live    Bindings a second through the API server, with each scheduler's CPU time and peak memory.
"""

import argparse
import http.client
import json
import os
import re
import ssl
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from ask_kube_scheduler import dump_list, is_pending
from conformance import run_hoist
from control_plane import ControlPlane, Object, free_port
from workloads import WORKLOADS, build

SAMPLE_SECONDS = 10
REFUSING = ("preemption", "openb", "outage", "backlog")
UNBOUND = "/api/v1/pods?fieldSelector=spec.nodeName%3D"


def algorithm_time(port: int) -> tuple[float, float]:
    """Seconds that kube-scheduler has spent deciding, and how many attempts that was."""
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=ssl._create_unverified_context(), timeout=30)
    try:
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
    except OSError:
        return 0, 0
    found = dict(re.findall(r"^scheduler_scheduling_algorithm_duration_seconds_(sum|count) (\S+)", text, re.MULTILINE))
    return float(found.get("sum", 0)), float(found.get("count", 0))


def kube_engine_rate(objects: list[Object], percentage: int, hold_bindings: bool) -> float:
    pending = sum(map(is_pending, objects))
    with ControlPlane() as plane:
        plane.create_all(objects)
        port, config = free_port(), {"percentageOfNodesToScore": percentage}
        if hold_bindings:
            config["clientConnection"] = {"kubeconfig": str(plane.kubeconfig), "qps": 1, "burst": 50}
        plane.start_kube_scheduler(config, f"--secure-port={port}", "--authorization-always-allow-paths=/metrics")
        for _ in range(240):
            time.sleep(0.5)
            seconds, attempts = algorithm_time(port)
            if seconds >= SAMPLE_SECONDS or attempts >= pending:
                break
        return round(attempts / seconds, 1)


def hoist_engine(hoist: str, objects: list[Object]) -> Object:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        print(dump_list(objects), file=file, flush=True)
        runs = [run_hoist(hoist, "schedule", "-f", file.name) for _ in range(5)]
    seconds = statistics.median(run["stats"]["schedule_seconds"] for run in runs)
    return {"hoist": round(sum(map(is_pending, objects)) / seconds), "hoist_placed": len(runs[0]["placements"])}


def usage(process: subprocess.Popen) -> Object:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return {
        "cpu_seconds": (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
        "peak_mib": int(peak[1]) // 1024,
    }


def live(objects: list[Object], hoist: str | None) -> Object:
    """Runs until every pod is bound, or nothing has been bound for 20 s."""
    with ControlPlane() as plane:
        plane.create_all(objects)
        version = plane.call("GET", UNBOUND + "&limit=1")["metadata"]["resourceVersion"]
        watch = plane.connect()
        watch.timeout = 20
        watch.request(
            "GET",
            f"{UNBOUND}&watch=true&resourceVersion={version}",
            headers={**plane.headers(), "Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"},
        )
        events, started = watch.getresponse(), time.monotonic()
        process = (
            plane.spawn("hoist", [hoist, "serve", "--scheduler-name=default-scheduler", "--qps=10000"])
            if hoist
            else plane.start_kube_scheduler({}, "--secure-port=0")
        )
        bound_at, pending = [], sum(map(is_pending, objects))
        try:
            while len(bound_at) < pending and (line := events.readline()):
                if line.startswith(b'{"type":"DELETED"'):  # it has left the unbound set
                    bound_at.append(time.monotonic())
        except TimeoutError:
            pass
        if len(bound_at) < 2:
            raise SystemExit(f"{process.args[0]} bound {len(bound_at)} of {pending} pods")
        return {
            "bound": len(bound_at),
            "of": pending,
            "per_second": round(len(bound_at) / (bound_at[-1] - bound_at[0])),
            "first_binding_seconds": round(bound_at[0] - started, 2),
            **usage(process),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["engine", "live"])
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--hoist", help="the binary; without it only kube-scheduler runs")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--all-nodes",
        action="store_true",
        help="engine: make kube-scheduler score every node, as hoist does; its default is a sample",
    )
    options = parser.parse_args()
    cluster = build(options.workload, options.scale, options.seed)
    result: Object = {"mode": options.mode, "workload": options.workload}
    if options.mode == "engine":
        if options.hoist:
            result |= hoist_engine(options.hoist, cluster)
        result["kube_scheduler"] = kube_engine_rate(
            cluster, 100 if options.all_nodes else 0, options.workload not in REFUSING
        )
        if options.hoist:
            result["ratio"] = round(result["hoist"] / result["kube_scheduler"], 1)
    else:
        if options.hoist:
            result["hoist"] = live(cluster, options.hoist)
        result["kube_scheduler"] = live(cluster, None)
    print(json.dumps(result))
