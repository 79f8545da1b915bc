"""`hoist explain`: its contract, and its tables."""

from harness import HoistTest, node, pod, priority_class

CLUSTER = [
    node("tiny", "1", "512Mi"),
    node("tainted", taints=[{"key": "gpu", "effect": "NoSchedule"}]),
    node("small"),
    node("large", "8", "16Gi"),
    pod("shop/web", "2", "1Gi"),
]


class Contract(HoistTest):
    def test_scores_are_weighted_and_refusals_name_their_plugin(self):
        web = self.explain(CLUSTER, status=0)["shop/web"]
        self.assertEqual(web["feasible"], ["small", "large"])
        self.assertEqual(web["node"], "large")
        small = web["scores"]["small"]
        self.assertEqual(small["NodeResourcesFit"], 68)
        self.assertEqual(small["NodeResourcesBalancedAllocation"], 81)
        self.assertEqual(small["TaintToleration"], 300)
        self.assertEqual(
            web["rejected"],
            {
                "tiny": {"plugin": "NodeResourcesFit", "reasons": ["Insufficient cpu", "Insufficient memory"]},
                "tainted": {"plugin": "TaintToleration", "reasons": ["node(s) had untolerated taint(s)"]},
            },
        )
        self.assertFalse({"message", "preemption"} & set(web))

    def test_each_pod_is_judged_alone(self):
        pods = self.explain([node("a"), pod("p", "3"), pod("q", "3")], status=0)
        self.assertEqual([row["feasible"] for row in pods.values()], [["a"], ["a"]])

    def test_with_no_feasible_node_there_is_a_message_and_perhaps_a_preemption(self):
        objects = [node("a"), priority_class("high", 10), pod("ml/job", "3", on="a"), pod("meek", "2")]
        objects += [pod("urgent", "2", priorityClassName="high")]
        pods = self.explain(objects, status=1)
        self.assertEqual(pods["default/urgent"]["preemption"], {"node": "a", "victims": ["ml/job"]})
        self.assertNotIn("preemption", pods["default/meek"])
        for row in pods.values():
            self.assertEqual((row["feasible"], row["scores"]), ([], {}))
            self.assertRegex(row["message"], r"^0/1 nodes are available: 1 Insufficient cpu\.")
        self.explain(objects, "urgent", status=0)

    def test_pods_are_chosen_by_name(self):
        objects = [node("a"), pod("x/web"), pod("y/web"), pod("y/db"), pod("x/old", on="a"), pod("job"), pod("x/job")]
        self.assertEqual(list(self.explain(objects, "y/web", "db", "job")), ["y/web", "y/db", "default/job"])
        command = ["explain", "-f", self.write("c.json", objects)]
        self.assertEqual(len(self.json(*command, "db")["pods"]), 1)
        self.assert_refused([*command, "web"], "x/web", "y/web")
        self.assert_refused([*command, "y/dbb"], 'did you mean "y/db"?')
        self.assert_refused([*command, "old"], "x/old is not pending", "node a")


class Tables(HoistTest):
    def table(self, objects, *arguments, **options):
        return self.hoist("explain", *arguments, "-f", self.write("c.json", objects), **options).stdout

    def test_they_say_why_the_winner_won_and_who_refused_the_rest(self):
        text = self.table(CLUSTER, "web")
        # large has 84 + 90 from the two resource plugins, and small 68 + 81.
        self.assertIn("goes to large: it leads small by 25 points, and gains most from NodeResourcesFit (+16)", text)
        self.assertRegex(text, r"NodeResourcesFit +1 +84 +68\n")
        self.assertRegex(text, r"TaintToleration +node\(s\) had untolerated taint\(s\) +1 +tainted\n")

    def test_a_tie_and_a_sole_node_are_called_so(self):
        self.assertIn("goes to a: it is the first of 2 nodes that tie", self.table([node("a"), node("b"), pod("p")]))
        self.assertIn("goes to a: it is the only node that fits", self.table([node("a"), pod("p")]))

    def test_a_summary_still_has_the_status_of_all_pods(self):
        objects = [node(f"n{i}") for i in range(50)] + [pod(f"p{i}") for i in range(30)] + [pod("last", "9")]
        text = self.table(objects, status=1)
        self.assertEqual(text.count(" goes to "), 10)
        self.assertIn("21 more pods", text)
