"""Extenders in the offline commands. tests/live/test_extenders.py compares hoist with kube-scheduler."""

import base64
import ssl
import subprocess

from harness import HoistTest, node, pending, placed, pod, priority_class, resource
from mock_extender import KUBE_CONFIGURATION, MockExtender, extended

NODES = [node("a", "8"), node("b", "6"), node("c", "4")]


class Extenders(HoistTest):
    def setUp(self):
        super().setUp()
        self.mock = self.enterContext(MockExtender())

    def profile(self, *extenders, **more):
        return "--profile", self.write("kube.json", {**KUBE_CONFIGURATION, "extenders": extenders, **more})

    def test_none_is_called_unless_asked_and_the_pods_are_named(self):
        objects = [*NODES, pod("plain"), extended("gpu", "x", answers={"filter": "c"})]
        profile = self.profile(self.mock.entry("x"))
        for command in "schedule", "explain":
            result = self.json(command, "-f", self.write("cluster.json", objects), *profile)
            self.assertEqual(len(result["warnings"]), 1)
            self.assertIn(f"pod default/gpu is judged without extender {self.mock.url}/x", result["warnings"][0])
        self.assertEqual(self.mock.calls, [])
        result = self.schedule(objects, *profile, "--call-out")
        self.assertEqual((placed(result)["default/gpu"], result["warnings"]), ("c", []))
        self.assertEqual([call[:3] for call in self.mock.calls], [("gpu", "x", "filter")])
        explained = self.json("explain", "-f", "cluster.json", *profile, "--call-out")
        self.assertRegex(explained["warnings"][0], "may choose another node for pod default/gpu")
        self.assertEqual(len(self.mock.calls), 1)

    def test_each_pod_gets_its_own_answer_with_any_number_of_workers(self):
        pods = [extended(f"p{i}", "x", "100m", {"prioritize": "abc"[i % 3]}) for i in range(12)]
        pods += [
            extended("refused", "x", answers={"filter": "none"}),
            extended("failed", "x", answers={"filter": "error"}),
        ]
        for workers in 1, 3:
            result = self.schedule(
                [*NODES, *pods], *self.profile(self.mock.entry("x")), "--call-out", "--workers", workers
            )
            self.assertEqual(placed(result), {f"default/p{i}": "abc"[i % 3] for i in range(12)})
            self.assertIn("0/3 nodes are available: 3 the mock said no.", pending(result)["default/refused"])
            self.assertIn("/x, in filter: no luck", pending(result)["default/failed"])

    def test_it_chooses_among_victims(self):
        full = [pod(f"on-{each['metadata']['name']}", "4", on=each["metadata"]["name"]) for each in NODES[1:]]
        urgent = extended("urgent", "x", "4", {"preempt": "c"}, priorityClassName="high")
        objects = [*NODES[1:], *full, priority_class("high", 9), urgent]
        result = self.schedule(objects, *self.profile(self.mock.entry("x")), "--call-out")
        self.assertEqual([(row["node"], row["victims"]) for row in result["placements"]], [("c", ["default/on-c"])])
        self.assertIn("without the consent of plugin Extenders", result["warnings"][0])
        never = [{"plugins": {"postFilter": {"disabled": [{"name": "*"}]}}}]
        self.assertEqual(
            placed(self.schedule(objects, *self.profile(self.mock.entry("x"), profiles=never), "--call-out")), {}
        )

    def test_a_gang_is_not_placed_behind_its_back(self):
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "team", spec={"minMember": 2})
        members = [extended(name, "x", labels={"scheduling.x-k8s.io/pod-group": "team"}) for name in "pq"]
        gangs = [{"plugins": {"multiPoint": {"enabled": [{"name": "Coscheduling"}]}}}]
        result = self.schedule(
            [*NODES, group, *members], *self.profile(self.mock.entry("x"), profiles=gangs), "--call-out"
        )
        self.assertEqual(placed(result), {})
        self.assertIn("plugin Extenders chooses the node of each pod by itself", pending(result)["default/p"])

    def test_https(self):
        certificate, key = self.dir / "tls.crt", self.dir / "tls.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=mock"
        subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        mock = self.enterContext(MockExtender(tls=context))
        authority = base64.b64encode(certificate.read_bytes()).decode()
        for settings, trusted in [
            ({}, False),
            ({"enableHTTPS": True}, True),
            ({"enableHTTPS": True, "tlsConfig": {"caFile": str(certificate)}}, False),
            ({"enableHTTPS": True, "tlsConfig": {"caData": authority, "serverName": "mock"}}, True),
        ]:
            with self.subTest(settings):
                result = self.schedule(
                    [NODES[0], extended("p", "x")], *self.profile(mock.entry("x", **settings)), "--call-out"
                )
                self.assertEqual(bool(placed(result)), trusted, pending(result))

    def test_bad_settings_are_refused(self):
        entry = self.mock.entry
        for extenders, fragment in [
            ([{"urlPrefix": "gpu-share"}], "extenders[0].urlPrefix: must start with http"),
            ([entry("x", weight=0)], "extenders[0].weight: must be above 0"),
            ([entry("x", filterverb="f")], 'did you mean "filterVerb"?'),
            ([entry("x", httpTimeout=30)], "must be a duration"),
            ([entry("x", bindVerb="b"), entry("y", bindVerb="b")], "only one extender may bind"),
            ([entry("x"), entry("x")], "another extender manages example.com/x"),
            ([entry("x", tlsConfig={"caFile": "none.pem"})], "cannot read none.pem"),
        ]:
            self.assert_refused(["profile", "show", self.profile(*extenders)[1]], "kube.json", fragment)
