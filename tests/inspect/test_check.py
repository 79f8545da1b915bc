"""hoist plugin check: each check catches its fault and no other, and the bundled plugins have none."""

from harness import BUILD, HoistTest, node, pod

FAULTY = BUILD / "tests/faulty"
NO_COST_LIMIT = ("--max-cost", "1e9")  # so that a busy machine fails no test


class Check(HoistTest):
    def check(self, library, *arguments, status=1):
        """{check: its row}."""
        result = self.json("plugin", "check", library, "--plugin-dir", FAULTY, *arguments, status=status)
        self.assertEqual(result["passed"], status == 0)
        return {row["check"]: row for row in result["checks"]}

    def assert_fails_only(self, rows, check, fragment):
        self.assertEqual([name for name, row in rows.items() if row["status"] == "failed"], [check], rows)
        self.assertIn(fragment, rows[check]["detail"])

    def test_a_sound_plugin_passes_every_check(self):
        rows = self.check("sound", *NO_COST_LIMIT, status=0)
        checks = ["abi", "symbols", "start", "answers", "determinism", "undo", "caching", "cost"]
        self.assertEqual([(name, row["status"]) for name, row in rows.items()], [(name, "passed") for name in checks])
        self.assertRegex(rows["cost"]["detail"], r"^\d+\.\d ns a node")

    def test_each_fault_fails_its_own_check(self):
        for library, check, fragment in [
            ("other_abi", "abi", "was built for plugin ABI 99"),
            ("leaky", "symbols", "it also exports is_even"),
            ("crashes", "answers", "it crashed: Segmentation fault"),
            ("exits", "answers", "it ended the process, with status 0"),
            ("random", "determinism", "but in a second run it"),
            ("forgets_removals", "undo", "but after events that were undone it"),
            ("miscounts_trials", "undo", "but after events that were undone it"),
            ("reads_pods", "caching", "it claims that filter depends on the node;"),
            ("reads_other_nodes", "caching", "it claims that filter depends on the node and its pods;"),
        ]:
            with self.subTest(library):
                self.assert_fails_only(self.check(library, *NO_COST_LIMIT), check, fragment)

    def test_a_plugin_that_waits_on_each_node_is_too_dear(self):
        cluster = self.write("cluster.json", [node("a"), node("b"), pod("p")])
        self.assert_fails_only(self.check("slow", "-f", cluster), "cost", "the limit is 1000.0 ns")

    def test_a_hang_is_a_finding(self):
        self.assert_fails_only(self.check("hangs", "--timeout", 2), "answers", "had not finished after 2 s")

    def test_a_file_that_is_no_library_is_a_finding(self):
        self.assert_fails_only(self.check(self.write("libtext.so", "hello")), "abi", "cannot be loaded")

    def test_arguments_come_from_a_profile(self):
        entry = {"name": "Subject", "library": "sound", "args": {"sulk": True}}
        profile = self.write("profile.json", {"plugins": [entry]})
        self.assert_fails_only(self.check("sound", "--profile", profile), "start", "not today")

    def test_it_says_when_the_clusters_did_not_exercise_the_plugin(self):
        answers = self.check("idle", *NO_COST_LIMIT, status=0)["answers"]
        self.assertEqual(answers["status"], "warning")
        self.assertIn("-f", answers["detail"])

    def test_it_uses_the_cluster_that_it_is_given(self):
        cluster = self.write("cluster.json", [node("left"), node("right"), pod("shop/p"), pod("q", on="left")])
        rows = self.check("reads_pods", "-f", cluster, *NO_COST_LIMIT)
        self.assertRegex(rows["caching"]["detail"], r"after \d+ changes, .*(left|right)")

    def test_the_table_ends_with_the_verdict(self):
        lines = self.hoist("plugin", "check", FAULTY / "libother_abi.so", status=1).stdout.splitlines()
        self.assertRegex(lines[1], r"^libother_abi.so +abi +failed ")
        self.assertEqual(lines[-1], "1 check failed.")

    def test_bad_input_is_not_a_finding(self):
        check = ["plugin", "check", FAULTY / "libsound.so"]
        self.assert_refused(["plugin", "check", "./libnone.so"], "libnone.so: no such file")
        self.assert_refused([*check, "--plugin", "Subjekt"], '"Subjekt"', "Subject")
        self.assert_refused([*check, "-f", self.write("broken.json", "{")], "broken.json")
        self.assert_refused([*check, "-f", self.write("nodes.json", [node("a")])], "no pod")

    def test_the_bundled_plugins_pass(self):
        libraries = sorted((BUILD / "lib/hoist").glob("*.so"))
        self.assertGreater(len(libraries), 10)
        for library in libraries:
            with self.subTest(library.name):
                result = self.json("plugin", "check", library, *NO_COST_LIMIT)
                self.assertEqual([row for row in result["checks"] if row["status"] == "failed"], [])
