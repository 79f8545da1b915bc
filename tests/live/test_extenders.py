"""With the same mock extender, hoist and the real kube-scheduler send the same keys and choose the same nodes."""

import time

from harness import node, priority_class
from mock_extender import KUBE_CONFIGURATION, MockExtender, extended
from rig import PODS, LiveTest, pod

# The nodes differ so much that kube-scheduler never has to break a tie, which it does at random.
NODES = [node("a", "64"), node("b", "16"), node("c", "4")]
# The extenders that each pod asks for, and their answers.
CASES = {
    "plain": ("", {}),
    "no-opinion": ("names", {}),
    "filtered-by-name": ("names", {"filter": "b c"}),
    "filtered-whole": ("whole", {"filter": "c"}),
    "preferred": ("whole", {"prioritize": "c"}),
    "two-extenders": ("lenient whole names", {"names.filter": "b c", "whole.prioritize": "c"}),
    "refused": ("whole", {"filter": "none"}),
    "stranger": ("names", {"filter": "stranger"}),
    "filter-500": ("whole", {"filter": "500"}),
    "filter-error": ("names", {"filter": "error"}),
    "filter-garbage": ("whole", {"filter": "garbage"}),
    "filter-timeout": ("whole", {"filter": "slow"}),
    "ignored-500": ("lenient", {"filter": "500", "prioritize": "b"}),
    "ignored-error": ("lenient", {"filter": "error"}),
    "prioritize-500": ("whole", {"prioritize": "500"}),
    "bind-error": ("names", {"bind": "error"}),
}
PREEMPTORS = {
    "by-name": ("names", {"preempt": "c"}),
    "whole": ("whole", {"preempt": "b"}),
    "no-opinion": ("whole", {}),
    "nowhere": ("names", {"preempt": "none"}),
    "error": ("whole", {"preempt": "500"}),
    "ignored-error": ("lenient", {"preempt": "500"}),
}


def outline(arguments):
    """Every key, and every value but the contents of pods and nodes."""
    shown = {key: value is not None for key, value in arguments.items()} | {"Node": arguments.get("Node")}
    if "Pod" in arguments:
        shown["Pod"] = sorted(arguments["Pod"])
    if nodes := arguments.get("Nodes"):
        shown["Nodes"] = sorted(nodes), sorted((each["metadata"]["name"], sorted(each)) for each in nodes["items"])
    shown["NodeNames"] = sorted(arguments.get("NodeNames") or [])
    for name, victims in (arguments.get("NodeNameToVictims") or arguments.get("NodeNameToMetaVictims") or {}).items():
        shown[name] = victims | {"Pods": [sorted(victim) for victim in victims["Pods"]]}
    return shown


class ExtenderTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.mock = self.enterContext(MockExtender(self.bind))
        self.create(*NODES, priority_class("high", 9))

    def bind(self, arguments):
        metadata = {"name": arguments["PodName"], "uid": arguments["PodUID"]}
        self.plane.call(
            "POST",
            f"{PODS}/{arguments['PodName']}/binding",
            {"metadata": metadata, "target": {"name": arguments["Node"]}},
        )

    def settings(self, *extenders):
        return {"extenders": extenders, "profiles": [{"schedulerName": "hoist"}]}

    def start_hoist(self, settings):
        configuration = {**KUBE_CONFIGURATION, "leaderElection": {"leaderElect": False}, **settings}
        return self.serve("--profile", self.write("kube.json", configuration))


class AgainstKubeScheduler(ExtenderTest):
    def compare(self, play, binder_is_ignorable=False):
        """Returns {pod: node}, on which both schedulers agree."""
        settings = self.settings(
            self.mock.entry("lenient", ignorable=True),
            self.mock.entry("names", nodeCacheCapable=True, bindVerb="bind", ignorable=binder_is_ignorable),
            self.mock.entry("whole", httpTimeout="2s", weight=2),
        )
        kube_scheduler = self.plane.start_kube_scheduler(settings, "--secure-port=0")
        try:
            theirs = play()
        finally:
            kube_scheduler.kill()
            kube_scheduler.wait()
        self.start_hoist(settings)
        ours = play()
        for name in theirs:
            with self.subTest(name):
                self.assertEqual(ours[name], theirs[name])
        return {name: result["node"] for name, result in ours.items()}

    def run_pod(self, name, extenders, answers, cpu="1", **spec):
        """The pod's node or the reason of its condition, and the first call to each verb."""
        self.mock.answers.clear()
        (made,) = self.create(extended(name, extenders, cpu, answers, schedulerName="hoist", **spec))

        def outcome():
            shown = self.get_pod(name)
            failed = not shown["status"].get("nominatedNodeName") and self.condition(name).get("reason")
            return shown["spec"].get("nodeName") or failed

        self.eventually(outcome, f"an outcome for {name}")
        if "priorityClassName" in spec:
            time.sleep(3)  # both schedulers report a preemptor as unschedulable before they nominate it
        result = {"node": self.eventually(outcome, f"an outcome for {name}"), "calls": {}}
        for _, extender, verb, arguments in list(self.mock.calls):
            if made["metadata"]["uid"] in (
                arguments.get("PodUID"),
                arguments.get("Pod", {}).get("metadata", {}).get("uid"),
            ):
                result["calls"].setdefault((extender, verb), outline(arguments))
        result["filters"] = [extender for extender, verb in result["calls"] if verb == "filter"]
        self.delete_pod(name)
        return result

    def test_filter_prioritize_and_bind(self):
        nodes = self.compare(lambda: {name: self.run_pod(name, *case) for name, case in CASES.items()})
        self.assertEqual([nodes[name] for name in CASES][:7], ["a", "a", "b", "c", "c", "c", "Unschedulable"])
        self.assertEqual(
            {nodes[name] for name in ("stranger", "filter-500", "filter-timeout", "bind-error")}, {"SchedulerError"}
        )

    def test_the_scheduler_binds_if_an_ignorable_extender_cannot(self):
        nodes = self.compare(lambda: {"p": self.run_pod("p", "names", {"bind": "error"})}, binder_is_ignorable=True)
        self.assertEqual(nodes, {"p": "a"})

    def test_preempt(self):
        def preempt(name, case):
            # Left to itself, a scheduler evicts the one pod of "a".
            for full, count, cpu in ("a", 1, "64"), ("b", 8, "2"), ("c", 4, "1"):
                self.create(*(pod(f"{full}{i}", cpu, on=full, terminationGracePeriodSeconds=0) for i in range(count)))
            time.sleep(0.5)
            result = self.run_pod(name, *case, cpu="4", priorityClassName="high")
            result["survivors"] = sorted(self.bindings().values())
            self.plane.call("DELETE", f"{PODS}?gracePeriodSeconds=0")
            return result

        nodes = self.compare(lambda: {name: preempt(name, case) for name, case in PREEMPTORS.items()})
        self.assertEqual(
            [nodes[name] for name in ("by-name", "whole", "no-opinion", "ignored-error")], ["c", "b", "a", "a"]
        )


class Load(ExtenderTest):
    def test_a_slow_extender_delays_only_its_own_pods(self):
        self.start_hoist(
            self.settings(self.mock.entry("slow", httpTimeout="60s"), self.mock.entry("quick", bindVerb="bind"))
        )
        self.create(extended("first", "slow", "10m", {"filter": "slow"}, schedulerName="hoist"))
        self.eventually(lambda: self.mock.calls, "the first call")
        self.create(
            *(
                extended(f"{kind}-{i}", kind, "10m", schedulerName="hoist")
                for kind in ("slow", "quick")
                for i in range(30)
            ),
            pod("plain"),
        )
        self.eventually(lambda: len(self.bindings()) == 31, "the other pods")
        self.assertEqual([call[0] for call in self.mock.calls if call[1] == "slow"], ["first"])
        self.assertEqual(self.condition("first"), {})
        self.delete_pod("slow-0")
        self.mock.hurry.set()
        self.eventually(lambda: len(self.bindings()) == 61, "all pods")
        self.assertEqual(sum(call[2] == "filter" for call in self.mock.calls), 60)
