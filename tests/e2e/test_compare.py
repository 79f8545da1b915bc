"""`hoist compare`, on clusters small enough to work out by hand."""

import json

from harness import HoistTest, node, pod, priority_class

GI = 2**30
# Spread out, the small pods leave 3 cpu on each node. Packed, they leave one node whole.
CLUSTER = [node("a"), node("b"), pod("small-0", "1", "2Gi"), pod("small-1", "1", "2Gi"), pod("large", "4", "1Gi")]
BOTH = ("--profile", "default", "--profile", "binpack")


def counts(row):
    return [row[key] for key in ("profile", "placed", "pending", "evicted", "nodes_used")]


def uses(row):
    return {use["resource"]: (use["requested"], use["stranded"], use["allocatable"]) for use in row["resources"]}


class Compare(HoistTest):
    def compare(self, objects, *arguments, **options):
        return self.json("compare", "-f", self.write("cluster.json", objects), *arguments, **options)["profiles"]

    def test_side_by_side(self):
        default, binpack = self.compare(CLUSTER, *BOTH, status=1)
        self.assertEqual(counts(default), ["default", 2, 1, 0, 2])
        self.assertEqual(counts(binpack), ["binpack", 3, 0, 0, 2])
        self.assertEqual([row["pod"] for row in default["unschedulable"]], ["default/large"])
        self.assertEqual(uses(default)["memory"], (4 * GI, 0, 16 * GI))
        # The large pod takes all of its node's cpu, and strands the 7Gi that it leaves.
        self.assertEqual(uses(binpack)["memory"], (5 * GI, 7 * GI, 16 * GI))
        self.assertEqual(uses(binpack)["cpu"], (6000, 0, 8000))

    def test_each_profile_starts_from_the_input_and_reads_its_own_fields(self):
        lenient = {"name": "lenient", "extends": "default", "plugins": [{"name": "TaintToleration", "enabled": False}]}
        taint = {"key": "k", "effect": "NoSchedule"}
        objects = [node("a"), node("t", taints=[taint]), priority_class("high", 1), pod("low", "4", on="a")]
        objects.append(pod("urgent", "4", priorityClassName="high"))
        self.write("lenient.json", lenient)
        rows = self.compare(
            objects, "--profile", "lenient.json", "--profile", "default", "--profile", "default", status=0
        )
        self.assertEqual([counts(row)[1:] for row in rows], [[1, 0, 0, 2], [1, 0, 1, 1], [1, 0, 1, 1]])

    def test_a_node_with_only_daemons_is_not_used(self):
        owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "controller": True}
        daemons = [pod(f"agent-{name}", on=name, metadata={"ownerReferences": [owner]}) for name in "ab"]
        self.assertEqual([row["nodes_used"] for row in self.compare(CLUSTER[:4] + daemons, *BOTH)], [2, 1])

    def test_table_from_standard_input(self):
        text = self.hoist("compare", "-f", "-", stdin="\n".join(map(json.dumps, CLUSTER))).stdout
        self.assertRegex(text, r"default +binpack +spread\nplaced +2 +3 +2\n")
        self.assertRegex(text, r"memory stranded +0% +44% +0%")
        self.assertIn("nodes used: binpack.", text)

    def test_queues_go_to_the_profiles_that_read_them(self):
        root = {"name": "root", "submitacl": "*", "queues": [{"name": "small", "resources": {"max": {"vcore": 2}}}]}
        queues = self.write("queues.json", {"partitions": [{"name": "default", "queues": [root]}]})
        objects = [node("a"), *(pod(f"p{i}", "1", labels={"queue": "root.small"}) for i in range(3))]
        rows = self.compare(objects, "--queues", queues)
        self.assertEqual([counts(row)[:2] for row in rows], [["default", 3], ["binpack", 3], ["batch", 2]])

    def test_bad_usage(self):
        command = ["compare", "-f", self.write("cluster.json", CLUSTER)]
        self.assert_refused([*command, "--profile", "default"], "two profiles")
        self.assert_refused([*command, "--profile", "default", "--profile", "binpak"], "binpack")
        self.assert_refused([*command, *BOTH, "--queues", self.write("queues.yaml", "partitions: []")], "no plugin")
