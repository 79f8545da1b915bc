"""What live tests share: one real control plane with configs/deploy/ applied, and `hoist serve` under its RBAC."""

import atexit
import functools
import json
import os
import re
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import harness
from control_plane import ApiError, ControlPlane, program
from harness import HOIST, ROOT, HoistTest, resource
from proxy import Proxy
from relay import Relay

PODS = "/api/v1/namespaces/default/pods"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"


def pod(name, cpu="1", **fields):
    made = harness.pod(name, cpu, **{"schedulerName": "hoist", **fields})
    return {key: value for key, value in made.items() if value}


def held_node(made):
    """The node that hoist merely holds for a pod, if any."""
    return next((c["message"] for c in made["status"].get("conditions", []) if c["type"] == "hoist.dev/NodeHeld"), None)


def nominated_node(made):
    return made["status"].get("nominatedNodeName") or held_node(made)


def eventually(probe, what, seconds=60):
    """Returns the first true result of `probe`. `what` may be a function, which is called only on failure."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"after {seconds} s, still waiting for {what() if callable(what) else what}")
        time.sleep(0.05)
    return result


def make_certificate(folder, name, subject):
    """Self-signed, so that it is its own authority."""
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", subject]
    subprocess.run([*command, "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
    return paths


class Plane(ControlPlane):
    """Also accepts a client certificate, and can restart its API server."""

    def spawn(self, name, argv):
        if name != "apiserver":
            return super().spawn(name, argv)
        self.client_certificate = make_certificate(self.dir, "client", "/CN=system:serviceaccount:kube-system:hoist")
        self._argv = [*argv, f"--client-ca-file={self.client_certificate[0]}"]
        self._server = super().spawn(name, self._argv)
        return self._server

    def restart_api_server(self):
        self._server.kill()
        self._server.wait()
        self._server = super().spawn("apiserver", self._argv)
        eventually(self._is_ready, "the API server", 90)

    def _is_ready(self):
        self.reconnect()
        try:
            return self.call("GET", "/readyz")
        except (OSError, ApiError):
            return False

    def kubectl(self, *arguments, stdin=None):
        command = [program("kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.dir}/cache", *arguments]
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout

    def install_kind(self, api_version, kind, plural, scope="Namespaced"):
        """Defines a custom resource that takes any fields."""
        group, version = api_version.split("/")
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        definition = {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        }
        approval = {"annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}}
        name = f"{plural}.{group}"
        self.apply(resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, approval, spec=definition))
        self.kubectl("wait", "--for=condition=Established", f"crd/{name}")

    def apply(self, *objects):
        self.kubectl("apply", "-f", "-", stdin="".join(map(json.dumps, objects)))


@functools.cache
def shared_plane(*gates):
    plane = Plane(*gates).__enter__()
    atexit.register(plane.__exit__)
    plane.kubectl("apply", "-f", ROOT / "configs/deploy")
    plane.token = plane.kubectl("create", "token", "hoist", "--namespace=kube-system").strip()
    plane.cluster = json.loads(plane.kubeconfig.read_text())["clusters"][0]["cluster"]
    return plane


def isolated_environment(folder):
    """Nothing in it leads to a cluster or a proxy that the test did not start."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "KUBECONFIG": "",
        "KUBERNETES_SERVICE_HOST": "",
    }


def kubeconfig(cluster, user):
    return {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    }


class Replica:
    """One `hoist serve`, which listens on a port of its own. `command` replaces the start of its command line."""

    def __init__(self, folder, config, arguments, env=None, command=(HOIST, "serve", "--listen=0")):
        self.may_exit_with = ()
        self._log = config.with_suffix(".log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)],
                stderr=log,
                cwd=folder,
                env=isolated_environment(folder) | {"KUBECONFIG": str(config)} | (env or {}),
            )

    @property
    def log(self):
        return self._log.read_text()

    def wait_for_log(self, pattern, count=1):
        return eventually(lambda: re.findall(pattern, self.log)[count - 1 :], lambda: f"{pattern!r} in:\n{self.log}")[0]

    def get(self, path):
        """(status, text)."""
        self.wait_for_log("listening on ")
        address = re.findall(r"listening on (\S+)", self.log)[-1]  # a restart takes a new port
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://{address}{path}", timeout=20) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        rows = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.get("/metrics")[1], re.MULTILINE)
        return sum(float(value) for given, value in rows if all(f'{k}="{v}"' in given for k, v in labels.items()))

    def resident_mib(self):
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def kill(self):
        self.process.kill()
        self.process.wait()


class LiveTest(HoistTest):
    """Each test starts with an empty cluster."""

    gates = ()  # or one text of feature gates, for a control plane of its own

    def setUp(self):
        super().setUp()
        self.plane = shared_plane(*self.gates)
        self.plane.reconnect()  # the server closes a connection that has been idle for long
        self.replicas = []
        self.addCleanup(self._clear_cluster)

    def _clear_cluster(self):
        self.plane.call("DELETE", f"{PODS}?gracePeriodSeconds=0")
        self.plane.call("DELETE", "/api/v1/nodes")
        for name in "hoist", "kube-scheduler":
            self.plane.call("DELETE", f"{LEASES}?fieldSelector=metadata.name%3D{name}")

    def hoist(self, *arguments, env=None, **options):
        return super().hoist(*arguments, env=isolated_environment(self.dir) | (env or {}), **options)

    def kubeconfig(self, user=None, cluster=None):
        content = kubeconfig(cluster or self.plane.cluster, user or {"token": self.plane.token})
        return self.write(f"kubeconfig-{time.monotonic_ns()}.json", content)

    def proxy(self, rule=None):
        return self.enterContext(Proxy(self.plane, rule))

    def relay(self, socks=False):
        return self.enterContext(Relay(self.plane, socks))

    def serve(self, *arguments, proxy=None, user=None, cluster=None, **options):
        config = self.kubeconfig(user, {"server": proxy.url} if proxy else cluster)
        replica = Replica(self.dir, config, arguments, **options)
        self.addCleanup(self._retire, replica)
        self.replicas.append(replica)
        return replica

    def _retire(self, replica):
        replica.kill()
        self.assertIn(replica.process.returncode, (0, 1, -9, *replica.may_exit_with), replica.log)
        self.assertNotIn(self.plane.token, replica.log)

    def create(self, *objects):
        """Removes them after the test."""
        for made in objects:
            if made["kind"] not in ("Pod", "Node"):
                self.addCleanup(self.plane.remove, made)
        return self.plane.create_all(list(objects))

    def delete_pod(self, name):
        self.plane.remove(pod(name))

    def get_pod(self, name):
        return self.plane.call("GET", f"{PODS}/{name}")

    def pods(self):
        return self.plane.call("GET", PODS)["items"]

    def bindings(self):
        return {p["metadata"]["name"]: p["spec"]["nodeName"] for p in self.pods() if "nodeName" in p["spec"]}

    def condition(self, name, kind="PodScheduled"):
        return next((c for c in self.get_pod(name)["status"].get("conditions", []) if c["type"] == kind), {})

    def events(self, uid):
        path = f"/apis/events.k8s.io/v1/namespaces/default/events?fieldSelector=regarding.uid%3D{uid}"
        return self.plane.call("GET", path)["items"]

    def eventually(self, probe, what, seconds=60):
        """As `eventually`, with the end of each replica's log in a failure."""
        return eventually(probe, lambda: "\n".join([what, *(r.log[-3000:] for r in self.replicas)]), seconds)

    def wait_until_ready(self, replica):
        self.eventually(lambda: replica.get("/readyz") == (200, "ok"), "hoist to be ready")

    def wait_until_unready(self, replica, cause):
        self.eventually(lambda: re.search(cause, replica.get("/readyz")[1]), f"{cause!r} in /readyz")
        self.assertEqual((replica.get("/readyz")[0], replica.metric("hoist_ready")), (503, 0))

    def node_of(self, name):
        return self.eventually(lambda: self.get_pod(name)["spec"].get("nodeName"), f"{name} to be bound")

    def wait_for_refusal(self, name, fragment):
        self.eventually(lambda: fragment in self.condition(name).get("message", ""), f"{fragment!r} on {name}")
        return self.condition(name)
