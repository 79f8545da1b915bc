"""New profiles and plugin code in a running `hoist serve`, and what plugins may ask of the API."""

import shutil
import signal
import threading

from harness import BUILD, node, resource
from rig import LiveTest, pod

POOLS = "/apis/example.com/v1/pools"
RBAC = "rbac.authorization.k8s.io"
SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}


def seated(name, **fields):
    return pod(name, metadata={"annotations": {"example.com/pool": "lab"}}, **fields)


class PluginTest(LiveTest):
    def setUp(self):
        super().setUp()
        self.create(node("a", "8"), node("b", "8"))
        self.install_library("a")

    def install_library(self, pinned):
        """Overwrites the file in place, as cp does."""
        shutil.copyfile(BUILD / f"tests/live/libpinning_{pinned}.so", self.dir / "libpinning.so")

    def profile(self, *plugins):
        entries = [{"name": name, "library": "./libpinning.so"} for name in plugins]
        return self.write("profile.json", {"name": "hoist", "extends": "default", "plugins": entries})

    def install_pools(self, **spec):
        definition = {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Pool", "plural": "pools"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": SCHEMA}],
        }
        rules = [{"apiGroups": ["example.com"], "resources": ["pools"], "verbs": ["list", "watch", "patch"]}]
        grant = {
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "pools"},
            "subjects": [{"kind": "ServiceAccount", "name": "hoist", "namespace": "kube-system"}],
        }
        self.plane.apply(
            resource(f"{RBAC}/v1", "ClusterRole", "pools", rules=rules),
            resource(f"{RBAC}/v1", "ClusterRoleBinding", "pools", **grant),
            resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "pools.example.com", spec=definition),
        )
        self.addCleanup(self.plane.kubectl, "delete", "crd", "pools.example.com")
        self.plane.kubectl("wait", "--for=condition=Established", "crd/pools.example.com")
        self.plane.call("POST", POOLS, resource("example.com/v1", "Pool", "lab", spec=spec))

    def place(self, made):
        self.create(made)
        return self.node_of(made["metadata"]["name"])


class Reload(PluginTest):
    def test_new_code_runs_when_a_library_is_overwritten(self):
        replica = self.serve("--profile", self.profile("Pinning"))
        self.assertEqual(self.place(pod("first", "8")), "a")
        self.create(pod("waiting"))
        self.wait_for_refusal("waiting", "node(s) were not a")
        self.install_library("b")
        self.assertEqual(self.node_of("waiting"), "b")
        self.assertEqual(replica.metric("hoist_reloads_total", result="success"), 1)

    def test_a_bad_version_is_logged_and_the_old_one_goes_on(self):
        replica = self.serve("--profile", self.profile("Pinning"))
        self.assertEqual(self.place(pod("first")), "a")
        self.write("libpinning.so", b"not a library")
        replica.wait_for_log("cannot reload.*libpinning.so")
        self.write("profile.json", '{"name": ')
        replica.wait_for_log("cannot reload.*profile.json", 1)
        self.assertEqual([self.place(pod(f"p{i}")) for i in range(2)], ["a", "a"])

        self.install_library("b")
        self.profile("Pinning")
        replica.process.send_signal(signal.SIGHUP)
        replica.wait_for_log("reloaded")
        self.assertEqual(self.place(pod("last")), "b")

    def test_a_library_may_arrive_after_the_profile_that_names_it(self):
        (self.dir / "libpinning.so").unlink()
        replica = self.serve("--profile", self.profile())
        replica.wait_for_log("scheduling\n")
        self.profile("Pinning")
        replica.wait_for_log("cannot reload.*libpinning.so")
        self.install_library("b")
        replica.wait_for_log("reloaded")
        self.assertEqual(self.place(pod("web")), "b")

    def test_the_old_version_runs_until_new_fields_and_kinds_are_listed(self):
        self.install_pools(seats=3, agreed=True)
        go = threading.Event()
        proxy = self.proxy(lambda exchange: exchange.path.startswith(POOLS) and not go.wait(30))
        replica = self.serve("--profile", self.profile("Pinning"), proxy=proxy)
        self.assertEqual(self.place(seated("before")), "a")
        self.profile("Seats")
        replica.wait_for_log("waits for that to be listed")
        self.assertEqual(self.place(seated("meanwhile")), "a")
        go.set()
        replica.wait_for_log("reloaded")

        self.assertEqual(self.place(seated("after")), "b")
        self.assertEqual(self.get_pod("after")["metadata"]["annotations"]["example.com/seat"], "2")
        self.create(seated("one-too-many"))
        self.wait_for_refusal("one-too-many", "had no seat")


class Annotations(LiveTest):
    def test_a_plugins_books_survive_a_reload_in_flight_and_a_restart(self):
        def share(name, milli):
            return pod(name, metadata={"annotations": {"example.com/gpu-milli": str(milli)}})

        profile = "--scheduler-name=hoist", "--profile", BUILD / "examples/gpu_sharing/profile.json"
        go = threading.Event()
        proxy = self.proxy(lambda exchange: exchange.bound_pod and not go.wait(60))
        self.create(node("a", labels={"example.com/gpu-count": "2"}), share("x", 700))
        first = self.serve(*profile, proxy=proxy)
        self.eventually(proxy.writes, "the binding to be sent")
        first.process.send_signal(signal.SIGHUP)
        first.wait_for_log("reloaded")
        self.create(share("y", 600))
        self.eventually(lambda: first.metric("scheduler_cache_size", type="assumed_pods") == 2, "the second decision")
        go.set()
        self.eventually(lambda: len(self.bindings()) == 2, "the bindings")
        first.kill()

        self.create(share("z", 400))
        self.serve(*profile)
        self.node_of("z")
        devices = [self.get_pod(name)["metadata"]["annotations"]["example.com/gpu-devices"] for name in "xyz"]
        self.assertEqual(devices, ["0", "1", "1"])


class CustomResources(PluginTest):
    def test_a_kind_may_be_installed_later_and_a_binding_waits_for_its_duties(self):
        replica = self.serve("--profile", self.profile("Seats"))
        self.place(pod("plain"))
        self.create(seated("seated"))
        self.wait_for_refusal("seated", "had no seat")
        self.assertNotRegex(replica.log, "warning|error")

        self.install_pools(seats=1)
        self.eventually(lambda: self.plane.call("GET", f"{POOLS}/lab")["spec"].get("asked"), "the patch")
        self.place(pod("overtaker"))
        self.assertNotIn("seated", self.bindings())
        self.plane.call("PATCH", f"{POOLS}/lab", {"spec": {"asked": None}})
        replica.wait_for_log("Pool lab was taken back")
        self.plane.call("PATCH", f"{POOLS}/lab", {"spec": {"agreed": True}})
        self.node_of("seated")
