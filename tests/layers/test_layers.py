"""Each check of .ci/layers.py fails on a small tree that breaks it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / ".ci/layers.py"
SOUND = {
    "sdk/include/hoist/value.hpp": [],
    "plugins/ports/ports.cpp": ["hoist/value.hpp"],
    "framework/model/cluster.hpp": ["hoist/value.hpp"],
    "framework/model/cluster.cpp": ["model/cluster.hpp"],
    "framework/model/journal.hpp": ["model/cluster.hpp"],
    "framework/engine/options.hpp": [],
    "framework/engine/cycle/attempt.hpp": ["engine/options.hpp", "model/cluster.hpp"],
    "framework/engine/scheduler.hpp": ["engine/cycle/attempt.hpp"],
    "framework/manifest/decode/decoder.hpp": [],
    "framework/kube/live/binder.hpp": [],
}


def check(changes):
    with tempfile.TemporaryDirectory() as root:
        for name, includes in (SOUND | changes).items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f'#include "{included}"\n' for included in includes))
        done = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout


def files(count):
    return {f"framework/engine/queue/f{index}.hpp": [] for index in range(count)}


class Layers(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        self.assertEqual(check(files(26)), (0, ""))

    def test_each_fault_is_found(self):
        for changes, finding in [
            ({"framework/model/a.cpp": ["engine/options.hpp"]}, "higher layer of framework\n"),
            ({"framework/engine/cycle/a.cpp": ["engine/scheduler.hpp"]}, "higher layer of framework/engine"),
            ({"framework/engine/outcome.hpp": ["cycle/attempt.hpp"]}, "higher layer of framework/engine"),
            ({"framework/manifest/store/a.cpp": ["../decode/decoder.hpp"]}, "higher layer of framework/manifest"),
            ({"framework/kube/io/a.cpp": ["kube/live/binder.hpp"]}, "higher layer of framework/kube"),
            ({"framework/engine/misc/a.cpp": []}, "is in no layer of framework/engine"),
            ({"framework/model/cluster.cpp": ["model/journal.hpp"]}, "include cycle: framework/model/"),
            (files(27), "framework/engine/queue: has 27 source files"),
            ({"plugins/ports/a.cpp": ["model/cluster.hpp"]}, "plugins/ may use only sdk/"),
            ({"sdk/include/hoist/a.hpp": ["framework/model/cluster.hpp"]}, "sdk/ may use only sdk/"),
        ]:
            with self.subTest(finding):
                status, output = check(changes)
                self.assertEqual((status, output.count("\n")), (1, 1), output)
                self.assertIn(finding, output)
