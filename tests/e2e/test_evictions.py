"""An eviction reaches the output even if no placement goes with it."""

from harness import BUILD, HoistTest, node, pod


class EvictionsWithoutPlacement(HoistTest):
    def test_every_output_has_them(self):
        cluster = self.write("cluster.json", [node("a"), pod("old", "1", on="a"), pod("huge", "64")])
        for unconditional in (False, True):
            library = str(BUILD / "tests/e2e/libevictor.so")
            plugin = {"name": "Evictor", "library": library, "args": {"unconditional": unconditional}}
            profile = self.write("profile.json", {"name": "evicting", "extends": "default", "plugins": [plugin]})
            arguments = ("-f", cluster, "--profile", profile)
            with self.subTest(unconditional=unconditional):
                self.assertEqual(self.json("schedule", *arguments)["evictions"], ["default/old"])
                table = self.hoist("schedule", *arguments).stdout
                self.assertIn("EVICTED FOR NO PLACEMENT\ndefault/old\n", table)
                self.assertIn("evicting 1", table)
                compared = self.json("compare", *arguments, "--profile", "default")["profiles"]
                self.assertEqual([row["evicted"] for row in compared], [1, 0])
