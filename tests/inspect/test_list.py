"""hoist plugin list, and the manual's tables against it."""

import json

from harness import BUILD, ROOT, HoistTest

FAULTY = BUILD / "tests/faulty"


class List(HoistTest):
    def plugins(self, *arguments):
        return {row["name"]: row for row in self.json("plugin", "list", *arguments, status=0)["plugins"]}

    def test_it_has_every_plugin_of_the_default_profile(self):
        profile = json.loads((ROOT / "configs/profiles/default.json").read_text())
        self.assertLessEqual({entry["name"] for entry in profile["plugins"]}, set(self.plugins()))

    def test_it_says_where_a_plugin_runs_and_what_it_reads(self):
        plugins = self.plugins()
        taints = plugins["TaintToleration"]
        self.assertEqual(taints["library"], str(BUILD / "lib/hoist/libtaints.so"))
        self.assertEqual(taints["extension_points"], ["filter", "score", "events"])
        self.assertEqual(taints["fields"]["Pod"], ["spec.tolerations"])
        self.assertEqual(plugins["InterPodAffinity"]["fields"]["Namespace"], ["metadata.labels"])
        self.assertIn("scoringStrategy", plugins["NodeResourcesFit"]["arguments"])

    def test_the_table_has_a_row_for_each(self):
        table = self.hoist("plugin", "list").stdout
        self.assertRegex(table, r"\nNodeAffinity +libnode_affinity.so .*filter, score.* addedAffinity +Pod")

    def test_a_named_library_is_described_in_full(self):
        lines = [
            " ".join(line.split()) for line in self.hoist("plugin", "list", FAULTY / "libsound.so").stdout.splitlines()
        ]
        for line in ["Subject", "version 1.2", "runs at filter, events", "argument sulk: Refuses to start."]:
            self.assertIn(line, lines)

    def test_a_broken_library_on_the_path_hides_no_other(self):
        broken = self.write("plugins/libbroken.so", "hello")
        done = self.hoist("plugin", "list", "--plugin-dir", broken.parent, status=0)
        self.assertIn("libbroken.so cannot be loaded", done.stderr)
        self.assertIn("NodeResourcesFit", done.stdout)
        self.assert_refused(["plugin", "list", broken], "libbroken.so cannot be loaded")

    def test_a_plugin_that_does_not_start_is_listed_with_the_cause(self):
        entry = {"name": "Subject", "library": str(FAULTY / "libsound.so"), "args": {"sulk": 1}}
        plugins = self.plugins("--profile", self.write("profile.json", {"plugins": [entry]}))
        self.assertEqual(list(plugins), ["Subject"])
        self.assertIn("not today", plugins["Subject"]["error"])

    def test_the_manual_has_every_bundled_plugin_and_argument(self):
        rows = (ROOT / "docs/profiles.md").read_text().splitlines()
        for name, plugin in self.plugins().items():
            with self.subTest(name):
                text = " ".join(row for row in rows if row.startswith(f"| `{name}` |"))
                self.assertTrue(text)
                self.assertEqual([argument for argument in plugin["arguments"] if f"`{argument}`" not in text], [])
