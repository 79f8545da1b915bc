"""The rules of Kubernetes 1.35 to 1.37, and input from a Kubernetes that is newer than hoist."""

from pathlib import Path

from harness import REQUIRED, HoistTest, container, node, pending, placed, pod, resource, template, workload

CASES = Path(__file__).with_name("newer_kubernetes")
NEWER, BATCH = ("--profile", "kubernetes-1.37"), ("--profile", "batch")
ADMITTED = {"uid": "u"}


class Cases(HoistTest):
    def run_case(self, name, *arguments):
        return self.json("schedule", "-f", CASES / f"{name}.yaml", *arguments)

    def assert_goes_to(self, name, where, *arguments):
        self.assertEqual(placed(self.run_case(name, *arguments)), {"default/p": where})

    def assert_none_placed(self, name, fragment, *arguments):
        result = self.run_case(name, *arguments)
        self.assertEqual(placed(result), {})
        self.assertTrue(pending(result))
        for message in pending(result).values():
            self.assertIn(fragment, message)

    def test_hard_rules(self):
        for name, where, reason in (
            ("declared", "new", "node(s) didn't match Pod's required features"),
            ("csi-missing", "ok", "d.io CSI driver is not installed on the node"),
        ):
            self.assert_goes_to(name, where)
            (row,) = self.json("explain", "-f", CASES / f"{name}.yaml")["pods"]
            self.assertEqual([each["reasons"] for each in row["rejected"].values()], [[reason]])
        self.assert_goes_to("gt", "n1")
        self.assert_goes_to("gt-running", "n2")

    def test_what_a_resized_pod_holds(self):
        for name in "pod-resize", "init-resize", "dra-cpu":
            self.assert_none_placed(name, "Insufficient cpu")
        self.assert_goes_to("swap-resize", "n1")

    def test_both_names_of_a_class_draw_on_its_devices(self):
        result = self.run_case("dra-extended")
        self.assertEqual([row["device"] for row in result["placements"][0]["devices"]], ["g0"])
        self.assertIn("cannot allocate all claims", pending(result)["default/q"])

    def test_scores(self):
        def balance(*arguments):
            (row,) = self.json("explain", "-f", CASES / "balanced.yaml", *arguments)["pods"]
            return [row["scores"][name]["NodeResourcesBalancedAllocation"] for name in "ab"]

        self.assertEqual((balance(), balance(*NEWER)), ([85, 100], [77, 77]))
        for name, before, after in ("capacity-score", "small", "large"), ("image-volume", "n1", "n2"):
            self.assert_goes_to(name, before)
            self.assert_goes_to(name, after, *NEWER)

    def test_configurations_load(self):
        for name in "gang", "ndf", "point", "timeout":
            self.assert_goes_to("plain", "n1", "--profile", CASES / f"config-{name}.json")

    def test_a_configuration_may_enable_the_newer_plugins(self):
        enabled = [{"name": name} for name in ("GangScheduling", "DeferredPodScheduling")]
        header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
        config = self.write("config.json", header | {"profiles": [{"plugins": {"multiPoint": {"enabled": enabled}}}]})
        self.assert_none_placed("podgroup", "gang default/g cannot start", "--profile", config)
        self.assertIn("DeferredPodScheduling has no effect", self.run_case("plain", "--profile", config)["warnings"][0])

    def test_no_profile_splits_a_group(self):
        for name in "podgroup", "job", "topology", "podgroup-missing":
            self.assert_none_placed(name, "the profile batch")
        for name in "podgroup", "job":
            self.assert_none_placed(name, "2 of the 3", *BATCH)
        self.assert_none_placed("podgroup-missing", "PodGroup", *BATCH)
        for arguments in (), BATCH:
            self.assert_none_placed("workloadref", "spec.workloadRef", *arguments)

    def test_a_group_keeps_to_one_rack_and_is_evicted_whole(self):
        self.assertEqual(list(placed(self.run_case("topology", *BATCH)).values()), ["n1", "n1"])
        (row,) = self.run_case("disruption-all", *BATCH)["placements"]
        self.assertEqual(sorted(row["victims"]), ["default/v1", "default/v2"])

    def test_a_placed_pod_gets_its_nodes_zone(self):
        self.assertEqual(list(placed(self.run_case("topology-labels"))), ["default/a"])


class Rules(HoistTest):
    def test_features_count_only_once_some_node_declares_any(self):
        needy = pod("p", hostNetwork=True, hostUsers=False)
        self.assertEqual(len(placed(self.schedule([node("a"), needy]))), 1)
        newer = node("b")
        newer["status"]["declaredFeatures"] = ["SomethingElse"]
        self.assertEqual(placed(self.schedule([node("a"), newer, needy])), {})

    def test_gt_and_lt_compare_plain_integers(self):
        values = ["-5", "4", "5", "6", "06", "+6", "x"]
        nodes = [node(f"n{i}", taints=[{"key": "k", "value": v, "effect": "NoSchedule"}]) for i, v in enumerate(values)]
        pods = [pod(op.lower(), tolerations=[{"key": "k", "operator": op, "value": "5"}]) for op in ("Gt", "Lt")]
        rows = self.explain(nodes + pods)
        self.assertEqual((rows["default/gt"]["feasible"], rows["default/lt"]["feasible"]), (["n3"], ["n0", "n1"]))

    def test_a_basic_group_needs_no_gangs(self):
        group = resource("scheduling.k8s.io/v1beta1", "PodGroup", "g", spec={"schedulingPolicy": {"basic": {}}})
        self.schedule([node("a"), group, pod("p", schedulingGroup={"podGroupName": "g"})], status=0)


class NextKubernetes(HoistTest):
    def test_an_unknown_value_affects_its_pod_alone(self):
        term = {"matchExpressions": [{"key": "k", "operator": "Matches", "values": ["a.*"]}]}
        spread = {
            "maxSkew": 1,
            "topologyKey": "kubernetes.io/hostname",
            "whenUnsatisfiable": "Wait",
            "labelSelector": {},
        }
        for value, spec in {
            "Near": {"tolerations": [{"key": "k", "operator": "Near"}]},
            "Matches": {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}},
            "Wait": {"topologySpreadConstraints": [spread]},
        }.items():
            made = workload("Deployment", "made", 1, template("made", **spec))
            made["metadata"] |= ADMITTED
            cluster = [node("a"), pod("running", "3", on="a", metadata=ADMITTED, **spec), made]
            result = self.schedule(
                [*cluster, pod("odd", metadata=ADMITTED, **spec), pod("fits", "1"), pod("large", "2")]
            )
            self.assertEqual(list(placed(result)), ["default/fits"])
            for name in "odd", "made-0":
                self.assertIn(f'"{value}" is unknown', pending(result)[f"default/{name}"])
            self.assert_refused(["schedule", "-f", self.write("typo.json", [node("a"), pod("new", **spec)])], value)

    def test_an_unknown_taint_effect_keeps_pods_off(self):
        odd = node("a", taints=[{"key": "k", "effect": "NoStart"}])
        odd["metadata"] |= ADMITTED
        result = self.schedule([odd, node("b", "1"), pod("p", "1")])
        self.assertEqual(placed(result), {"default/p": "b"})
        self.assertIn("NoStart", result["warnings"][0])

    def test_an_unknown_field_of_a_pending_pod_gets_one_warning(self):
        known = {"dnsPolicy": "None", "containers": [container(tty=True)]}
        pods = [pod(f"p{i}", metadata=ADMITTED, gravity="low", **known) for i in range(3)]
        result = self.schedule([node("a"), pod("old", on="a", metadata=ADMITTED, colour="red"), *pods], status=0)
        (warning,) = result["warnings"]
        self.assertIn("spec.gravity: is unknown to this version of hoist", warning)
