#!/usr/bin/env python3
"""Measure what reading large inputs costs. Exits 1 if a target is missed.

    load.py BUILD_DIR [parse] [growth] [dump] [million]      default: all

parse     the whole process on `mixed`, from JSON and from YAML, against a bare nlohmann/json parse of the JSON
growth    `mixed` at ten times the size: loading time for each byte against the plain size, and peak memory
dump      peak memory for 150,000 running pods of 8 KB
million   time and peak memory for a million nodes and a million pending pods

Build the yardstick first: ninja -C BUILD_DIR bare_parse
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).parents[1] / "reference/workloads.py"
INPUTS = Path(__file__).with_name("load_inputs.py")
MOST_MIB = 500
ROUNDS = 5


@dataclass
class Run:
    seconds: float
    peak_mib: float
    load_seconds: float = 0


class Bench:
    """Inputs are made and outputs are read in other processes: a child's peak memory starts from its parent's."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder, self.missed = build, folder, False

    def make(self, name: str, *command: object) -> Path:
        path = self.folder / name
        if not path.exists():
            with path.open("w") as file:
                subprocess.run([sys.executable, "-B", *map(str, command)], stdout=file, check=True)
        return path

    def run(self, *command: object) -> Run:
        with (self.folder / "output").open("w") as output:
            start = time.perf_counter()
            with subprocess.Popen(list(map(str, command)), stdout=output) as child:
                _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"{command[0]} failed")
        return Run(seconds, usage.ru_maxrss / 1024)

    def schedule(self, path: Path) -> Run:
        run = self.run(self.build / "bin/hoist", "schedule", "-f", path, "-o", "json")
        read = "import json, sys; print(json.load(open(sys.argv[1]))['stats']['load_seconds'])"
        run.load_seconds = json.loads(subprocess.check_output([sys.executable, "-c", read, self.folder / "output"]))
        return run

    def report(self, what: str, value: float, most: float | None = None) -> None:
        missed = most is not None and value > most
        self.missed |= missed
        target = "" if most is None else f"  at most {most:g}{'  MISSED' if missed else ''}"
        print(f"{what:58} {value:8.2f}{target}", flush=True)

    def parse(self) -> None:
        as_json = self.make("mixed.json", WORKLOADS, "mixed")
        as_yaml = self.make("mixed.yaml", INPUTS, "yaml", as_json)
        bare_parse = self.build / "tests/bin/bare_parse"
        rounds = [
            (self.run(bare_parse, as_json), self.schedule(as_json), self.schedule(as_yaml)) for _ in range(ROUNDS)
        ]
        bare, from_json, from_yaml = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
        self.report("mixed: bare parse, seconds", bare.seconds)
        for form, run, most in (("JSON", from_json, 3), ("YAML", from_yaml, 6)):
            self.report(f"mixed from {form}: loading / bare parse", run.load_seconds / bare.seconds)
            self.report(f"mixed from {form}: whole process / bare parse", run.seconds / bare.seconds, most)

    def growth(self) -> None:
        small, large = self.make("mixed.json", WORKLOADS, "mixed"), self.make("mixed10.json", WORKLOADS, "mixed", 10)
        small_seconds = min(self.schedule(small).load_seconds for _ in range(ROUNDS))
        run = min((self.schedule(large) for _ in range(2)), key=lambda run: run.load_seconds)
        growth = run.load_seconds / small_seconds / (large.stat().st_size / small.stat().st_size)
        # Linear is 1; the rest allows for noise.
        self.report("mixed x10: loading time for each byte / mixed", growth, 1.25)
        self.report("mixed x10: peak MiB", run.peak_mib, MOST_MIB)

    def dump(self) -> None:
        run = self.schedule(self.make("dump.json", INPUTS, "dump", 150_000))
        self.report("150,000 pods of 8 KB: loading, seconds", run.load_seconds)
        self.report("150,000 pods of 8 KB: peak MiB", run.peak_mib, MOST_MIB)

    def million(self) -> None:
        run = self.schedule(self.make("million.json", INPUTS, "plain", 1_000_000))
        self.report("a million nodes and pods: loading, seconds", run.load_seconds)
        self.report("a million nodes and pods: whole process, seconds", run.seconds)
        self.report("a million nodes and pods: peak MiB", run.peak_mib)


CASES = {case.__name__: case for case in (Bench.parse, Bench.growth, Bench.dump, Bench.million)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= CASES.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="hoist-bench-") as folder:
        bench = Bench(Path(sys.argv[1]), Path(folder))
        for name in sys.argv[2:] or CASES:
            CASES[name](bench)
    sys.exit(bench.missed)
