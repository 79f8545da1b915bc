"""`hoist serve` outlives a plugin that crashes, hangs or is slow to start."""

import re
import shutil
import signal
import time
from pathlib import Path

from harness import BUILD, node
from rig import LEASES, LiveTest, pod


def marked(name, on=None, **faults):
    return pod(
        name, "10m", on=on, metadata={"annotations": {f"example.com/{call}": how for call, how in faults.items()}}
    )


class PluginFaults(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(node("a", "16"), node("b", "8"))
        self.install("unsound")

    def install(self, version):
        shutil.copyfile(BUILD / f"tests/sdk/lib{version}.so", self.dir / "librule.so")

    def profile(self, **args):
        entry = {"name": "Unsound", "library": "./librule.so", "args": args}
        return "--profile", self.write("profile.json", {"name": "hoist", "extends": "default", "plugins": [entry]})

    def assert_it_schedules_with_the_rule(self, name):
        self.create(pod(name))
        self.assertEqual(self.node_of(name), "b")

    def holder(self):
        return self.plane.call("GET", f"{LEASES}/hoist")["spec"]["holderIdentity"]

    def test_the_pod_is_held_back_and_all_others_go_on(self):
        replica = self.serve(*self.profile(), "--call-timeout=2", "--leader-elect")
        self.assert_it_schedules_with_the_rule("before")
        holder = self.holder()
        self.create(marked("crasher", filter="crash"), marked("hanger", apply="hang"), marked("late", on_pod="abort"))
        self.wait_for_refusal(
            "crasher", "plugin Unsound crashed (Segmentation fault) in filter, for pod default/crasher"
        )
        condition = self.wait_for_refusal("hanger", "plugin Unsound did not return within 2 s in apply")
        self.wait_for_refusal("late", "in on_pod")
        self.assert_it_schedules_with_the_rule("after")
        self.assertEqual((condition["reason"], self.holder()), ("SchedulerError", holder))
        self.assertEqual((replica.metric("hoist_restarts_total"), sorted(self.bindings())), (3, ["after", "before"]))

        self.delete_pod("crasher")
        self.assert_it_schedules_with_the_rule("crasher")
        replica.process.terminate()
        self.assertEqual(replica.process.wait(), 0)
        self.assertEqual(list(self.dir.glob("hoist-*")), [])

    def test_many_replicas_cost_three_restarts(self):
        self.create(*(marked(f"web-{i}", filter="crash") for i in range(20)))
        replica = self.serve(*self.profile())
        for i in range(20):
            self.wait_for_refusal(f"web-{i}", "held back")
        self.assert_it_schedules_with_the_rule("web-sound")
        self.assertEqual(replica.metric("hoist_restarts_total"), 3)

    def test_it_returns_to_the_last_good_library(self):
        replica = self.serve(*self.profile())
        self.assert_it_schedules_with_the_rule("before")
        self.install("unsound_next")
        replica.wait_for_log("reloaded")
        self.assert_it_schedules_with_the_rule("after")
        self.assertIn("librule.so that ran before the last reload", replica.log)
        replica.process.send_signal(signal.SIGHUP)
        replica.wait_for_log("reloaded", 2)
        self.assert_it_schedules_with_the_rule("last")
        self.assertEqual(replica.metric("hoist_restarts_total"), 1)

    def test_it_does_not_restart_without_end(self):
        self.create(marked("running", on="a", on_pod="crash"), pod("waiting"))
        replica = self.serve(*self.profile())
        replica.may_exit_with = (3,)
        self.assertEqual(replica.process.wait(60), 3)
        self.assertRegex(replica.log, "giving up after 4 restarts.*in on_pod, for pod default/running")
        self.assertNotIn("waiting", self.bindings())

    def test_libraries_stay_mapped_and_on_disk(self):
        replica = self.serve(*self.profile(detach=True))
        self.assert_it_schedules_with_the_rule("before")
        with (self.dir / "librule.so").open("ab") as library:
            library.write(b"another version")
        replica.wait_for_log("reloaded")
        self.assert_it_schedules_with_the_rule("after")
        files = set(re.findall(r"/.*librule\.so.*", Path(f"/proc/{replica.process.pid}/maps").read_text()))
        self.assertEqual([Path(file).exists() for file in files], [True, True])
        self.assertEqual(replica.metric("hoist_restarts_total"), 0)

    def test_a_slow_constructor_neither_stalls_binding_nor_loses_the_lease(self):
        replica = self.serve(*self.profile(), "--leader-elect", "--lease-seconds=3", "--call-timeout=2")
        self.assert_it_schedules_with_the_rule("before")
        self.write("slow", "")
        replica.process.send_signal(signal.SIGHUP)
        time.sleep(4)
        self.assert_it_schedules_with_the_rule("meanwhile")
        self.assertNotIn("reloaded", replica.log)
        (self.dir / "slow").unlink()
        replica.wait_for_log("reloaded")
        self.assertEqual(replica.metric("hoist_restarts_total"), 0)
