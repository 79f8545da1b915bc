#!/usr/bin/env python3
"""A throwaway Kubernetes control plane on loopback: etcd and kube-apiserver, no kubelets.

    control_plane.py COMMAND [ARG...]    run COMMAND with KUBECONFIG set, then tear down

Needs etcd, kube-apiserver and kube-scheduler on PATH or in $KUBE_BIN (see README.md).
$KUBE_GATES, such as DRADeviceTaints=true, sets feature gates in both Kubernetes programs.
"""

import http.client
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Object = dict[str, Any]

# kind -> (API prefix, plural, namespaced), in the order in which kinds must be created.
KINDS = {
    "Namespace": ("/api/v1", "namespaces", False),
    "PriorityClass": ("/apis/scheduling.k8s.io/v1", "priorityclasses", False),
    "RuntimeClass": ("/apis/node.k8s.io/v1", "runtimeclasses", False),
    "StorageClass": ("/apis/storage.k8s.io/v1", "storageclasses", False),
    "Node": ("/api/v1", "nodes", False),
    "CSINode": ("/apis/storage.k8s.io/v1", "csinodes", False),
    "PersistentVolume": ("/api/v1", "persistentvolumes", False),
    "PersistentVolumeClaim": ("/api/v1", "persistentvolumeclaims", True),
    "Service": ("/api/v1", "services", True),
    "ReplicaSet": ("/apis/apps/v1", "replicasets", True),
    "StatefulSet": ("/apis/apps/v1", "statefulsets", True),
    "PodDisruptionBudget": ("/apis/policy/v1", "poddisruptionbudgets", True),
    "DeviceClass": ("/apis/resource.k8s.io/v1", "deviceclasses", False),
    "ResourceSlice": ("/apis/resource.k8s.io/v1", "resourceslices", False),
    "DeviceTaintRule": ("/apis/resource.k8s.io/v1alpha3", "devicetaintrules", False),
    "ResourceClaimTemplate": ("/apis/resource.k8s.io/v1", "resourceclaimtemplates", True),
    "ResourceClaim": ("/apis/resource.k8s.io/v1", "resourceclaims", True),
    "Pod": ("/api/v1", "pods", True),
}


class ApiError(RuntimeError):
    pass


def program(name: str) -> str:
    found = shutil.which(name, path=os.environ.get("KUBE_BIN")) or shutil.which(name)
    if not found:
        sys.exit(f"{name} is not on PATH or in $KUBE_BIN: see README.md beside this script")
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def collection_path(obj: Object) -> str:
    prefix, plural, namespaced = KINDS[obj["kind"]]
    namespace = obj["metadata"].get("namespace", "default")
    return f"{prefix}/namespaces/{namespace}/{plural}" if namespaced else f"{prefix}/{plural}"


def object_path(obj: Object) -> str:
    return f"{collection_path(obj)}/{obj['metadata']['name']}"


class ControlPlane:
    """Context manager. Every process that it starts ends with it."""

    def __init__(self, gates: str = "") -> None:
        gates = gates or os.environ.get("KUBE_GATES", "")
        self._gates = [f"--feature-gates={gates}"] if gates else []

    def __enter__(self) -> "ControlPlane":
        self.dir = Path(tempfile.mkdtemp(prefix="control-plane-"))
        self.kubeconfig = self.dir / "kubeconfig"
        self.port = free_port()
        self._tokens = {user: secrets.token_hex(16) for user in ("admin", "limited")}
        self._processes: list[subprocess.Popen] = []
        self._local = threading.local()
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.dir, ignore_errors=True)

    def spawn(self, name: str, argv: list[str]) -> subprocess.Popen:
        """Start a process whose output goes to NAME.log in self.dir."""
        with open(self.dir / f"{name}.log", "wb") as log:
            env = {**os.environ, "KUBECONFIG": str(self.kubeconfig)}
            self._processes.append(subprocess.Popen(argv, stdout=log, stderr=log, env=env))
        return self._processes[-1]

    def _start(self) -> None:
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.spawn(
            "etcd",
            [
                program("etcd"),
                f"--data-dir={self.dir}/etcd",
                "--unsafe-no-fsync",
                f"--listen-client-urls={etcd}",
                f"--advertise-client-urls={etcd}",
                f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}",
                f"--initial-cluster=default={peer}",
            ],
        )
        key = self.dir / "service-account.key"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (self.dir / "tokens.csv").write_text(
            "{admin},admin,admin,system:masters\n{limited},limited,limited\n".format(**self._tokens)
        )
        self.spawn(
            "apiserver",
            [
                program("kube-apiserver"),
                f"--etcd-servers={etcd}",
                f"--cert-dir={self.dir}/certs",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                f"--secure-port={self.port}",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                f"--token-auth-file={self.dir}/tokens.csv",
                "--authorization-mode=RBAC",
                f"--service-account-key-file={key}",
                f"--service-account-signing-key-file={key}",
                "--service-account-issuer=https://127.0.0.1",
                *self._gates,
                *(["--runtime-config=resource.k8s.io/v1alpha3=true"] if self._gates else []),
                # Both need controllers that do not run here.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            ],
        )
        self._authority = self.dir / "certs" / "apiserver.crt"
        self._write_kubeconfig(self.kubeconfig, "admin")
        deadline = time.monotonic() + 90
        while True:
            try:
                self.call("GET", "/readyz")
                self.call("GET", "/api/v1/namespaces/default")
                return
            except (OSError, ApiError):
                self._local.connection = None
                if time.monotonic() > deadline:
                    sys.exit("kube-apiserver did not start:\n" + (self.dir / "apiserver.log").read_text()[-2000:])
                time.sleep(0.2)

    def _write_kubeconfig(self, path: Path, user: str) -> None:
        path.write_text(
            json.dumps(
                {
                    "apiVersion": "v1",
                    "kind": "Config",
                    "current-context": "local",
                    "clusters": [
                        {
                            "name": "local",
                            "cluster": {
                                "server": f"https://127.0.0.1:{self.port}",
                                "certificate-authority": str(self._authority),
                            },
                        }
                    ],
                    "users": [{"name": user, "user": {"token": self._tokens[user]}}],
                    "contexts": [{"name": "local", "context": {"cluster": "local", "user": user}}],
                }
            )
        )

    def limited_kubeconfig(self, rules: list[Object]) -> Path:
        """The kubeconfig of a user who may do only what these RBAC rules allow."""
        rbac = "rbac.authorization.k8s.io"
        self.call("POST", f"/apis/{rbac}/v1/clusterroles", {"metadata": {"name": "limited"}, "rules": rules})
        self.call(
            "POST",
            f"/apis/{rbac}/v1/clusterrolebindings",
            {
                "metadata": {"name": "limited"},
                "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "limited"},
                "subjects": [{"apiGroup": rbac, "kind": "User", "name": "limited"}],
            },
        )
        self._write_kubeconfig(self.dir / "limited-kubeconfig", "limited")
        return self.dir / "limited-kubeconfig"

    def connect(self) -> http.client.HTTPSConnection:
        context = ssl.create_default_context(cafile=self._authority)
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=context, timeout=120)

    def reconnect(self) -> None:
        """Has this thread's next call open a new connection. The server closes one that is idle for long."""
        self._local.connection = None

    def headers(self, method: str = "GET") -> dict[str, str]:
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        return {"Authorization": f"Bearer {self._tokens['admin']}", "Content-Type": content}

    def call(self, method: str, path: str, body: Object | None = None) -> Any:
        if not getattr(self._local, "connection", None):
            self._local.connection = self.connect()
        payload = None if body is None else json.dumps(body).encode()
        self._local.connection.request(method, path, payload, self.headers(method))
        reply = self._local.connection.getresponse()
        text = reply.read().decode()
        if reply.status >= 300:
            raise ApiError(f"{method} {path}: {reply.status} {text[:600]}")
        return json.loads(text) if text.startswith("{") else text

    def create(self, obj: Object) -> Object:
        """Create an object with its status. A deletionTimestamp leaves a bound pod terminating."""
        stored = self.call("POST", collection_path(obj), obj)
        if "status" in obj and obj["kind"] != "Node":
            stored = self.call("PATCH", object_path(obj) + "/status", {"status": obj["status"]})
        if "deletionTimestamp" in obj["metadata"]:
            stored = self.call("DELETE", object_path(obj) + "?gracePeriodSeconds=3600")
        return stored

    def create_all(self, objects: list[Object]) -> list[Object]:
        stored: list[Object] = []
        objects = [obj for obj in objects if (obj["kind"], obj["metadata"]["name"]) != ("Namespace", "default")]
        with ThreadPoolExecutor(4) as pool:
            for kind in KINDS:
                stored += pool.map(self.create, [obj for obj in objects if obj["kind"] == kind])
                if kind in ("PriorityClass", "RuntimeClass"):
                    time.sleep(0.1)  # admission reads these from a cache
        return stored

    def remove(self, obj: Object) -> None:
        try:
            self.call("DELETE", object_path(obj) + "?gracePeriodSeconds=0")
        except ApiError as error:
            if ": 404 " not in str(error):
                raise

    def start_kube_scheduler(self, config: Object, *flags: str, kubeconfig: Path | None = None) -> subprocess.Popen:
        """Start the real kube-scheduler with `config` merged into its configuration."""
        path = self.dir / "scheduler.json"
        path.write_text(
            json.dumps(
                {
                    "apiVersion": "kubescheduler.config.k8s.io/v1",
                    "kind": "KubeSchedulerConfiguration",
                    "leaderElection": {"leaderElect": False},
                    "clientConnection": {
                        "kubeconfig": str(kubeconfig or self.kubeconfig),
                        "qps": 10000,
                        "burst": 10000,
                    },
                    **config,
                }
            )
        )
        return self.spawn(
            "scheduler",
            [program("kube-scheduler"), f"--config={path}", "--bind-address=127.0.0.1", *self._gates, *flags],
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with ControlPlane() as plane:
        sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, "KUBECONFIG": str(plane.kubeconfig)}).returncode)
