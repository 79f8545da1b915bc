"""A plugin built from the frozen headers of ABI 1.0 works in today's host, at every extension point."""

from harness import BUILD, HoistTest, node, pending, placed, pod, priority_class, resource

TOUR = BUILD / "tests/abi/libtour_v1.so"


def with_bonus(made, bonus):
    made["metadata"]["annotations"] = {"bonus": str(bonus)}
    return made


def annotated(name, cpu="1", **annotations):
    return pod(name, cpu, metadata={"annotations": annotations})


NODES = [with_bonus(node("a", "2", zone="east"), 1), with_bonus(node("b", "2", zone="west"), 4)]


class OldPlugin(HoistTest):
    def profile(self, limit=10):
        entry = {"name": "Tour", "library": str(TOUR), "args": {"limit": limit}}
        return "--profile", self.write("tour.json", {"plugins": [entry]})

    def run_with(self, *objects, limit=10):
        return self.schedule([*NODES, priority_class("high", 7), *objects], *self.profile(limit))

    def test_it_describes_itself_and_logs(self):
        self.assertRegex(self.hoist("plugin", "list", TOUR).stdout, r"version +1\.0")
        done = self.hoist("schedule", "-f", self.write("cluster.json", NODES), *self.profile())
        self.assertIn("warning: Tour: here", done.stderr)

    def test_scores_are_scaled(self):
        self.assertEqual(
            self.explain([*NODES, pod("p")], *self.profile())["default/p"]["scores"],
            {"a": {"Tour": 25}, "b": {"Tour": 100}},
        )

    def test_order_filter_commit_and_report(self):
        result = self.run_with(
            pod("old", "1", on="b"), pod("first", "1"), pod("shop/second", "1", priorityClassName="high")
        )
        self.assertEqual(list(placed(result).items()), [("shop/second", "b"), ("default/first", "a")])
        note = "hello, shop/second of priority 7, on b of 2 beside 1; time stands"
        self.assertEqual(result["placements"][0]["annotations"], {"note": note})
        measure = {"subject": "tour", "name": "all", "quantity": "used", "resource": "pods", "amount": 3}
        self.assertEqual(result["measures"], [measure])

    def test_objects_and_labels(self):
        closure = resource("v1", "ConfigMap", "zones", data={"closed": "west"})
        self.assertEqual(placed(self.run_with(closure, pod("p"))), {"default/p": "a"})

    def test_pre_filter_and_skips(self):
        result = self.run_with(pod("banned"), pod("pinned"), annotated("plain", unscored="yes"))
        self.assertEqual(placed(result), {"default/pinned": "a", "default/plain": "a"})
        self.assertEqual(pending(result), {"default/banned": "0/2 nodes are available: not welcome."})

    def test_reasons_vetoes_and_failures(self):
        messages = pending(self.run_with(pod("large", "3"), pod("extra"), annotated("odd", broken="yes"), limit=0))
        self.assertEqual(messages["default/large"], "0/2 nodes are available: 2 closed or full. No victim.")
        self.assertIn("2 over the limit", messages["default/extra"])
        self.assertIn("plugin Tour failed: a broken pod", messages["default/odd"])

    def test_trials(self):
        result = self.run_with(
            pod("precious", "2", on="a"), pod("spare", "2", on="b"), pod("p", "2", priorityClassName="high")
        )
        self.assertEqual([(row["node"], row["victims"]) for row in result["placements"]], [("b", ["default/spare"])])

    def test_trials_protect_the_members_of_a_gang(self):
        tour = {"name": "Tour", "library": str(TOUR), "args": {"limit": 10}}
        plugins = [tour, {"name": "Gangs", "library": "gang"}]
        profile = self.write("gangs.json", {"plugins": plugins})
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "train", spec={"minMember": 2})
        gang = [pod(f"train-{i}", "1", on="a", labels={"scheduling.x-k8s.io/pod-group": "train"}) for i in range(2)]
        pods = [*gang, pod("lone", "2", on="b"), pod("p", "1", priorityClassName="high")]
        result = self.schedule([*NODES, priority_class("high", 7), group, *pods], "--profile", profile)
        self.assertEqual([row["victims"] for row in result["placements"]], [["default/lone"]])

    def test_batches(self):
        team = [annotated(f"p{i}", "2", team="crew") for i in range(3)]
        self.assertEqual(sorted(placed(self.run_with(*team[:2])).values()), ["a", "b"])
        self.assertEqual(placed(self.run_with(*team)), {})
