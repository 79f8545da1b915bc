#!/usr/bin/env python3
"""Compare this tree with release 1, which is built from git's history. Exits 1 if a target is missed.

    first_release.py BUILD_DIR [build] [dump]      default: both

build  what `./dev build` builds, from nothing and without ccache
dump   reading 150,000 running pods of 8 KB
"""

import subprocess
from pathlib import Path

from bench import INPUTS, Bench, main

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "27e0f9b"


def seconds_to_build(bench: Bench, source: Path, folder: Path) -> float:
    configure = bench.run("cmake", "-S", source, "-B", folder, "-G", "Ninja", "-DCMAKE_CXX_COMPILER_LAUNCHER=")
    build = bench.run("ninja", "-C", folder, "framework/all", "plugins/all", "examples/all", statuses=(0,))
    return configure.seconds + build.seconds


def build_release(bench: Bench) -> float:
    source = bench.folder / "release"
    source.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-xC", source], input=archive, check=True)
    return seconds_to_build(bench, source, source / "build")


def build(bench: Bench) -> None:
    before, now = build_release(bench), seconds_to_build(bench, ROOT, bench.folder / "now")
    bench.report("building: seconds", now)
    bench.report("building: time / release 1's", now / before, 4 / 3)


def dump(bench: Bench) -> None:
    release = bench.folder / "release/build/bin/hoist"
    if not release.exists():
        build_release(bench)
    path = bench.make("dump.json", INPUTS, "dump", 150_000)
    programs = release, bench.build / "bin/hoist"
    rounds = [[bench.run(hoist, "schedule", "-f", path) for hoist in programs] for _ in range(3)]
    before, now = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    bench.report("150,000 pods of 8 KB: whole process, seconds", now.seconds)
    bench.report("150,000 pods of 8 KB: speed / release 1's", before.seconds / now.seconds, least=4)
    bench.report("150,000 pods of 8 KB: peak MiB", now.peak_mib, 300)


if __name__ == "__main__":
    main(__doc__, build, dump)
