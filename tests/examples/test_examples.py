"""Each example changes a placement on its own cluster, and passes `hoist plugin check`.

HOIST_EXAMPLES names a folder with a build of each, for tests/slow/examples. Only that builds the one in Rust.
"""

import os
import unittest
from pathlib import Path

from harness import BUILD, ROOT, HoistTest, node, pending, placed, pod

BUILDS = Path(os.environ.get("HOIST_EXAMPLES", BUILD / "examples"))
SEATS = "example.com/licence-seats"


class Examples(HoistTest):
    def without_and_with(self, name, unwanted=("failed", "warning")):
        cluster = ("-f", ROOT / "examples" / name / "cluster.yaml")
        profile = ("--profile", BUILDS / name / "profile.json")
        check = self.json("plugin", "check", BUILDS / name / f"lib{name}.so", *profile, *cluster, "--max-cost", "1e9")
        self.assertEqual([row for row in check["checks"] if row["status"] in unwanted], [])
        return self.json("schedule", *cluster), self.json("schedule", *cluster, *profile)

    def test_min_generation(self):
        before, after = self.without_and_with("min_generation")
        self.assertEqual((placed(before), placed(after)), ({"default/encoder": "old"}, {"default/encoder": "new"}))

    def test_cheapest(self):
        before, after = self.without_and_with("cheapest")
        self.assertEqual((placed(before), placed(after)), ({"default/report": "dear"}, {"default/report": "cheap"}))

    @unittest.skipUnless("HOIST_EXAMPLES" in os.environ, "needs rustc")
    def test_spot(self):
        before, after = self.without_and_with("spot")
        self.assertEqual(placed(before), {"default/ledger": "spot", "default/render": "spot"})
        self.assertEqual(placed(after), {"default/ledger": "steady", "default/render": "spot"})

    def test_gpu_sharing(self):
        before, after = self.without_and_with("gpu_sharing")
        devices = {row["pod"]: row["annotations"]["example.com/gpu-devices"] for row in after["placements"]}
        self.assertEqual((len(placed(before)), devices), (3, {"default/serve": "1", "default/train": "0"}))

    def test_load_aware(self):
        before, after = self.without_and_with("load_aware")
        self.assertEqual((placed(before), placed(after)), ({"default/web": "roomy"}, {"default/web": "idle"}))
        cluster, profile = ROOT / "examples/load_aware/cluster.yaml", BUILDS / "load_aware/from-source.json"
        self.assertEqual(placed(self.json("schedule", "-f", cluster, "--profile", profile)), {"default/web": "warm"})

    def test_numa(self):
        before, after = self.without_and_with("numa")
        self.assertEqual((placed(before)["default/solver-0"], placed(after)), ("split", {"default/solver-0": "whole"}))

    def test_elastic_quota(self):
        before, after = self.without_and_with("elastic_quota")
        self.assertEqual((placed(before), placed(after)), ({}, {"default/first": "worker"}))
        self.assertEqual(len(after["placements"][0]["victims"]), 1)
        self.assertIn("max of cpu", pending(after)["default/second"])

    def test_approval(self):
        # The check renames pods, so no Approval is about any of them, and it warns that none was refused.
        before, after = self.without_and_with("approval", unwanted=["failed"])
        self.assertEqual((len(placed(before)), list(pending(after))), (3, ["default/denied"]))
        self.assertRegex(
            "".join(after["warnings"]), "^pod default/undecided counts as placed, but its binding would wait"
        )

    def test_licences(self):
        before, after = self.without_and_with("licences")
        self.assertEqual((len(placed(before)), len(placed(after))), (3, 2))
        self.assertEqual(
            list(pending(after).values()),
            ["0/1 nodes are available: the pod needs 4 licence seat(s), and 8 of 10 are taken."],
        )

    def test_licences_count_running_pods_and_hold_under_several_workers(self):
        nodes = [node(f"n{i}") for i in range(20)]
        running = pod("running", on="n0", metadata={"annotations": {SEATS: "3"}})
        waiting = [pod(f"p{i}", metadata={"annotations": {SEATS: "1"}}) for i in range(100)]
        result = self.schedule(
            [*nodes, running, *waiting], "--profile", BUILDS / "licences/profile.json", "--workers", 4
        )
        self.assertEqual(len(placed(result)), 7)

    def test_a_plugins_exception_fails_only_its_pod(self):
        pods = [pod("odd", metadata={"annotations": {"example.com/min-generation": "new"}}), pod("plain")]
        result = self.schedule([node("a"), *pods], "--profile", BUILDS / "min_generation/profile.json")
        self.assertEqual(placed(result), {"default/plain": "a"})
        self.assertIn('"new" is not a number', pending(result)["default/odd"])
