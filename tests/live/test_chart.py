"""Installs the Helm chart in the API server, and runs hoist with its Deployment's arguments, files and rights."""

import json
import re
import subprocess

from control_plane import program
from harness import BUILD, HOIST, ROOT, node, resource
from rig import LiveTest, isolated_environment, pod
from test_gangs import COSCHEDULING, VOLCANO
from test_queues import capped, config_map, job, tree

SPACE = "scheduling"


class Chart(LiveTest):
    def helm(self, *arguments, check=True):
        environment = isolated_environment(self.dir) | {"KUBECONFIG": str(self.plane.kubeconfig)}
        command = [program("helm"), f"--namespace={SPACE}", *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode == 0, check, done.stderr)
        return done

    def get(self, kind):
        return json.loads(self.plane.kubectl("get", kind, "hoist", f"--namespace={SPACE}", "--output=json"))

    def may(self, verb, kind):
        """`kind` is such as pods or pools.example.com."""
        plural, _, group = kind.partition(".")
        attributes = {"verb": verb, "resource": plural, "group": group}
        review = {"spec": {"user": f"system:serviceaccount:{SPACE}:hoist", "resourceAttributes": attributes}}
        return self.plane.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"][
            "allowed"
        ]

    def install_and_run(self, **values):
        self.helm(
            "install", "hoist", ROOT / "configs/chart", "--create-namespace", "-f", self.write("values.json", values)
        )
        self.addCleanup(self.helm, "uninstall", "hoist")
        spec = self.get("deployment")["spec"]["template"]["spec"]
        for name, text in self.get("configmap")["data"].items():
            self.write(f"etc/hoist/{name}", text)
        (self.dir / "plugins").mkdir()
        for copier in spec.get("initContainers", []):
            subprocess.run([*copier["command"][:-1], f"{self.dir}{copier['command'][-1]}"], check=True)
        arguments = [a.replace("=/", f"={self.dir}/").replace("=:10260", "=0") for a in spec["containers"][0]["args"]]
        token = self.plane.kubectl("create", "token", spec["serviceAccountName"], f"--namespace={SPACE}").strip()
        replica = self.serve(*arguments, user={"token": token}, command=[HOIST])
        self.wait_until_ready(replica)
        replica.wait_for_log("acquired")
        return replica

    def test_the_defaults_place_pods_with_the_fewest_rights(self):
        replica = self.install_and_run()
        self.create(node("a"), pod("web"))
        self.node_of("web")
        self.assertNotRegex(replica.log, "warning|error")
        self.assertEqual(self.get("poddisruptionbudget")["spec"]["minAvailable"], 1)
        kinds = "pods", "configmaps", "secrets", "podgroups.scheduling.volcano.sh"
        self.assertEqual([self.may("list", kind) for kind in kinds], [True, False, False, False])

    def test_a_queue_tree_a_plugin_and_its_kind(self):
        self.plane.install_kind("example.com/v1", "Pool", "pools", "Cluster")
        self.plane.call(
            "POST",
            "/apis/example.com/v1/pools",
            resource("example.com/v1", "Pool", "chart", spec={"seats": 1, "agreed": True}),
        )
        self.addCleanup(self.plane.call, "DELETE", "/apis/example.com/v1/pools/chart")
        replica = self.install_and_run(
            queues=tree(capped("a", 2)),
            profile={"plugins": [{"name": "Seats", "library": "pinning_a"}]},
            pluginImages=[{"image": "seats:1", "path": str(BUILD / "tests/live/libpinning_a.so")}],
            extraKinds=[{"apiGroup": "example.com", "resource": "pools", "patch": True}],
        )
        seated = job("seated", "a", metadata={"annotations": {"example.com/pool": "chart"}})
        self.create(node("a"), seated, job("large", "a", "3"))
        self.node_of("seated")
        self.assertEqual(self.get_pod("seated")["metadata"]["annotations"]["example.com/seat"], "0")
        self.wait_for_refusal("large", "too little headroom")
        self.assertNotRegex(replica.log, "warning|error")

    def test_batch_in_place_of_kube_scheduler_with_alerts(self):
        for kind in "PodMonitor", "PrometheusRule":
            self.plane.install_kind("monitoring.coreos.com/v1", kind, f"{kind.lower()}s")
        for api in COSCHEDULING, VOLCANO:
            self.plane.install_kind(api, "PodGroup", "podgroups")
        self.plane.install_kind(VOLCANO, "Queue", "queues", "Cluster")
        self.plane.apply(config_map(tree(capped("a", 2))))
        self.addCleanup(self.plane.kubectl, "delete", "configmap", "yunikorn-configs", "--namespace=kube-system")
        monitoring = {"enabled": True, "labels": {"release": "prometheus"}}
        replica = self.install_and_run(
            schedulerName="default-scheduler", profile={"extends": "batch"}, monitoring=monitoring
        )
        self.assertIn("acquired the lease kube-system/kube-scheduler", replica.log)
        self.create(node("a"), job("large", "a", "3", schedulerName="default-scheduler"))
        self.wait_for_refusal("large", "too little headroom")
        self.assertFalse(self.may("list", "configmaps"))
        self.assertNotRegex(replica.log, "warning|error")

        rule = self.get("prometheusrule")
        self.assertEqual(rule["metadata"]["labels"]["release"], "prometheus")
        for alert in rule["spec"]["groups"][0]["rules"]:
            (metric,) = re.findall(r'(\w+)\{job="scheduling/hoist"', alert["expr"])
            self.assertIn(f"# TYPE {metric} ", replica.get("/metrics")[1])

    def test_each_bundled_profile_gets_the_rights_of_its_plugins(self):
        profiles = [path.stem for path in (ROOT / "configs/profiles").glob("*.json")]
        self.assertIn("batch-pack", profiles)
        for profile in profiles:
            plugins = self.hoist("profile", "show", profile).stdout
            values = f"--set=image.repository=hoist,profile.extends={profile}"
            rendered = self.helm("template", ROOT / "configs/chart", values).stdout
            for plugin, kind in ("Headroom", "priorityclasses"), ("Gangs", "hypernodes"):
                self.assertEqual(kind in rendered, f" {plugin} " in plugins, (profile, plugin))

    def test_a_misspelt_value_is_refused(self):
        self.assertIn("queue", self.helm("template", ROOT / "configs/chart", "--set=queue.a=1", check=False).stderr)
