"""Input past a limit of docs/input.md is refused within a cap on memory and time, and input within them is read."""

import json
import resource as limits
import subprocess

from harness import HOIST, HoistTest, container, node, placed, pod, resource

MIB = 1 << 20
MOST_MEMORY = 512 * MIB
MOST_CPU_SECONDS = 20
# Sanitizers reserve terabytes of address space.
SANITIZED = any(name in HOIST.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def cap():
    limits.setrlimit(limits.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
    if not SANITIZED:
        limits.setrlimit(limits.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))


def workload(kind, **spec):
    group = "batch/v1" if kind == "Job" else "apps/v1"
    return resource(group, kind, "many", spec={**spec, "template": {"spec": pod("p")["spec"]}})


class Limits(HoistTest):
    def run_capped(self, content):
        command = [HOIST, "schedule", "-f", self.write("input", content), "-o", "json"]
        return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120, check=False)

    def check(self, content, cause):
        done = self.run_capped(content)
        self.assertEqual(done.returncode, 2, done.stderr[:1000])
        self.assertRegex(done.stderr, rf"input:\d+: .*{cause}")
        self.assertLess(len(done.stderr), 1000)

    def test_size(self):
        cause = "larger than the limit of 32 MiB"
        self.check('{"a": "' + "x" * 40 * MIB, cause)
        self.check("a: " + "x" * 40 * MIB, cause)
        self.check('{"a": [' + "0," * 4 * MIB, cause)
        self.check("a:\n" + "- []\n" * 3 * MIB, cause)

    def test_nesting(self):
        for opening in ('{"a":', "[", "- "):
            with self.subTest(opening):
                self.check(opening * MIB, "deeper than the limit of 200")

    def test_aliases(self):
        cause = "aliases expand past the limit"
        for form in ("[{}]", "{{<<: [{}]}}"):
            levels = [f"l{i + 1}: &l{i + 1} " + form.format(", ".join([f"*l{i}"] * 9)) for i in range(30)]
            self.check("\n".join(["l0: &l0 {a: b}", *levels]), cause)
        self.check("- &big {kind: Other, text: " + "x" * MIB + "}\n" + "- *big\n" * 100_000, cause)

    def test_replicas(self):
        most = 2**31 - 1
        for many in (
            workload("Deployment", replicas=most),
            workload("StatefulSet", replicas=most),
            workload("Job", parallelism=most),
        ):
            self.check([node("a"), many], "past the limit of 1000000 pods")

    def test_entries(self):
        self.check([pod("p", containers=[{}] * 10_001)], "longer than the limit of 10000")
        requests = {f"example.com/r{i}": "1" for i in range(10_001)}
        self.check([pod("p", containers=[container(requests=requests)])], "limit of 10000 quantities")

    def test_a_long_list_of_large_objects_is_within_them(self):
        bulky = json.dumps(pod("@", "1m", metadata={"annotations": {"bulk": "x" * 2 * MIB}}))
        items = [json.dumps(node("a")), *(bulky.replace("@", f"p{i}") for i in range(20))]
        done = self.run_capped('{"items": [' + ",".join(items) + '], "kind": "List"}')
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(placed(json.loads(done.stdout))), 20)
