"""`hoist schedule`: its contract, and its tables."""

import json
import os
import pty
import shutil
import subprocess

import yaml

from harness import BUILD, HOIST, ROOT, HoistTest, node, pending, placed, pod, priority_class, resource


def created(minute):
    return {"creationTimestamp": f"2026-01-01T00:{minute:02}:00Z"}


class Contract(HoistTest):
    def test_all_placed_is_status_0(self):
        result = self.schedule([node("n1"), pod("shop/web-0", "1")], status=0)
        self.assertEqual(result["placements"], [{"pod": "shop/web-0", "node": "n1", "victims": [], "annotations": {}}])
        self.assertEqual(result["unschedulable"], [])

    def test_a_pending_pod_is_status_1_with_its_reason(self):
        result = self.schedule([node("a"), node("b"), pod("small", "1"), pod("shop/db", "5")], status=1)
        self.assertEqual(list(placed(result)), ["default/small"])
        self.assertRegex(pending(result)["shop/db"], r"^0/2 nodes are available: 2 Insufficient cpu\.")

    def test_order_is_priority_then_creation_then_input(self):
        objects = [node("a"), priority_class("high", 10), pod("late", metadata=created(9))]
        objects += [pod(name, metadata=created(1)) for name in ("zeta", "alpha")]
        objects += [pod("urgent", metadata=created(30), priorityClassName="high")]
        order = [name.removeprefix("default/") for name in placed(self.schedule(objects))]
        self.assertEqual(order, ["urgent", "zeta", "alpha", "late"])

    def test_victims_are_listed_and_leave(self):
        objects = [node("a"), priority_class("high", 10), pod("ml/job", "3", on="a")]
        result = self.schedule([*objects, pod("web", "2", priorityClassName="high")], status=0)
        self.assertEqual(result["placements"][0]["victims"], ["ml/job"])
        self.assertIn({"resource": "cpu", "requested": 2000, "allocatable": 4000}, result["resources"])

    def test_stats_list_every_loaded_plugin(self):
        stats = self.schedule([node("a"), pod("p", "1"), pod("q", "1")])["stats"]
        profile = json.loads((ROOT / "configs/profiles/default.json").read_text())
        self.assertEqual(set(stats["plugins"]), {plugin["name"] for plugin in profile["plugins"]})
        self.assertLessEqual({"pre_filter_calls", "filter_calls", "nodes_filtered"}, set(stats["plugins"]["NodePorts"]))
        self.assertEqual((stats["attempts"], stats["proposals_accepted"], stats["proposals_refused"]), (2, 2, 0))
        self.assertGreater(stats["load_seconds"], 0)
        self.assertGreater(stats["schedule_seconds"], 0)

    def test_plugins_are_timed_only_when_asked(self):
        objects = [node("a"), pod("p", "1")]
        self.assertNotIn("seconds", self.schedule(objects)["stats"]["plugins"]["NodeResourcesFit"])
        self.assertGreater(
            self.schedule(objects, "--time-plugins")["stats"]["plugins"]["NodeResourcesFit"]["seconds"], 0
        )

    def test_the_cache_changes_no_decision(self):
        cluster = ROOT / "tests/conformance/cases/mixed-0/cluster.json"
        cached, plain = (self.json("schedule", "-f", cluster, *flags) for flags in ([], ["--no-cache"]))
        self.assertTrue(cached["placements"])
        self.assertEqual(cached["placements"], plain["placements"])
        self.assertEqual(cached["unschedulable"], plain["unschedulable"])

    def test_workers_fill_the_cluster_exactly(self):
        objects = [node(f"n{i}") for i in range(20)] + [pod(f"p{i}", "1") for i in range(90)]
        result = self.schedule(objects, "--workers", 4, status=1)
        self.assertEqual(sorted(placed(result).values()), sorted(f"n{i}" for i in range(20) for _ in range(4)))
        self.assertEqual(len(pending(result)), 10)

    def test_a_pod_goes_to_the_profile_that_it_names_or_else_the_first(self):
        objects = [node("empty"), node("used"), pod("old", "2", "4Gi", on="used")]
        objects += [pod("packed", "100m", schedulerName="binpack"), pod("other", "100m", schedulerName="unknown")]
        result = self.schedule(objects, "--profile", "default", "--profile", "binpack")
        self.assertEqual(placed(result), {"default/packed": "used", "default/other": "empty"})


class Sources(HoistTest):
    def test_files_folders_and_standard_input_add_up(self):
        self.write("folder/nodes.yaml", yaml.safe_dump_all([node("a", "1"), node("b", "1")]))
        self.write("one.json", pod("p", "1"))
        result = self.json("schedule", "-f", "folder", "-f", "one.json", "-f", "-", stdin=yaml.safe_dump(pod("q", "1")))
        self.assertEqual(placed(result), {"default/p": "a", "default/q": "b"})

    def test_a_dump_needs_no_classes_or_namespaces(self):
        def admitted(name, priority, **more):
            return pod(name, "3", metadata={"uid": name}, priority=priority, priorityClassName=f"c{priority}", **more)

        result = self.schedule([node("a"), admitted("ml/job", 1, on="a"), admitted("shop/web", 9)], status=0)
        self.assertEqual(result["placements"][0]["victims"], ["ml/job"])

    def test_kinds_that_nothing_reads_are_counted(self):
        objects = [node("a"), resource("v1", "Secret", "s"), resource("v1", "Secret", "t")]
        done = self.hoist("schedule", "-f", self.write("c.json", objects), "-o", "json", status=0)
        self.assertEqual(json.loads(done.stdout)["skipped"], {"Secret": 2})
        self.assertIn("2 Secret", done.stderr)

    def test_a_moved_installation_uses_its_own_files(self):
        for folder in ("bin", "lib/hoist", "share/hoist"):
            shutil.copytree(BUILD / folder, self.dir / "moved" / folder)
        self.write("moved/share/hoist/profiles/ours.json", {"extends": "default"})
        (self.dir / "link").symlink_to("moved/bin/hoist")
        result = self.schedule([node("a"), pod("p")], "--profile", "ours", binary=self.dir / "link")
        self.assertEqual(placed(result), {"default/p": "a"})


class Tables(HoistTest):
    def table(self, objects, *arguments):
        done = self.hoist("schedule", "-f", self.write("c.json", objects), *arguments)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_they_show_placements_fullness_and_reasons(self):
        text = self.table(
            [node("a"), pod("p", "1", "2Gi"), pod("big-0", "9"), pod("big-1", "9"), pod("fat", "1", "1Ti")]
        )
        self.assertRegex(text, r"default/p +a\n")
        self.assertRegex(text, r"cpu +1 +4 +25%")
        self.assertRegex(text, r"memory +2Gi +8Gi +25%")
        self.assertRegex(text, r"2 pending: default/big-0, default/big-1\n.*1 Insufficient cpu")
        self.assertRegex(text, r"1 pending: default/fat\n.*1 Insufficient memory")
        self.assertIn("Placed 1 of 4 pods on 1 node; 3 stay pending.", text)

    def test_long_output_is_summarised_unless_all_is_asked_for(self):
        objects = [node(f"n{i}") for i in range(100)] + [pod(f"p{i}", "1") for i in range(1000)]
        text = self.table(objects)
        self.assertLess(text.count("\n"), 50)
        self.assertIn("370 more placements", text)
        self.assertIn("and 596 more", text)
        self.assertEqual(self.table(objects, "--all").count("default/p"), 1000)

    def test_names_stay_text(self):
        objects = [node("n\x1b[2J"), pod("p\x1b]0;x\x07", "1"), pod("q\r\x9b", "9"), resource("v1", "K\x1b", "k")]
        file = self.write("c.json", objects)
        for arguments in (["schedule"], ["explain"], ["schedule", "-o", "json"], ["explain", "p\x1b"]):
            done = self.hoist(*arguments, "-f", file, status=(1, 2))
            self.assertTrue((done.stdout + done.stderr).replace("\n", "").isprintable(), arguments)
        self.assertEqual(placed(self.schedule(objects)), {"default/p\x1b]0;x\x07": "n\x1b[2J"})

    def test_slow_work_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": theirs, "env": {"TERM": "xterm"}}
        with subprocess.Popen([HOIST, "schedule", "-f", "-"], **options) as process:
            os.close(theirs)
            self.assertIn(b"Reading", os.read(ours, 200))
            output, _ = process.communicate(json.dumps(node("a")).encode(), timeout=60)
        self.assertNotIn(b"Reading", output)

    def test_output_that_cannot_be_written_is_status_3(self):
        with open("/dev/full", "wb") as full:
            arguments = [HOIST, "schedule", "-f", self.write("c.json", [node("a"), pod("p")])]
            done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual(done.returncode, 3)
        self.assertIn("cannot write the output", done.stderr)
