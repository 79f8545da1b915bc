"""Today's headers keep the promise of each released version, and the comparison notices when they would not."""

import shutil
import subprocess

from compatibility import breaks
from harness import ROOT, HoistTest

CURRENT = ROOT / "sdk/include"
RELEASED = sorted((ROOT / "tests/abi").glob("v*/include"))


class Headers(HoistTest):
    def test_they_keep_every_promise(self):
        self.assertTrue(RELEASED)
        for released in RELEASED:
            self.assertEqual(breaks(released, CURRENT), [], released)

    def test_each_compiles_alone(self):
        headers = [CURRENT / "hoist/abi.h", *(CURRENT / "hoist/abi").iterdir()]
        for compiler, language, standard in [("cc", "c", "c11"), ("c++", "c++", "c++20")]:
            flags = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{CURRENT}"]
            done = subprocess.run(
                [compiler, *flags, "-x", language, *headers], capture_output=True, text=True, check=False
            )
            self.assertEqual(done.returncode, 0, done.stderr)

    def breaks_after(self, *edits):
        """What the comparison says of version 1.0 with each (header, old, new) edited."""
        edited = self.dir / "include"
        shutil.copytree(RELEASED[0], edited, dirs_exist_ok=True)
        for header, old, new in edits:
            file = edited / "hoist/abi" / header
            self.assertEqual(file.read_text().count(old), 1)
            file.write_text(file.read_text().replace(old, new))
        return "\n".join(breaks(RELEASED[0], edited))

    NEXT_MINOR = ("base.h", "HOIST_ABI_MINOR 0U", "HOIST_ABI_MINOR 1U")
    APPENDED = ("filter.h", "} hoist_filter;", "uint32_t more; } hoist_filter;")
    REORDERED = ("filter.h", "depends;\n  uint32_t sleeps_through;", "sleeps_through;\n  uint32_t depends;")

    def test_abidiff_fails_on_a_reordered_field(self):
        self.assertRegex(self.breaks_after(self.REORDERED), r"(?s)^abidiff: .*hoist_filter.*depends' offset changed")

    def test_an_appended_member_hides_no_other_change(self):
        self.assertIn("offset changed", self.breaks_after(self.REORDERED, self.APPENDED, self.NEXT_MINOR))

    def test_other_breaks_are_found(self):
        for expected, edit in [
            ("hoist_filter", ("filter.h", "uint32_t depends;", "uint32_t more; uint32_t depends;")),
            ("hoist_pod", ("cluster.h", "int32_t priority;", "uint32_t priority;")),
            (
                "hoist_order",
                ("order.h", "(void* self, hoist_pod_id* pod)", "(void* self, int more, hoist_pod_id* pod)"),
            ),
            ("hoist_step", ("commit.h", "} hoist_step;", "uint32_t more; } hoist_step;")),
            ("HOIST_HOLD is no longer 3U", ("pre_filter.h", "HOIST_HOLD 3U", "HOIST_HOLD 4U")),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.breaks_after(edit, self.NEXT_MINOR))

    def test_a_struct_with_a_size_may_grow_in_a_new_minor_version(self):
        self.assertEqual(self.breaks_after(self.APPENDED, self.NEXT_MINOR), "")
        self.assertIn("HOIST_ABI_MINOR must go up", self.breaks_after(self.APPENDED))
