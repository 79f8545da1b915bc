"""What end-to-end tests share: builders for Kubernetes objects, and a test case that runs the hoist binary.

ctest sets HOIST to the binary and puts this folder on PYTHONPATH: see hoist_python_tests in tests/CMakeLists.txt.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOIST = Path(os.environ.get("HOIST", ROOT / "build/bin/hoist")).resolve()
BUILD = HOIST.parents[1]
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED, PREFERRED = (f"{kind}DuringSchedulingIgnoredDuringExecution" for kind in ("required", "preferred"))


def resource(api_version, kind, name, metadata=None, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}


def node(name, cpu="4", memory="8Gi", *, zone=None, labels=None, allocatable=None, **spec):
    labels = {HOST: name, **({ZONE: zone} if zone else {}), **(labels or {})}
    status = {"allocatable": {"cpu": cpu, "memory": memory, "pods": "110", **(allocatable or {})}}
    return resource("v1", "Node", name, {"labels": labels}, spec=spec, status=status)


def container(cpu=None, memory=None, *, name="main", requests=None, **fields):
    wanted = {key: amount for key, amount in {"cpu": cpu, "memory": memory}.items() if amount is not None}
    return {"name": name, "image": "app:1", "resources": {"requests": wanted | (requests or {})}, **fields}


def pod(name, cpu=None, memory=None, *, on=None, labels=None, metadata=None, status=None, **spec):
    """`name` may be "namespace/name". With `on`, the pod runs on that node. Other keywords go into its spec."""
    namespace, _, name = name.rpartition("/")
    metadata = {"namespace": namespace or "default", "labels": labels or {}, **(metadata or {})}
    spec = {"containers": [container(cpu, memory)], **({"nodeName": on} if on else {}), **spec}
    return resource("v1", "Pod", name, metadata, spec=spec, status=status or {})


def template(app, cpu=None, memory=None, *, main=None, **spec):
    """A pod template. `main` has further fields of its one container."""
    return {
        "metadata": {"labels": {"app": app}},
        "spec": {"containers": [container(cpu, memory, **main or {})], **spec},
    }


def workload(kind, name, replicas, pod_template, **spec):
    """A Deployment, StatefulSet or DaemonSet, which selects its template's labels."""
    counts = {} if replicas is None else {"replicas": replicas}
    selector = {"matchLabels": pod_template["metadata"]["labels"]}
    return resource("apps/v1", kind, name, spec={**counts, "selector": selector, "template": pod_template, **spec})


def priority_class(name, value, **fields):
    return resource("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **fields)


def term(key, **labels):
    """An inter-pod affinity term, or the start of a spread constraint."""
    return {"topologyKey": key, "labelSelector": {"matchLabels": labels}}


def placed(result):
    """{pod: node}, from the JSON of `schedule` or a command like it."""
    return {row["pod"]: row["node"] for row in result["placements"]}


def pending(result):
    """{pod: message}, likewise."""
    return {row["pod"]: row["message"] for row in result["unschedulable"]}


class HoistTest(unittest.TestCase):
    """Each test runs in a folder of its own, `self.dir`."""

    maxDiff = None

    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="hoist-test-")))

    def write(self, name, content):
        """Writes bytes or text as they are, a list as a v1 List, and all else as JSON. Returns the path."""
        if isinstance(content, list):
            content = {"apiVersion": "v1", "kind": "List", "items": content}
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def hoist(self, *arguments, status=(0, 1), stdin="", env=None, binary=HOIST):
        """Runs hoist, and fails unless it exits with `status`, or one of them."""
        done = subprocess.run(
            [binary, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.dir,
            env=os.environ | (env or {}),
            timeout=120,
            check=False,
        )
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.hoist(*arguments, "-o", "json", **options).stdout)

    def schedule(self, objects, *arguments, **options):
        return self.json("schedule", "-f", self.write("cluster.json", objects), *arguments, **options)

    def explain(self, objects, *arguments, **options):
        """{pod: its explanation}."""
        result = self.json("explain", *arguments, "-f", self.write("cluster.json", objects), **options)
        return {row["pod"]: row for row in result["pods"]}

    def assert_refused(self, arguments, *fragments, **options):
        """Status 2, no result, and one error that holds every fragment."""
        done = self.hoist(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        self.assertEqual(done.stderr.count("hoist: error: "), 1, done.stderr)
        for fragment in fragments:
            self.assertIn(str(fragment), done.stderr)
