#!/usr/bin/env python3
"""Check that the tree keeps its layers.

layers.py [ROOT]
"""

import graphlib
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# The layers of each folder, lowest first. A file may include its own layer and those before it. A layer is a subfolder
# ("queue/") or some modules at the top of the folder ("options outcome").
LAYERS = {
    "framework": "model/, document/, loader/, engine/, manifest/, offline/, report/, inspect/, kube/, cli/",
    "framework/engine": (
        "options outcome listener carryover live, ranking/, runtime/, cycle/, queue/, commit/, batch/, "
        "workers/, scheduler"
    ),
    "framework/manifest": "input, store/, validate/, admission/, decode/, controllers/, control_plane/, "
    "reader live_decoder",
    "framework/kube": "io/, api/, live/, serve snapshot",
}
LIMITED_FOLDERS = ("framework/engine", "framework/manifest")
MAX_FILES = 26
SUFFIXES = {".c", ".cpp", ".h", ".hpp"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

Includes = dict[PurePosixPath, list[PurePosixPath]]


def read_includes(root: Path) -> Includes:
    """The files of the tree that each source includes. All paths are relative to `root`."""
    paths = [path for top in ("framework", "plugins", "sdk") for path in sorted((root / top).rglob("*"))]
    sources = {PurePosixPath(path.relative_to(root)): path for path in paths if path.suffix in SUFFIXES}

    def resolve(source: PurePosixPath, name: str) -> PurePosixPath | None:
        folders = (source.parent, "sdk/include", "framework", ".")
        candidates = (PurePosixPath(os.path.normpath(f"{folder}/{name}")) for folder in folders)
        return next((candidate for candidate in candidates if candidate in sources), None)

    return {
        source: [found for name in INCLUDE.findall(path.read_text()) if (found := resolve(source, name))]
        for source, path in sources.items()
    }


def layer_of(file: PurePosixPath, folder: str) -> int | None:
    first, *rest = file.relative_to(folder).parts
    name = f"{first}/" if rest else file.stem
    return next((rank for rank, layer in enumerate(LAYERS[folder].split(",")) if name in layer.split()), None)


def check_order(includes: Includes) -> Iterator[str]:
    for folder in LAYERS:
        ranks = {file: layer_of(file, folder) for file in includes if file.is_relative_to(folder)}
        for file, rank in ranks.items():
            if rank is None:
                yield f"{file}: is in no layer of {folder}; add it to LAYERS in .ci/layers.py"
                continue
            for included in includes[file]:
                if (ranks.get(included) or 0) > rank:
                    yield f"{file}: includes {included}, which is in a higher layer of {folder}"


def check_cycles(includes: Includes) -> Iterator[str]:
    """A header and the source of the same name are one module."""
    uses: dict[str, set[str]] = {}
    for file, included in includes.items():
        module = str(file.with_suffix(""))
        uses.setdefault(module, set()).update({str(other.with_suffix("")) for other in included} - {module})
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            yield "include cycle: " + " -> ".join(cycle)
            uses[cycle[0]].remove(cycle[1])


def check_sizes(includes: Includes) -> Iterator[str]:
    for folder, count in Counter(file.parent for file in includes).items():
        if count > MAX_FILES and any(folder.is_relative_to(limited) for limited in LIMITED_FOLDERS):
            yield f"{folder}: has {count} source files, and the limit is {MAX_FILES}"


def check_plugins(includes: Includes) -> Iterator[str]:
    for file, included in includes.items():
        for other in included:
            if file.parts[0] != "framework" and other.parts[0] not in ("sdk", file.parts[0]):
                yield f"{file}: includes {other}, but {file.parts[0]}/ may use only sdk/"


def main(root: Path) -> int:
    includes = read_includes(root)
    findings = [text for check in (check_order, check_cycles, check_sizes, check_plugins) for text in check(includes)]
    for finding in findings:
        print(finding)
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent))
