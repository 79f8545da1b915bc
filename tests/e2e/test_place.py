"""`hoist place`, and the samples of placement constraints and gangs."""

from collections import Counter

from harness import ROOT, HoistTest, node, pending, placed, pod, priority_class

RACK = "topology.kubernetes.io/rack"
NODES = [node(f"n{i}", labels={RACK: f"r{i // 2}"}) for i in range(4)]


def running(name, tags, on, **labels):
    return pod(name, on=on, labels=labels, metadata={"annotations": {"hoist.dev/tags": tags}})


def stems(pods):
    return Counter(name.split("/")[1].split("-")[0] for name in pods)


class Place(HoistTest):
    def arguments(self, specification, *more, objects=NODES):
        return ["place", specification, "-f", self.write("cluster.json", objects), *more]

    def place(self, specification, *more, objects=NODES, status=0):
        return self.json(*self.arguments(specification, *more, objects=objects), status=status)

    def test_pods_are_named_after_their_tags_and_keep_their_constraints(self):
        where = placed(self.place("zk(2),NOTIN,RACK,zk:db(1),IN,NODE,zk:db(1),NOTIN,NODE,zk"))
        self.assertEqual(set(where), {"default/zk-0", "default/zk-1", "default/db-0", "default/db-1"})
        keepers = {where["default/zk-0"], where["default/zk-1"]}
        self.assertEqual(keepers, {"n0", "n2"})
        self.assertIn(where["default/db-0"], keepers)
        self.assertNotIn(where["default/db-1"], keepers)

    def test_a_scope_that_no_node_has_gets_a_warning(self):
        self.assertIn('no node has the label "NOD"', self.hoist(*self.arguments("zk(2),NOTIN,NOD,zk")).stderr)
        self.assertNotIn("no node has", self.hoist(*self.arguments("zk(2),NOTIN,RACK,zk")).stderr)

    def test_tags_do_not_let_a_pod_jump_a_priority(self):
        def tagged(name, cpu, **fields):
            return pod(name, cpu, metadata={"annotations": {"hoist.dev/tags": "t"}}, **fields)

        objects = [node("n", "4"), priority_class("high", 9, preemptionPolicy="Never")]
        objects += [tagged("low-0", "2"), tagged("low-1", "2"), tagged("high", "4", priorityClassName="high")]
        self.assertEqual(placed(self.schedule(objects, "--profile", "batch")), {"default/high": "n"})

    def test_tags_do_not_let_a_pod_take_another_queue_s_turn(self):
        def tagged(name, queue):
            return pod(name, "2", labels={"queue": queue}, metadata={"annotations": {"hoist.dev/tags": "t"}})

        queues = [{"name": "slow"}, {"name": "fast", "properties": {"priority.offset": "9"}}]
        tree = self.write("queues.json", {"partitions": [{"name": "default", "queues": queues}]})
        objects = [node("n", "2"), tagged("older", "slow"), tagged("newer", "fast")]
        self.assertEqual(placed(self.schedule(objects, "--queues", tree)), {"default/newer": "n"})

    def test_requests(self):
        for flags, cpu, memory in ([], 200, 256 << 20), (["--cpu", "1.5", "--memory", "1Gi"], 3000, 2 << 30):
            used = {row["resource"]: row["requested"] for row in self.place("a(2)", *flags)["resources"]}
            self.assertEqual((used["cpu"], used["memory"]), (cpu, memory))

    def test_a_rejection_has_its_code_and_reason(self):
        (row,) = self.place("zk(5),NOTIN,NODE,zk", status=1)["unschedulable"]
        self.assertEqual((row["pod"], row["rejection"]), ("default/zk-4", "COULD_NOT_PLACE_ON_NODE"))
        self.assertIn("4 node(s) didn't satisfy the placement constraint NOTIN,NODE,zk", row["message"])
        table = self.hoist(*self.arguments("zk(5),NOTIN,NODE,zk"), status=1).stdout
        self.assertIn("1 pending (COULD_NOT_PLACE_ON_NODE): default/zk-4", table)

    def test_it_is_an_application_of_its_own_unless_it_joins_one(self):
        objects = [*NODES, running("db-0", "db", "n3", applicationId="shop"), pod("waiting")]
        self.place("db(1),IN,NODE,db", objects=objects, status=1)
        for arguments in ["db(1),IN,NODE,not-self/db"], ["db(1),IN,NODE,db", "--application", "shop"]:
            self.assertEqual(placed(self.place(*arguments, objects=objects)), {"default/db-0": "n3"})

    def test_a_lone_attribute(self):
        where = placed(self.place(f"{RACK}=r1", "--containers", "2"))
        self.assertEqual(where, {"default/container-0": "n2", "default/container-1": "n3"})

    def test_the_profile_chooses_the_algorithm(self):
        arguments = "any(3):picky(1),kubernetes.io/hostname=n0", "--cpu", "4"
        self.place(*arguments, status=0)
        self.place(*arguments, "--profile", "greedy", status=1)

    def test_the_cache_changes_nothing(self):
        arguments = "zk(3),NOTIN,NODE,zk:w(9),AND(IN,RACK,zk:CARDINALITY,NODE,w,0,1)", "--cpu", "1"
        cached, plain = (self.place(*arguments, *flags, status=1) for flags in ([], ["--no-cache"]))
        self.assertEqual((placed(cached), pending(cached)), (placed(plain), pending(plain)))

    def test_a_syntax_error_is_pointed_at(self):
        self.assert_refused(self.arguments("zk(3),NOTON,NODE,zk"), "column 7", "  zk(3),NOTON,NODE,zk\n        ^\n")
        self.assert_refused(self.arguments("a(1)," + "AND(" * 20_000), "column 70", "nest at most 16 deep", "...")
        self.assert_refused(self.arguments("a\x1b[2J(x)"), "a\\x1b[2J(x)\n           ^\n")

    def test_bad_usage(self):
        self.assert_refused(self.arguments("a(1000000000000)"), "column 3", "from 0 to 100000")
        self.assert_refused(self.arguments("a(1)", "--cpu", "lots"), "--cpu", "lots")
        self.assert_refused(self.arguments("a(1)", "--memory=-1Gi"), "--memory")
        self.assert_refused(self.arguments("a(1)", "--containers", "2"), "--containers")
        self.assert_refused(self.arguments("a(1)", "--profile", "default"), "placement constraints")


class Samples(HoistTest):
    def test_hbase(self):
        by_hand = self.json(
            "place", "zk(3),NOTIN,NODE,zk:hbase(5),IN,RACK,zk", "-f", ROOT / "examples/hbase/cluster.yaml"
        )
        from_manifests = self.json("schedule", "-f", ROOT / "examples/hbase", "--profile", "batch")
        for where in placed(by_hand), placed(from_manifests):
            keepers = {int(at[-1]) for name, at in where.items() if "/zk-" in name}
            self.assertEqual((len(where), len(keepers)), (8, 3))
            self.assertEqual({(int(at[-1]) + 1) // 2 for at in where.values()}, {(at + 1) // 2 for at in keepers})

    def test_training(self):
        arguments = "schedule", "-f", ROOT / "examples/training"
        self.assertEqual(stems(placed(self.json(*arguments))), {"vision": 3, "speech": 3})
        for workers in 1, 4:
            result = self.json(*arguments, "--profile", "batch", "--workers", workers, status=1)
            self.assertIn(stems(placed(result)), [{"vision": 3, "ranking": 2}, {"speech": 4, "ranking": 2}])
            self.assertIn("of the 4 members that it needs would fit", result["unschedulable"][0]["message"])
