"""Bad manifests, profiles, libraries and command lines get status 2 and one message with the place and the cause."""

from harness import BUILD, REQUIRED, HoistTest, node, pending, placed, pod

FIXTURES = BUILD / "tests/fixtures"


def with_plugin(**entry):
    return {"extends": "default", "plugins": [entry]}


class Manifests(HoistTest):
    def check(self, name, content, *fragments):
        for command in ("schedule", "explain"):
            self.assert_refused([command, "-f", self.write(name, content)], name, *fragments)

    def check_pod(self, bad_pod, *fragments):
        self.check("cluster.json", [node("a"), bad_pod], "shop/web", *fragments)

    def test_bad_syntax(self):
        self.check("cluster.json", '{\n"kind": "Node",\n"metadata": }\n', "cluster.json:3")
        self.check("cluster.yaml", "kind: Node\nmetadata:\n  name: a\n labels: {}\n", "cluster.yaml:4")

    def test_a_bad_quantity(self):
        for quantity in ("1GB", "1 Gi"):
            self.check_pod(pod("shop/web", memory=quantity), "resources.requests", "memory", quantity)
        self.check("cluster.json", [node("big", cpu="4 cores")], "big", "allocatable", "4 cores")

    def test_a_negative_request(self):
        self.check_pod(pod("shop/web", "-1"), "cpu", "negative")

    def test_a_wrong_type(self):
        self.check_pod(pod("shop/web", nodeSelector=["ssd"]), "spec.nodeSelector")
        self.check_pod(pod("shop/web", containers={"name": "main"}), "spec.containers")

    def test_an_unknown_operator(self):
        terms = [{"matchExpressions": [{"key": "disk", "operator": "Inn", "values": ["ssd"]}]}]
        self.check_pod(pod("shop/web", affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}), "Inn")
        self.check_pod(pod("shop/web", tolerations=[{"key": "gpu", "operator": "Equals"}]), "operator", "Equals")

    def test_an_unknown_priority_class_on_a_pod_not_yet_admitted(self):
        self.check_pod(pod("shop/web", priorityClassName="gold"), "priorityClassName", "gold")

    def test_no_nodes(self):
        self.assert_refused(["schedule", "-f", self.write("pods.json", [pod("p")])], "no node")

    def test_a_missing_file(self):
        self.assert_refused(["schedule", "-f", "absent.yaml"], "absent.yaml", "No such file")


class Profiles(HoistTest):
    def command(self, profile):
        cluster = self.write("c.json", [node("a"), pod("p")])
        return ["schedule", "-f", cluster, "--profile", self.write("mine.json", profile)]

    def test_a_broken_library(self):
        causes = {
            "absent": "No such file",
            "no_entry": "is no hoist plugin",
            "other_major": "ABI 99",
            "unresolved": "undefined symbol: defined_nowhere",
        }
        for name, cause in causes.items():
            with self.subTest(name):
                library = FIXTURES / f"lib{name}.so"
                self.assert_refused(self.command(with_plugin(name="Broken", library=str(library))), library, cause)

    def test_a_library_by_name_needs_a_folder_to_search(self):
        command = self.command(with_plugin(name="Picky", library="picky"))
        self.assert_refused(command, "mine.json", '"picky" was not found')
        self.hoist(*command, "--plugin-dir", FIXTURES, status=0)
        self.hoist(*command, env={"HOIST_PLUGIN_PATH": f"/nowhere::{FIXTURES}"}, status=0)
        self.assert_refused([*command, "--plugin-dir", "nowhere"], "nowhere: no such folder")

    def test_rejected_and_unknown_arguments(self):
        def picky(**args):
            return self.command(with_plugin(name="Picky", library=str(FIXTURES / "libpicky.so"), args=args))

        self.hoist(*picky(seats=4), status=0)
        self.assert_refused(picky(seats="many"), "Picky", "libpicky.so", "seats must be a number", ".json: profile ")
        self.assert_refused(picky(seets=4), "Picky", "seets", 'did you mean "seats"?')
        strategy = {"scoringStrategy": {"type": "MostAlocated"}}
        self.assert_refused(self.command(with_plugin(name="NodeResourcesFit", args=strategy)), "MostAlocated")

    def test_an_unknown_plugin(self):
        self.assert_refused(self.command(with_plugin(name="NodeResourceFit")), 'did you mean "NodeResourcesFit"?')

    def test_a_queue_tree_that_no_plugin_reads(self):
        queues = self.write("queues.yaml", "partitions: []")
        self.assert_refused([*self.command({"extends": "default"}), "--queues", queues], "queues")

    def test_a_plugin_that_throws_fails_only_that_pod(self):
        profile = self.write("mine.json", with_plugin(name="Throwing", library=str(FIXTURES / "libthrowing.so")))
        objects = [node("a"), pod("before"), pod("cursed", metadata={"annotations": {"throw": "1"}}), pod("after")]
        result = self.schedule(objects, "--profile", profile, status=1)
        self.assertEqual(list(placed(result)), ["default/before", "default/after"])
        self.assertRegex(pending(result)["default/cursed"], "Throwing.*out of luck")


class Usage(HoistTest):
    def test_mistakes(self):
        self.assert_refused(["shedule"], 'did you mean "schedule"?')
        self.assert_refused(["schedule"], "-f")
        self.assert_refused(["schedule", "-f"], "--file")
        self.assert_refused(["schedule", "-f", "c.json", "--profle", "x"], 'did you mean "--profile"?')
        self.assert_refused(["schedule", "c.json"], 'unexpected argument "c.json"')
        self.assert_refused(["schedule", "-f", "c.json", "-o", "xml"], "xml", "table")
        for flag in ("--queues", "--report", "--profile"):
            self.assert_refused(["schedule", "-f", "c.json", flag, ""], flag, "is empty")
        for workers in ("0", "-1", "two"):
            self.assert_refused(["schedule", "-f", "c.json", "--workers", workers], "--workers")

    def test_help(self):
        self.assertIn("explain", self.hoist(status=2).stderr)
        self.assertIn("--no-cache", self.hoist("schedule", "--help", status=0).stdout)
        self.assertRegex(self.hoist("--version", status=0).stdout, r"^hoist \d+\.\d+\.\d+ \(plugin ABI")
