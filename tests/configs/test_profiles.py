"""The bundled profiles, and the schema's agreement with the loader."""

import json

import jsonschema

from harness import ROOT, HoistTest, node, placed, pod, resource

SCHEMA = json.loads((ROOT / "configs/profile.schema.json").read_text())
PROFILES = sorted((ROOT / "configs/profiles").glob("*.json"))


def entry(**fields):
    return {"extends": "default", "plugins": [{"name": "NodePorts", **fields}]}


class Schema(HoistTest):
    def test_bundled_profiles_follow_it_and_load(self):
        self.assertGreaterEqual({file.stem for file in PROFILES}, {"default", "binpack", "spread"})
        for file in PROFILES:
            with self.subTest(file.name):
                jsonschema.validate(json.loads(file.read_text()), SCHEMA)
                self.schedule([node("a")], "--profile", file.stem, status=0)

    def test_it_and_the_loader_judge_alike(self):
        points = SCHEMA["definitions"]["plugin"]["properties"]["disable"]["items"]["enum"]
        good = [entry(), entry(weight=100000), entry(disable=points), entry(before="NodeName"), entry(enabled=False)]
        bad = [{}, {"plugins": []}, {"extends": 1}, {"extends": "default", "weight": 1}, entry(name="")]
        bad += [entry(weight=0), entry(weight=100001), entry(weight="2"), entry(disable=["bind"]), entry(args=[])]
        bad += [entry(enabled=0), entry(before="NodeName", after="NodeName"), entry(libary="ports")]
        for profile in good + bad:
            with self.subTest(profile):
                valid = any(profile is other for other in good)
                self.assertEqual(jsonschema.Draft7Validator(SCHEMA).is_valid(profile), valid)
                arguments = ["-f", self.write("c.json", [node("a")]), "--profile", self.write("p.json", profile)]
                self.hoist("schedule", *arguments, status=0 if valid else 2)


class Behaviour(HoistTest):
    def nodes_used(self, objects, profile):
        return sorted(placed(self.schedule(objects, "--profile", profile)).values())

    def test_binpack_fills_one_node_where_default_uses_both(self):
        objects = [node("a"), node("b"), pod("p", "1", "2Gi"), pod("q", "1", "2Gi")]
        self.assertEqual(self.nodes_used(objects, "default"), ["a", "b"])
        self.assertEqual(self.nodes_used(objects, "binpack"), ["a", "a"])

    def test_spread_parts_replicas_where_default_prefers_the_idle_node(self):
        objects = [node("idle", "64", "128Gi"), node("busy"), pod("other", "3", "1Gi", on="busy")]
        objects += [resource("v1", "Service", "web", spec={"selector": {"app": "web"}})]
        objects += [pod(f"web-{i}", "500m", "256Mi", labels={"app": "web"}) for i in range(2)]
        self.assertEqual(self.nodes_used(objects, "default"), ["idle", "idle"])
        self.assertEqual(self.nodes_used(objects, "spread"), ["busy", "idle"])
