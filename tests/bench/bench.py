"""What benchmarks share: making inputs, timing processes, and holding figures against their targets."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

WORKLOADS = Path(__file__).parents[1] / "reference/workloads.py"
INPUTS = Path(__file__).with_name("inputs.py")
MOST_MIB = 500
ROUNDS = 5
SUMMARISE = """import json, sys
result = json.load(open(sys.argv[1]))
print(json.dumps([result["stats"], len(result["placements"]) + len(result["unschedulable"])]))"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    load_seconds: float = 0
    microseconds_a_pod: float = 0


class Bench:
    """Inputs are made and outputs are read in other processes: a child's peak memory starts from its parent's."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder, self.missed = build, folder, False

    def make(self, name: str, *command: object) -> Path:
        """A file with the output of a Python script."""
        path = self.folder / name
        if not path.exists():
            with path.open("w") as file:
                subprocess.run([sys.executable, "-B", *map(str, command)], stdout=file, check=True)
        return path

    def workload(self, name: str, scale: int = 1) -> Path:
        return self.make(f"{name}-{scale}.json", WORKLOADS, name, scale)

    def run(self, *command: object, statuses: tuple[int, ...] = (0, 1)) -> Run:
        with (self.folder / "output").open("w") as output:
            start = time.perf_counter()
            with subprocess.Popen(list(map(str, command)), stdout=output) as child:
                _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in statuses:
            sys.exit(f"{command[0]} failed")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def schedule(self, path: Path, *flags: object) -> Run:
        run = self.run(self.build / "bin/hoist", "schedule", "-f", path, "-o", "json", *flags)
        stats, pods = json.loads(subprocess.check_output([sys.executable, "-c", SUMMARISE, self.folder / "output"]))
        return replace(
            run, load_seconds=stats["load_seconds"], microseconds_a_pod=stats["schedule_seconds"] / pods * 1e6
        )

    def fastest(self, *variants: tuple[object, ...], rounds: int = ROUNDS) -> list[Run]:
        """The quickest scheduling for each set of arguments. They take turns, so that noise falls on all alike."""
        runs = [[self.schedule(*variant) for variant in variants] for _ in range(rounds)]
        return [min(each, key=lambda run: run.microseconds_a_pod) for each in zip(*runs, strict=True)]

    def report(self, what: str, value: float, most: float | None = None, least: float | None = None) -> None:
        missed = (most is not None and value > most) or (least is not None and value < least)
        self.missed |= missed
        target = "" if most is None else f"  at most {most:g}"
        target += "" if least is None else f"  at least {least:g}"
        print(f"{what:66} {value:10.2f}{target}{'  MISSED' if missed else ''}", flush=True)


def main(usage: str | None, *cases: Callable[[Bench], None]) -> None:
    """Runs the cases that follow the build folder on the command line, or all. Exits 1 if a target is missed."""
    by_name = {case.__name__: case for case in cases}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= by_name.keys():
        sys.exit(usage)
    with tempfile.TemporaryDirectory(prefix="hoist-bench-") as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        for name in sys.argv[2:] or by_name:
            by_name[name](bench)
    sys.exit(bench.missed)
