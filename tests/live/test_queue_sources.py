"""Queue trees from a live cluster's ConfigMaps and from Volcano's Queues."""

import base64
import gzip
import json

from harness import node, pending, resource
from rig import LiveTest, pod

BATCH = ("--profile=batch", "--scheduler-name=hoist")
VOLCANO = "scheduling.volcano.sh"


def tree(cpus):
    queues = [{"name": "default", "resources": {"max": {"vcore": cpus}}}]
    return json.dumps({"partitions": [{"name": "default", "queues": [{"name": "root", "queues": queues}]}]})


def config_map(name, **body):
    return resource("v1", "ConfigMap", name, {"namespace": "kube-system"}, **body)


class Sources(LiveTest):
    def delete(self, *what):
        self.plane.kubectl("delete", *what, "--namespace=kube-system", "--ignore-not-found")

    def message_offline(self, name):
        """What a snapshot of the cluster says of a pending pod."""
        self.hoist("snapshot", "snapshot.json", "--kubeconfig", self.plane.kubeconfig, status=0)
        return pending(self.json("schedule", "-f", "snapshot.json", "--profile=batch"))[f"default/{name}"]

    def test_a_tree_that_is_bad_at_start_refuses_pods_and_each_change_is_logged(self):
        self.addCleanup(self.delete, "configmap", "yunikorn-configs", "yunikorn-defaults")
        self.plane.apply(config_map("yunikorn-configs", data={"queues.yaml": tree("plenty")}))
        self.create(node("n", "8"), pod("p", "4"))
        replica = self.serve(*BATCH)
        self.wait_for_refusal("p", "kube-system/yunikorn-configs is invalid")
        replica.wait_for_log("no pod is scheduled, because.*plenty")

        self.plane.apply(config_map("yunikorn-configs", data={"queues.yaml": tree(1)}))
        replica.wait_for_log("loaded the queue tree of ConfigMap kube-system/yunikorn-configs")
        self.wait_for_refusal("p", "cpu asked 4, left 1")
        self.plane.apply(config_map("yunikorn-configs", data={"queues.yaml": tree(2)}))
        replica.wait_for_log("changed the queue tree")

        compressed = base64.b64encode(gzip.compress(tree(3).encode())).decode()
        self.plane.apply(config_map("yunikorn-defaults", binaryData={"queues.yaml.gz": compressed}))
        self.delete("configmap", "yunikorn-configs")
        self.wait_for_refusal("p", "cpu asked 4, left 3")
        self.assertIn("root.default has too little headroom", self.message_offline("p"))

        self.delete("configmap", "yunikorn-defaults")
        replica.wait_for_log("lost the queue tree of ConfigMap kube-system/yunikorn-defaults; no quota")
        self.assertEqual(self.node_of("p"), "n")

    def test_volcano_s_queues_count_from_when_they_are_installed(self):
        self.create(node("n", "8"), pod("first", "2"))
        replica = self.serve(*BATCH)
        self.assertEqual(self.node_of("first"), "n")

        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        definition = {
            "group": VOLCANO,
            "scope": "Cluster",
            "names": {"kind": "Queue", "plural": "queues"},
            "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": schema}],
        }
        crd = f"queues.{VOLCANO}"
        self.plane.apply(resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", crd, spec=definition))
        self.plane.kubectl("wait", "--for=condition=Established", f"crd/{crd}")
        path = f"/apis/{VOLCANO}/v1beta1/queues"
        self.plane.call(
            "POST", path, resource(f"{VOLCANO}/v1beta1", "Queue", "default", spec={"capability": {"cpu": 5}})
        )
        self.addCleanup(self.plane.call, "DELETE", f"{path}/default")
        replica.wait_for_log("loaded the queue tree of Volcano's Queues")

        self.create(pod("large", "4"))
        self.wait_for_refusal("large", "cpu asked 4, left 3")
        self.assertIn("root.default has too little headroom", self.message_offline("large"))
        self.assertIn('hoist_queue_held{queue="root.default",resource="cpu"} 0', replica.get("/metrics")[1])
