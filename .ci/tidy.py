#!/usr/bin/env python3
"""Run clang-tidy on sources, a folder at a time.

    tidy.py BUILD_DIR FILE...

Most of clang-tidy's time goes into the headers that a source includes, so sources of one folder with the same flags
are checked as one. Headers are checked through the sources that include them.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KEPT_FLAG = re.compile(r"-(I|D|isystem|std=|m)")
SHALLOW_ANALYSIS = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
# Tests are mostly macro expansions, in which these are slow or say nothing.
NOT_FOR_TESTS = "-clang-analyzer-*,-performance-*,-readability-function-size,-bugprone-exception-escape"


@dataclass(frozen=True)
class Batch:
    sources: list[Path]
    flags: tuple[str, ...]


def flags_by_source(build: Path) -> dict[Path, tuple[str, ...]]:
    """The flags that decide how each source parses, also for those that CMake compiles in unity files."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = tuple(word for word in words if KEPT_FLAG.match(word) and not word.endswith("_EXPORTS"))
        file = Path(entry["file"])
        sources = re.findall(r'#include "(.+)"', file.read_text()) if file.parent.name == "Unity" else [file]
        found |= {Path(source).resolve(): flags for source in sources}
    return found


def batches(build: Path, files: list[Path]) -> list[Batch]:
    """Largest first, so that no core is left waiting for one at the end."""
    flags = flags_by_source(build)
    groups = defaultdict(list)
    for file in files:
        if file in flags:
            groups[file.parent, file.suffix, flags[file]].append(file)
    found = [Batch(sources, key[2]) for key, sources in groups.items()]
    return sorted(found, key=lambda batch: -sum(source.stat().st_size for source in batch.sources))


def findings(batch: Batch) -> str:
    first = batch.sources[0]
    # The static analyzer looks into included sources only if the including file has this in its name.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource", suffix=first.suffix) as unit:
        unit.writelines(f'#include "{source}"  // NOLINT\n' for source in batch.sources)
        unit.flush()
        command = ["clang-tidy-16", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"--header-filter=^{ROOT}/"]
        if first.is_relative_to(ROOT / "tests"):
            command.append(f"--checks={NOT_FOR_TESTS}")
        command += [unit.name, "--", "-w", *batch.flags, *SHALLOW_ANALYSIS]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "clang-diagnostic-error" in done.stdout and len(batch.sources) > 1:
        # Two of them may use one file-local name.
        half = len(batch.sources) // 2
        return "".join(findings(Batch(part, batch.flags)) for part in (batch.sources[:half], batch.sources[half:]))
    return "" if done.returncode == 0 else done.stdout or f"{first.parent}: {done.stderr}"


def main(build: str, *files: str) -> int:
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for text in pool.map(findings, batches(Path(build), [Path(file).resolve() for file in files])):
            print(text, end="", flush=True)
            failed = failed or bool(text)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[2:] else __doc__)
