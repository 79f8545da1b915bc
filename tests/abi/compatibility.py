"""Compares two versions of the ABI's headers, each given as the folder that holds hoist/abi.h."""

import re
import subprocess
import tempfile
from pathlib import Path

STRUCT = re.compile(r"struct (hoist_\w+) \{([^{}]*)\}")
MINOR = "HOIST_ABI_MINOR"


def preprocess(include, *flags):
    command = ["cc", "-std=c11", "-E", "-P", *flags, "-I", include, include / "hoist/abi.h"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def constants(include):
    return dict(re.findall(r"^#define (HOIST_\w+) (.+)$", preprocess(include, "-dM"), re.MULTILINE))


def members(source):
    """{struct: its declarations}."""
    return {name: [" ".join(each.split()) for each in body.split(";")[:-1]] for name, body in STRUCT.findall(source)}


def without_growth(source, old):
    """`source` with each struct that may grow cut back to as many members as it had.

    abidiff can be told to overlook members at the end, but then overlooks every other change to that struct too.
    """

    def cut(match):
        name, body = match.groups()
        if name not in old or old[name][0] != "uint32_t size":
            return match[0]
        return f"struct {name} {{{';'.join(body.split(';')[:-1][: len(old[name])])};}}"

    return STRUCT.sub(cut, source)


def describe(source, structs, library):
    """Builds a library that exports a function for each struct: abidiff sees no type that is behind a void*."""
    uses = "".join(f"void use_{name}(struct {name}* it) {{ (void)it; }}\n" for name in structs)
    library.parent.mkdir()
    library.with_name("abi.c").write_text(source + uses)
    subprocess.run(["cc", "-std=c11", "-g", "-shared", "-fPIC", "abi.c", "-o", library], cwd=library.parent, check=True)
    return library


def breaks(old_include, new_include):
    """Each way in which the new headers break the promise made by the old."""
    old, new = preprocess(old_include), preprocess(new_include)
    structs = members(old)
    found = [f"{name} is gone" for name in structs if name not in members(new)]
    if not found:
        with tempfile.TemporaryDirectory() as folder:
            before = describe(old, structs, Path(folder, "old/libabi.so"))
            after = describe(without_growth(new, structs), structs, Path(folder, "new/libabi.so"))
            diff = subprocess.run(
                ["abidiff", "--leaf-changes-only", "--harmless", before, after],
                capture_output=True,
                text=True,
                check=False,
            )
        if diff.returncode != 0:
            found.append(f"abidiff: {diff.stdout}{diff.stderr}")

    old_values, new_values = constants(old_include), constants(new_include)
    old_minor, new_minor = (int(values.pop(MINOR).rstrip("U")) for values in (old_values, new_values))
    found += [f"{name} is no longer {value}" for name, value in old_values.items() if new_values.get(name) != value]
    if not found and new_minor <= old_minor and (members(new) != structs or new_values != old_values):
        found.append(f"something was added, so {MINOR} must go up")
    return found
