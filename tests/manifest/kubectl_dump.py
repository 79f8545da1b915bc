"""A real API server admits the manifests, and kubectl dumps them. hoist must judge each pod alike from either.

tests/slow/kubectl_dump runs this.
"""

import json
import subprocess
import unittest

from control_plane import ControlPlane, program
from harness import ROOT, ZONE, HoistTest, container, pod, resource, term

KINDS = (
    "nodes,pods,namespaces,services,priorityclasses,runtimeclasses,limitranges,pdb,deployments,replicasets,"
    "statefulsets,daemonsets,jobs,pv,pvc,storageclasses,csinodes,csidrivers,csistoragecapacities"
)


def workload(kind, name, **spec):
    rules = {
        "topologySpreadConstraints": [{**term(ZONE, app=name), "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}]
    }
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container("300m")], **rules}}
    spec |= {"selector": {"matchLabels": {"app": name}}, "template": template}
    return resource("apps/v1", kind, name, {"namespace": "ranged"}, spec=spec)


CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
LIMITS = [{"type": "Container", "defaultRequest": {"cpu": "700m"}, "max": {"cpu": "3", "memory": "3Gi"}}]
DEFAULT_CLASS = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
# What the recorded cases lack. The second list is applied once admission knows the first.
SETTINGS = [
    resource("v1", "Namespace", "ranged"),
    resource("v1", "LimitRange", "usual", {"namespace": "ranged"}, spec={"limits": LIMITS}),
    resource(
        "storage.k8s.io/v1",
        "StorageClass",
        "usual",
        DEFAULT_CLASS,
        provisioner="disk.csi.example.com",
        volumeBindingMode="WaitForFirstConsumer",
    ),
]
WORK = [
    resource("v1", "PersistentVolumeClaim", "data", {"namespace": "ranged"}, spec=CLAIM),
    pod("ranged/bare"),
    pod("ranged/stored", "1", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]),
    workload("Deployment", "web", replicas=2),
    workload("StatefulSet", "db", replicas=2, volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}]),
    workload("DaemonSet", "agent"),
]


class KubectlDump(HoistTest):
    def judgements(self, path):
        return {
            row["pod"]: (sorted(row["feasible"]), row["scores"], row.get("message"), row.get("preemption"))
            for row in self.json("explain", "-f", path)["pods"]
        }

    def check(self, case):
        cluster = json.loads((ROOT / "tests/conformance/cases" / case / "cluster.json").read_text())["items"]
        expected = self.judgements(self.write("manifests.json", cluster + SETTINGS + WORK))
        self.assertLessEqual({"ranged/bare", "ranged/web-1", "ranged/db-1"}, expected.keys())
        with ControlPlane() as plane:

            def kubectl(*arguments):
                options = ["--kubeconfig", plane.kubeconfig, "--cache-dir", self.dir / "cache"]
                return subprocess.check_output([program("kubectl"), *options, *arguments], text=True)

            plane.create_all(cluster)
            for objects in (SETTINGS, WORK):
                kubectl("apply", "-f", self.write("more.json", objects))
            for form in ("json", "yaml"):
                with self.subTest(form):
                    dump = kubectl("get", KINDS, "-A", "--show-managed-fields", "-o", form)
                    self.assertIn("managedFields", dump)
                    self.assertEqual(self.judgements(self.write(f"dump.{form}", dump)), expected)

    def test_mixed(self):
        self.check("mixed-0")

    def test_volumes(self):
        self.check("volumes-0")


if __name__ == "__main__":
    unittest.main(warnings="ignore")  # ControlPlane leaves its sockets to the collector
