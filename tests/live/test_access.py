"""Signing in to a real API server, and reading a cluster for the offline commands."""

import base64
import json
import time
from pathlib import Path

from harness import ZONE, container, node, pending, placed, priority_class, resource, term
from rig import LiveTest, make_certificate, pod

EXEC_VERSION = "client.authentication.k8s.io/v1"


def encoded(path):
    return base64.b64encode(Path(path).read_bytes()).decode()


class Credentials(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(node("a"), pod("web"))

    def test_client_certificate_and_a_server_name(self):
        certificate, key = self.plane.client_certificate
        cluster = {
            "server": self.plane.cluster["server"],
            "certificate-authority-data": encoded(self.plane.cluster["certificate-authority"]),
            "tls-server-name": "kubernetes.default.svc",
        }
        self.serve(cluster=cluster, user={"client-certificate": str(certificate), "client-key-data": encoded(key)})
        self.assertEqual(self.node_of("web"), "a")

    def test_a_rotated_token_file_is_read_again(self):
        second = self.plane.kubectl("create", "token", "hoist", "--namespace=kube-system")
        proxy = self.proxy()
        self.serve(proxy=proxy, user={"tokenFile": str(self.write("token", self.plane.token))})
        self.node_of("web")
        self.write("token", second)
        proxy.rule = lambda exchange: self.plane.token in exchange.headers["Authorization"] and exchange.answer(401)
        self.create(pod("later"))
        self.assertEqual(self.node_of("later"), "a")

    def test_an_exec_plugin_runs_again_before_its_token_expires(self):
        credential = {"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": {"token": self.plane.token}}
        credential["status"]["expirationTimestamp"] = "%s"
        script = f"#!/bin/sh\necho run >>\"$1\"\nprintf '{json.dumps(credential)}' $(date -u -d +2sec +%FT%TZ)\n"
        self.write("plugin.sh", script).chmod(0o755)
        runs = self.write("runs", "")
        user = {"exec": {"apiVersion": EXEC_VERSION, "command": "./plugin.sh", "args": [str(runs)]}}
        self.serve("--log-level=debug", user=user)
        self.node_of("web")
        before = runs.read_text().count("run")
        time.sleep(2)
        self.create(pod("later"))
        self.node_of("later")
        self.assertGreater(runs.read_text().count("run"), before)

    def test_an_untrusted_server_and_a_wrong_token_end_it_with_the_cause(self):
        stranger, _ = make_certificate(self.dir, "stranger", "/CN=stranger")
        for user, cluster, cause in [
            (None, self.plane.cluster | {"certificate-authority": str(stranger)}, "certificate"),
            (None, self.plane.cluster | {"tls-server-name": "other.test"}, "other.test"),
            (None, {"server": self.plane.cluster["server"]}, "certificate"),
            ({"token": "wrong-s3cret"}, None, "HTTP 401"),
        ]:
            for command in ("serve", "snapshot"):
                with self.subTest(command=command, cause=cause):
                    done = self.hoist(command, "--kubeconfig", self.kubeconfig(user, cluster), status=3)
                    self.assertIn(cause, done.stderr)
                    self.assertNotIn("s3cret", done.stderr)
        self.assertEqual(self.bindings(), {})

    def test_no_cluster_is_bad_usage(self):
        self.assert_refused(["serve"], "--kubeconfig")
        self.assert_refused(["serve", "--qps=nan"], "--qps")
        self.assert_refused(["serve"], "KUBECONFIG", "absent", env={"KUBECONFIG": str(self.dir / "absent")})


class Reading(LiveTest):
    def setUp(self):
        super().setUp()
        secretive = container("1", env=[{"name": "PASSWORD", "value": "s3cret"}], args=["--key=s3cret"])
        spread = [term(ZONE, app="web") | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        self.create(priority_class("urgent", 10), node("a", "2", zone="east"), node("b", "3", zone="west"))
        self.plane.apply(
            pod("running", on="b", labels={"app": "web"}, containers=[secretive]),
            pod("web", labels={"app": "web"}, topologySpreadConstraints=spread),
            pod("huge", "9"),
        )

    def test_a_cluster_its_snapshot_and_its_dump_give_the_same_answers(self):
        dump = self.write("dump.yaml", self.plane.kubectl("get", "nodes,pods", "-o", "yaml"))
        self.hoist("snapshot", "snapshot.json", env={"KUBECONFIG": str(self.plane.kubeconfig)})
        self.assertIn("s3cret", dump.read_text())
        self.assertNotIn("s3cret", (self.dir / "snapshot.json").read_text())
        expected = self.json("explain", "-f", dump)["pods"]
        self.assertEqual({row["pod"]: row["feasible"] for row in expected}, {"default/web": ["a"], "default/huge": []})
        for source in (["-f", "snapshot.json"], ["--kubeconfig", self.plane.kubeconfig]):
            explained = self.json("explain", "default/web", "default/huge", *source)["pods"]
            self.assertCountEqual(explained, expected)

    def test_a_snapshot_keeps_what_drain_and_replay_read(self):
        budget = resource("policy/v1", "PodDisruptionBudget", "b", spec={"selector": {}, "minAvailable": 1})
        self.create(budget, pod("timed", metadata={"annotations": {"hoist.dev/run-seconds": "5"}}))
        status = {"status": {"desiredHealthy": 1}}
        self.plane.call("PATCH", "/apis/policy/v1/namespaces/default/poddisruptionbudgets/b/status", status)
        snapshot = self.hoist("snapshot", "--kubeconfig", self.plane.kubeconfig).stdout
        self.assertIn('"desiredHealthy":1', snapshot)
        self.assertIn("hoist.dev/run-seconds", snapshot)

    def test_a_snapshot_tells_a_changed_environment_without_holding_it(self):
        def manifest(password):
            main = container(
                "1", env=[{"name": "PASSWORD", "value": password}], readinessProbe={"httpGet": {"port": 80}}
            )
            template = {"metadata": {"labels": {"app": "api"}}, "spec": {"containers": [main]}}
            return resource(
                "apps/v1", "Deployment", "api", spec={"selector": {"matchLabels": {"app": "api"}}, "template": template}
            )

        self.plane.kubectl("apply", "--validate=false", "-f", str(self.write("api.json", manifest("hunter2"))))
        self.addCleanup(self.plane.kubectl, "delete", "deployment", "api")
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "api-abc", "uid": "u", "controller": True}
        self.create(pod("api-abc-x", "1", on="a", labels={"app": "api"}, metadata={"ownerReferences": [owner]}))
        self.hoist("snapshot", "snapshot.json", "--kubeconfig", self.plane.kubeconfig)
        self.assertNotRegex((self.dir / "snapshot.json").read_text(), "hunter2|PASSWORD")
        for source in (["-f", "snapshot.json"], ["--kubeconfig", self.plane.kubeconfig]):
            for password, steps in (("hunter2", 0), ("hunter3", 2)):
                result = self.json("rollout", *source, "--apply", "-", "--strict", stdin=json.dumps(manifest(password)))
                self.assertEqual(result["workloads"][0]["steps"], steps)

    def test_the_api_servers_defaults_are_no_change_to_a_helm_release(self):
        env = [
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
        ]
        probes = {"livenessProbe": {"httpGet": {"port": "http"}}, "startupProbe": {"grpc": {"port": 81}}}
        main = container("0.5", "1024Mi", env=env, ports=[{"name": "http", "containerPort": 80}], **probes)
        main |= {"volumeMounts": [{"name": "a", "mountPath": "/a", "readOnly": False}], "securityContext": {}}
        volumes = [
            {"name": "a", "secret": {"secretName": "s"}},
            {"name": "b", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}},
            {"name": "c", "hostPath": {"path": "/c"}},
            {"name": "d", "emptyDir": {"sizeLimit": "1024Mi"}},
        ]
        init = [{"name": "init", "image": "registry.example.com:5000/init"}]
        spec = {"containers": [main], "initContainers": init, "volumes": volumes, "serviceAccountName": "x"}
        labels = {"app": "chart"}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}
        chart = resource(
            "apps/v1", "Deployment", "chart", {"labels": {"app.kubernetes.io/managed-by": "Helm"}}, spec=spec
        )
        self.plane.kubectl("create", "--validate=false", "-f", str(self.write("chart.json", chart)))
        self.addCleanup(self.plane.kubectl, "delete", "deployment", "chart")
        self.plane.kubectl("rollout", "restart", "deployment/chart")
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "chart-abc", "uid": "u", "controller": True}
        self.create(pod("chart-abc-x", on="a", labels=labels, metadata={"ownerReferences": [owner]}))
        command = ["rollout", "--kubeconfig", self.plane.kubeconfig, "--apply", "-", "--strict"]
        self.assertEqual(self.json(*command, stdin=json.dumps(chart))["workloads"][0]["steps"], 0)
        del main["livenessProbe"]
        self.assertEqual(self.json(*command, stdin=json.dumps(chart))["workloads"][0]["steps"], 2)

    def test_files_are_laid_over_the_cluster_and_nothing_is_written(self):
        template = {
            "metadata": {"labels": {"app": "new"}},
            "spec": {"containers": [container("2")], "priorityClassName": "urgent"},
        }
        spec = {"replicas": 2, "selector": {"matchLabels": {"app": "new"}}, "template": template}
        rollout = self.write("rollout.json", resource("apps/v1", "Deployment", "new", spec=spec))
        proxy = self.proxy()
        result = self.json("schedule", "--kubeconfig", self.kubeconfig(cluster={"server": proxy.url}), "-f", rollout)
        self.assertEqual(sorted(placed(result).values()), ["a", "b"])
        self.assertEqual(set(pending(result)), {"default/web", "default/huge"})
        self.assertEqual({method for method, _ in proxy.requests}, {"GET"})
