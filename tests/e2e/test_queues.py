"""Queue trees through the command line. tests/queues has the rules themselves."""

import json

from harness import ROOT, HoistTest, node, pending, placed, pod, resource

SAMPLE = ["-f", ROOT / "examples/teams", "--queues", ROOT / "configs/queues.yaml"]


def tree(*queues, root=None, **partition):
    top = {"name": "root", "queues": list(queues), **(root or {})}
    return {"partitions": [{"name": "default", "queues": [top], **partition}]}


def queue(name, *children, guaranteed=None, most=None, **fields):
    resources = {key: {"vcore": cpus} for key, cpus in {"guaranteed": guaranteed, "max": most}.items() if cpus}
    return {"name": name, "resources": resources, "queues": list(children), **fields}


def job(name, path, cpu="1", **fields):
    return pod(name, cpu, labels={"yunikorn.apache.org/queue": f"root.{path}"}, **fields)


def config_map(content, namespace="yunikorn"):
    data = {"queues.yaml": json.dumps(content)}
    return resource("v1", "ConfigMap", "yunikorn-configs", {"namespace": namespace}, data=data)


class Sources(HoistTest):
    cluster = (node("n"), job("p", "a", "3"))

    def test_a_file_implies_the_batch_profile_and_a_refusal_filters_no_node(self):
        result = self.schedule([*self.cluster], "--queues", self.write("q.yaml", tree(queue("a", most=2))), status=1)
        message = "0/1 nodes are available: queue root.a has too little headroom: cpu asked 3, left 2."
        self.assertEqual(pending(result), {"default/p": message})
        plugins = result["stats"]["plugins"]
        self.assertEqual(plugins["Headroom"]["pre_filter_calls"], 1)
        self.assertEqual({each["nodes_filtered"] for each in plugins.values()}, {0})

    def test_the_config_map_counts_under_batch_wherever_it_is_in_the_input(self):
        limit = config_map(tree(queue("a", most=2)), "ops")
        self.schedule([*self.cluster, limit], "--profile", "batch", status=1)
        self.schedule([limit, *self.cluster], "--profile", "batch", status=1)
        self.schedule([*self.cluster], "--profile", "batch", status=0)
        self.schedule([*self.cluster, limit], status=0)

    def test_a_file_outweighs_the_config_map_and_may_itself_be_one(self):
        objects = [*self.cluster, config_map(tree(queue("a", most=2)))]
        roomy = config_map(tree(queue("a")))
        for content in (tree(queue("a")), roomy, {"apiVersion": "v1", "kind": "List", "items": [roomy]}):
            self.schedule(objects, "--queues", self.write("q.yaml", content), status=0)

    def test_of_several_config_maps_yunikorn_s_counts_or_the_chosen_one(self):
        objects = [*self.cluster, config_map(tree(queue("a")), "aaa"), config_map(tree(queue("a", most=2)))]
        done = self.hoist("schedule", "-f", self.write("c.json", objects), "--profile", "batch", status=1)
        self.assertIn("several namespaces have a yunikorn-configs", done.stderr)
        chosen = {"extends": "batch", "plugins": [{"name": "Headroom", "args": {"namespace": "aaa"}}]}
        self.schedule(objects, "--profile", self.write("p.json", chosen), status=0)

    def test_a_misspelt_resource_gets_a_warning(self):
        misspelt = self.write("q.yaml", tree(queue("a", resources={"max": {"vcores": 1}})))
        done = self.hoist("schedule", "-f", self.write("c.json", [*self.cluster]), "--queues", misspelt, status=0)
        self.assertIn("vcores limits nothing", done.stderr)

    def test_a_file_as_people_save_it(self):
        text = "\ufeff# quotas\r\npartitions:\r\n- name: default\r\n  queues:\r\n  - name: A\r\n    properties:\r\n"
        text += "    resources:\r\n      max:\r\n        vcore: 2500m\r\n        memory: 1G\r\n"
        result = self.schedule([*self.cluster], "--queues", self.write("q.yaml", text))
        self.assertIn("cpu asked 3, left 2500m", pending(result)["default/p"])


class BadTrees(HoistTest):
    def command(self, content):
        return ["schedule", "-f", self.write("c.json", [node("n")]), "--queues", self.write("q.yaml", content)]

    def test_the_error_names_the_file_the_queue_and_the_cause(self):
        ann = {"users": ["ann"], "maxresources": {"vcore": 9}}
        pair = queue("a", guaranteed=3), queue("b", guaranteed=3)
        cases = [
            (queue("p", guaranteed=5, most=4), "queue root.p: guaranteed cpu 5 is above its max (4)"),
            (queue("p", queue("m", queue("a", most=5)), most=4), "root.p.m.a: max cpu 5 is above the max of root.p"),
            (queue("p", *pair, guaranteed=5), "root.p: its children's total guaranteed cpu 6 is above its own"),
            (queue("p", queue("m", *pair), most=5), "root.p.m: its children's total guaranteed cpu 6 is above the max"),
            (queue("p", queue("a", maxapplications=3), maxapplications=2), "root.p.a: maxapplications 3 is above"),
            (queue("p", queue("a"), queue("A")), "queue root.p.a: is defined twice"),
            (queue("p", queue("a.b")), 'root.p: queues[0].name: "a.b" must be'),
            (queue("p", most="lots"), 'root.p: resources.max.vcore: "lots" is not a quantity'),
            (queue("p", most=-1), "is not a quantity of 0 or more"),
            (queue("p", resource={}), 'queue root.p: unknown key "resource"'),
            (queue("p", most="Gi"), '"Gi" is not a quantity'),
            (queue("p", maxapplications="few"), 'maxapplications: "few" is not a whole number'),
            (queue("p", parent="maybe"), 'parent: must be true or false, not "maybe"'),
            (queue("p", most=4, limits=[ann]), "root.p: a limit's maxresources cpu 9 is above its max"),
            (queue("p", limits=[ann, ann]), "root.p: user ann has two limits"),
            (queue("p", limits=[{"maxapplications": 1}]), "names no users and no groups"),
        ]
        for bad, cause in cases:
            with self.subTest(cause):
                self.assert_refused(self.command(tree(bad)), "q.yaml", cause)

    def test_faults_outside_the_queues(self):
        cases = [
            (tree(queue("a"), root={"resources": {"max": {"vcore": 1}}}), "queue root: it takes no resources"),
            (tree(queue("a"), placementrules=[{"name": "fixed", "value": "b"}]), "root.b: a fixed placement rule"),
            (tree(queue("a"), placementrules=[{"name": "tag"}]), "placementrules[0].value: is missing"),
            (tree(queue("a"), placementrules=[{"name": "user", "filter": {"users": ["(a"]}}]), "not a regular"),
            ({"partitions": []}, "partitions: is empty"),
            ({"queues": []}, 'unknown key "queues"'),
            ("partitions: [", "q.yaml"),
            ("", "q.yaml"),
        ]
        for content, cause in cases:
            with self.subTest(content):
                self.assert_refused(self.command(content), "q.yaml", cause)

    def test_a_bad_config_map_is_named(self):
        path = self.write("c.json", [node("n"), config_map(tree(queue("a", guaranteed=5, most=4)))])
        self.assert_refused(["schedule", "-f", path, "--profile", "batch"], "yunikorn/yunikorn-configs", "root.a")

    def test_what_is_not_enforced_gets_one_warning_each(self):
        leaf = queue("a", submitacl="ann", adminacl="*", properties={"quota.preemption.delay": "1m"})
        done = self.hoist(*self.command(tree(leaf, nodesortpolicy={"type": "binpacking"})), "--workers", 2, status=0)
        self.assertEqual(done.stderr.count("is not enforced"), 3, done.stderr)
        for setting in ("root.a: submitacl", "quota.preemption.delay", "nodesortpolicy"):
            self.assertIn(setting, done.stderr)


class Sample(HoistTest):
    def test_speech_reclaims_its_guarantee_and_no_more(self):
        result = self.json("schedule", *SAMPLE, status=1)
        victims = {row["pod"]: row["victims"] for row in result["placements"] if row["victims"]}
        self.assertEqual(victims, {"speech/decode-0": ["vision/train-3"], "speech/decode-1": ["vision/train-2"]})
        self.assertEqual(pending(result).keys(), {"speech/decode-2", "ann/sweep"})
        self.assertIn("ann/notebook", placed(result))
        figures = {(m["name"], m["resource"], m["quantity"]): m["amount"] for m in result["measures"]}
        self.assertEqual(figures["root.research.speech", "cpu", "used"], 8000)

    def test_the_table_shows_use_against_guarantee_and_max(self):
        done = self.hoist("schedule", *SAMPLE, status=1)
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"QUEUE +RESOURCE +USED +GUARANTEED +MAX\n")
        self.assertRegex(done.stdout, r"root\.research +cpu +20 +16 +20\n")
        self.assertRegex(done.stdout, r"root\.sandbox\.ann +cpu +1 +2\n")

    def test_explain_shows_a_refusal_and_a_preemption(self):
        reason = "queue root.sandbox.ann has too little headroom: cpu asked 3, left 2"
        self.assertIn(reason, self.hoist("explain", "sweep", *SAMPLE, status=1).stdout)
        sweep, decode = self.json("explain", "sweep", "decode-0", *SAMPLE)["pods"]
        self.assertEqual(sweep["rejected"]["worker-1"], {"plugin": "Headroom", "reasons": [reason]})
        self.assertNotIn("preemption", sweep)
        self.assertEqual(decode["preemption"]["victims"], ["vision/train-3"])


class Workers(HoistTest):
    def test_they_fill_each_queue_exactly(self):
        queues = self.write("q.yaml", tree(queue("p", queue("a", most=30), queue("b"), most=100), queue("c", most=7)))
        objects = [node(f"n{i}") for i in range(40)]
        objects += [job(f"{path[-1]}-{i}", path) for i in range(120) for path in ("p.a", "p.b", "c")]
        for workers in (1, 2, 8):
            with self.subTest(workers):
                result = self.schedule(objects, "--queues", queues, "--workers", workers)
                counts = {name: sum(f"/{name}-" in each for each in placed(result)) for name in "abc"}
                self.assertEqual((counts["a"] + counts["b"], counts["c"]), (100, 7))
                self.assertLessEqual(counts["a"], 30)
                self.assertEqual((result["stats"]["proposals_accepted"], len(pending(result))), (107, 253))
