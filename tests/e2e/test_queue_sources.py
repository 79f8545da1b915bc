"""Where a queue tree comes from, and that no quota is lost in silence on the way."""

import base64
import gzip
import itertools
import json

from harness import HoistTest, container, node, pending, placed, pod, resource

VOLCANO, QUEUE_NAME = "scheduling.volcano.sh/v1beta1", "scheduling.volcano.sh/queue-name"
OLD, NEW = "2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"


def tree(queues, rules=""):
    return (
        f"partitions:\n- name: default\n  placementrules: [{rules}]\n  queues: [{{name: root, queues: [{queues}]}}]\n"
    )


def capped(cpus):
    return tree(f"{{name: default, resources: {{max: {{vcore: {cpus}}}}}}}")


def config_map(text=None, namespace="yunikorn", name="yunikorn-configs", created=None, binary=None):
    metadata = {"namespace": namespace, "creationTimestamp": created}
    return resource(
        "v1", "ConfigMap", name, metadata, data={"queues.yaml": text}, binaryData={"queues.yaml.gz": binary}
    )


def encoded(data):
    return base64.b64encode(data).decode()


def queue(name, created=None, status=None, **spec):
    return resource(VOLCANO, "Queue", name, {"creationTimestamp": created}, spec=spec, status=status)


def asking(name, queue_name, cpu="1", **fields):
    return pod(name, cpu, metadata={"annotations": {QUEUE_NAME: queue_name}}, **fields)


class QueueTest(HoistTest):
    def command(self, objects, *arguments):
        cluster = [node("n", "64", "256Gi", allocatable={"nvidia.com/gpu": "8"}), *objects]
        return ["schedule", "-f", self.write("cluster.json", cluster), "--profile", "batch", *arguments]

    def run_with(self, objects, *arguments):
        """(the JSON result, standard error)."""
        done = self.hoist(*self.command(objects, *arguments), "-o", "json")
        return json.loads(done.stdout), done.stderr

    def assert_left(self, cpus, objects, *arguments):
        """Checks the headroom that a pod which names no queue is offered. Returns standard error."""
        result, log = self.run_with([*objects, pod("p", "50")], *arguments)
        self.assertIn(f"cpu asked 50, left {cpus}.", pending(result).get("default/p", "placed"))
        return log


class ConfigMaps(QueueTest):
    def test_a_compressed_tree_counts_and_overrides_the_plain_one(self):
        whole = gzip.compress(capped(1).encode())
        joined = gzip.compress(capped(1)[:20].encode()) + gzip.compress(capped(1)[20:].encode())
        for binary in (encoded(whole), encoded(joined), base64.encodebytes(whole).decode()):
            self.assertEqual(self.assert_left(1, [config_map(binary=binary)]), "")
        both = config_map(capped(2), binary=encoded(whole))
        self.assertIn("queues.yaml is ignored", self.assert_left(1, [both]))
        self.assert_left(1, [], "--queues", self.write("queues.json", both))

    def test_a_bad_compressed_tree_is_an_error(self):
        whole = gzip.compress(capped(1).encode())
        for binary, cause in [
            ("not base64!", "is not valid base64"),
            (encoded(capped(1).encode()), "is not valid gzip"),
            (encoded(whole[:-9]), "it is cut short"),
            (encoded(gzip.compress(b" " * (17 << 20))), "more than the limit of 16 MiB"),
        ]:
            with self.subTest(cause):
                self.assert_refused(
                    self.command([config_map(binary=binary)]), "yunikorn-configs", "queues.yaml.gz", cause
                )

    def test_defaults_count_unless_configs_has_a_tree(self):
        defaults = config_map(capped(1), name="yunikorn-defaults")
        self.assertEqual(self.assert_left(1, [defaults]), "")
        self.assert_left(1, [defaults, config_map()])
        for objects in itertools.permutations([defaults, config_map(capped(2))]):
            self.assertEqual(self.assert_left(2, objects), "")
            self.assert_left(2, [], "--queues", self.write("queues.json", list(objects)))

    def test_a_tenant_cannot_displace_the_administrator(self):
        tenants = [config_map(capped(9), "aaa", created=NEW), config_map(capped(8), "bbb")]
        for name in ("yunikorn-configs", "yunikorn-defaults"):
            for objects in itertools.permutations([*tenants, config_map(capped(1), "ops", name, OLD)]):
                log = self.assert_left(1, objects)
                self.assertEqual(log.count("warning"), 1, log)
                self.assertIn(f"ConfigMap ops/{name} counts", log)
        self.assert_left(1, [config_map(capped(9), "aaa", created=OLD), config_map(capped(1), created=NEW)])

    def test_a_file_of_objects_without_a_tree_is_an_error(self):
        path = self.write("queues.json", [config_map()])
        self.assert_refused(self.command([], "--queues", path), "queues.json: has no ConfigMap with a queues.yaml")


class AsYuniKornReadsIt(QueueTest):
    def each_source(self, text):
        """(objects, arguments) that give the same tree."""
        yield [config_map(text)], []
        yield [], ["--queues", self.write("queues.yaml", text)]
        yield [], ["--queues", self.write("utf16.yaml", text.encode("utf-16"))]

    def test_names_and_amounts_are_text(self):
        for name in ("2024_01", "007", "no"):
            text = tree(f"{{name: {name}, resources: {{max: {{vcore: 010}}}}}}", f"{{name: fixed, value: {name}}}")
            for objects, arguments in self.each_source(text):
                result, log = self.run_with([*objects, pod("p", "9"), pod("q", "2")], *arguments)
                self.assertEqual((list(placed(result)), log), (["default/p"], ""))
                self.assertIn(f"queue root.{name} has too little headroom", pending(result)["default/q"])

    def test_filters_are_re2(self):
        queues = "{name: default}, {name: dev, resources: {max: {vcore: 1}}}"
        pods = [pod(user, "4", labels={"yunikorn.apache.org/username": user}) for user in ("dev42", "ops")]
        for pattern in (r"^dev\d+$", "(?i)^DEV"):
            text = tree(queues, f"{{name: fixed, value: dev, filter: {{type: allow, users: ['{pattern}']}}}}")
            result, _ = self.run_with([config_map(text), *pods])
            self.assertEqual(list(pending(result)), ["default/dev42"])

    def test_what_yunikorn_tolerates_is_one_warning_and_the_quota_holds(self):
        for more, properties, warning in [
            ("", "preemption.delay: 30", '"30" is not a duration'),
            ("", "application.sort.policy: priority", 'unknown value "priority"'),
            ("", "priority.offset: 2147483648", "is not a whole number"),
            ("", "preemption.policy: never", 'unknown value "never"'),
            ("memory: 10 Gi", "", '"10 Gi" is read as 10Gi'),
        ]:
            text = tree(f"{{name: default, properties: {{{properties}}}, resources: {{max: {{vcore: 1, {more}}}}}}}")
            for objects, arguments in self.each_source(text):
                with self.subTest(warning):
                    log = self.assert_left(1, objects, *arguments)
                    self.assertEqual((log.count("warning"), log.count(warning)), (1, 1), log)

    def test_a_quota_that_would_not_bind_as_meant_gets_a_warning(self):
        nested = tree("{name: default}, {name: a, queues: [{name: b}]}")
        for text, labels, warning in [
            (capped(0), {}, "a list of only zeros counts as no limit"),
            (nested, {"queue": "a.b"}, "a.b, which means root.a_dot_b"),
        ]:
            self.assertIn(warning, self.run_with([config_map(text), pod("p", "1", labels=labels)])[1])


class Volcano(QueueTest):
    def test_the_pod_group_outweighs_the_pod_and_the_pod_its_namespace(self):
        queues = [queue(name, capability={"cpu": 1}) for name in ("default", "a", "b", "c")]
        space = resource("v1", "Namespace", "team", {"annotations": {QUEUE_NAME: "c"}})
        group = resource(VOLCANO, "PodGroup", "g", {"namespace": "team"}, spec={"minMember": 1, "queue": "a"})
        member = pod(
            "team/member", "2", metadata={"annotations": {QUEUE_NAME: "b", "scheduling.k8s.io/group-name": "g"}}
        )
        pods = [member, asking("team/own", "b", "2"), pod("team/plain", "2"), pod("other", "2", labels={"queue": "a"})]
        messages = pending(self.run_with([*pods, group, space, *queues])[0])
        for name, path in {"team/member": "a", "team/own": "b", "team/plain": "c", "default/other": "default"}.items():
            self.assertIn(f"queue root.{path} has too little headroom", messages[name])

    def test_a_hierarchy_in_any_order_with_dots_and_a_capability_above_the_parent_s(self):
        queues = [
            queue("root", capability={"cpu": "5"}),
            queue("ml.example.com", parent="root", capability={"cpu": "3"}, weight=1, reclaimable=True),
            queue("train", parent="ml.example.com", capability={"cpu": "9"}, status={"state": "Open"}),
        ]
        pods = [asking("a", "train", "3"), asking("b", "train"), pod("c", "3"), asking("d", "ml.example.com")]
        for objects in itertools.permutations(queues):
            result, log = self.run_with([*objects, *pods])
            self.assertEqual((list(placed(result)), log), (["default/a"], ""))
            self.assertIn("root.ml_dot_example_dot_com.train has too little", pending(result)["default/b"])
            self.assertIn("queue root has too little headroom: cpu asked 3, left 2", pending(result)["default/c"])
            self.assertIn("is a parent, and takes no pods", pending(result)["default/d"])

    def test_zero_is_no_limit_for_cpu_and_forbids_a_gpu(self):
        gpu = pod("gpu", containers=[container(requests={"nvidia.com/gpu": "1"})])
        result, _ = self.run_with([queue("default", capability={"cpu": 0, "nvidia.com/gpu": 0}), pod("cpu", "9"), gpu])
        self.assertEqual(list(placed(result)), ["default/cpu"])
        self.assertIn("nvidia.com/gpu asked 1, left 0", pending(result)["default/gpu"])

    def test_what_is_not_enforced_gets_a_warning_and_the_capability_holds(self):
        children = [queue(name, parent="p", deserved={"cpu": 2}) for name in "ab"]
        for fields, others, warning in [
            ({"weight": 3}, [], "Queue default: spec.weight is not enforced"),
            ({"priority": 10}, [], "spec.priority is not enforced"),
            ({"affinity": {"nodeGroupAffinity": {}}}, [], "spec.affinity is not enforced"),
            ({"dequeueStrategy": "fifo"}, [], "spec.dequeueStrategy is not enforced"),
            ({"capabilty": {"cpu": 1}}, [], "spec.capabilty is not enforced"),
            ({"guarantee": {"resource": {"cpu": 1}}}, [], "other queues may borrow it"),
            ({"status": {"state": "Closed"}}, [], "status.state Closed is not enforced"),
            ({"deserved": {"cpu": 2}}, [], "deserves more than its capability"),
            ({"parent": "gone"}, [], "its parent gone does not exist"),
            ({"parent": "default"}, [], "its parents form a cycle"),
            ({}, [queue("p", deserved={"cpu": 3}), *children], "Queue p: its children together deserve more"),
        ]:
            with self.subTest(warning):
                log = self.assert_left(1, [queue("default", capability={"cpu": 1}, **fields), *others])
                self.assertEqual((log.count("warning"), log.count(warning)), (1, 1), log)

    def test_a_bad_queue_is_an_error(self):
        self.assert_refused(self.command([queue("a", capability={"cpu": "lots"})]), "Queue a", "spec.capability.cpu")

    def test_a_queue_name_without_any_queue_gets_a_warning(self):
        result, log = self.run_with([asking("p", "a"), asking("q", "b")])
        self.assertEqual((len(placed(result)), log.count("there is no Queue object")), (2, 1), log)

    def test_a_yunikorn_tree_outweighs_queues_unless_a_tenant_could_have_added_it(self):
        older = queue("default", OLD, capability={"cpu": 1})
        for objects, arguments in [
            ([older, config_map(capped(2), created=NEW)], []),
            ([older], ["--queues", self.write("queues.yaml", capped(2))]),
            ([queue("default", NEW, capability={"cpu": 1}), config_map(capped(2), "ops", created=OLD)], []),
            ([queue("default", OLD), config_map(capped(2), "ops", created=NEW)], []),
        ]:
            self.assertIn("Volcano's Queues are not enforced", self.assert_left(2, objects, *arguments))
        log = self.assert_left(1, [older, config_map(capped(9), "tenant", created=NEW)])
        self.assertIn("ConfigMap tenant/yunikorn-configs is not enforced", log)

    def test_a_volcano_queue_name_asks_a_yunikorn_tree_for_that_queue(self):
        queues = "{name: default}, {name: a, resources: {max: {vcore: 1}}}, {name: b, resources: {max: {vcore: 1}}}"
        text = tree(queues, "{name: provided}, {name: fixed, value: b}")
        messages = pending(self.run_with([config_map(text), asking("p", "a", "2"), asking("q", "default", "2")])[0])
        self.assertIn("queue root.a has", messages["default/p"])
        self.assertIn("queue root.b has", messages["default/q"])
