"""What profiles bring to plugins: sources, inputs and third-party plugins; and `profile show` and `--schema`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import jsonschema

from harness import BUILD, HoistTest, node, pending, placed, pod, resource
from mock_extender import KUBE_CONFIGURATION

LOAD_AWARE = BUILD / "examples/load_aware"
SAMPLES = BUILD / "tests/sdk/libsdk_samples.so"
CLUSTER = [node("a", "8"), node("b"), pod("p", "1")]


class Sources(HoistTest):
    def profile(self, **source):
        sources = [{"name": "load", **source}]
        return "--profile", self.write(
            "conf/p.json", {"extends": str(LOAD_AWARE / "from-source.json"), "sources": sources}
        )

    def test_a_file_is_read_unless_the_input_has_the_source(self):
        self.write("conf/load.yaml", b"\xef\xbb\xbfa: 8\r\n")
        self.assertEqual(placed(self.schedule(CLUSTER, *self.profile(file="load.yaml"))), {"default/p": "b"})
        recorded = resource("hoist.dev/v1", "Source", "load", data={"a": "0", "b": "4"})
        self.assertEqual(
            placed(self.schedule([*CLUSTER, recorded], *self.profile(file="load.yaml"))), {"default/p": "a"}
        )

    def test_a_url_is_read_only_if_asked(self):
        asked = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b'{"a": "8"}')

            def log_message(self, *_):
                asked.append(self.path)

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(server.shutdown)
        profile = self.profile(url=f"http://127.0.0.1:{server.server_port}/load?x=1")
        self.assertIn("the input lacks the source load", self.schedule(CLUSTER, *profile)["warnings"][0])
        self.assertEqual(asked, [])
        self.assertEqual(placed(self.schedule(CLUSTER, *profile, "--call-out")), {"default/p": "b"})
        self.assertEqual(asked, ["/load?x=1"])

    def test_a_source_that_cannot_be_read_is_a_warning(self):
        for name, content, fragment in [
            ("none", None, "none"),
            ("cut", '{"a": ', "its content"),
            ("huge", "x" * (3 << 20), ""),
        ]:
            if content:
                self.write(f"conf/{name}", content)
            self.assertRegex(
                self.schedule(CLUSTER, *self.profile(file=name))["warnings"][0],
                f"cannot read the source load: .*{fragment}",
            )
        lacking = {
            "extends": str(LOAD_AWARE / "profile.json"),
            "plugins": [{"name": "LoadAware", "args": {"source": "x"}}],
        }
        self.assertIn(
            'reads the source "x"', self.schedule(CLUSTER, "--profile", self.write("p.json", lacking))["warnings"][0]
        )

    def test_bad_sources_are_refused(self):
        for source, fragment in [
            ({}, 'give either "url" or "file"'),
            ({"url": "ftp://127.0.0.1/x"}, "sources[0].url"),
            ({"file": "f", "period": 5}, "expected a duration"),
            ({"file": "f", "period": "1ms"}, "from 100ms to 24h"),
        ]:
            self.assert_refused(["profile", "show", self.profile(**source)[1]], fragment)


class Inputs(HoistTest):
    def test_any_named_file(self):
        profile = self.write("p.json", {"plugins": [{"name": "Declaring", "library": str(SAMPLES)}]})
        command = ["schedule", "-f", self.write("cluster.json", CLUSTER), "--profile", profile, "--input"]
        notes = self.write("notes.txt", "a: b: {not YAML")
        self.assertIn("the notes say a: b: {not YAML", self.hoist(*command, f"notes={notes}").stderr)
        self.assert_refused([*command, f"other={notes}"], 'no plugin of the chosen profiles reads "other"')
        self.assert_refused([*command, notes], "expected NAME=FILE")


class ThirdPartyPlugins(HoistTest):
    BUSY = tuple(resource("metrics.k8s.io/v1beta1", "NodeMetrics", name, usage={"cpu": "3"}) for name in "ab")

    def configuration(self):
        plugins = {"filter": {"enabled": [{"name": "LoadAware"}]}}
        return {
            **KUBE_CONFIGURATION,
            "profiles": [{"plugins": plugins, "pluginConfig": [{"name": "LoadAware", "args": {"limit": 0.1}}]}],
        }

    def assert_it_runs(self, *arguments):
        self.assertIn(
            "2 node(s) were too busy", pending(self.schedule([*CLUSTER, *self.BUSY], *arguments))["default/p"]
        )

    def test_on_the_search_path_or_through_a_profile(self):
        kube = self.write("kube.json", self.configuration())
        self.assert_refused(["profile", "show", kube], "filter.enabled[0].name: unknown plugin", "search path")
        self.assert_it_runs("--profile", kube, "--plugin-dir", LOAD_AWARE)
        entry = {"name": "LoadAware", "library": str(LOAD_AWARE / "libload_aware.so")}
        self.assert_it_runs("--profile", self.write("p.json", {"extends": "kube.json", "plugins": [entry]}))

    def test_in_a_config_map(self):
        data = {"README": "notes", "config.yaml": json.dumps(self.configuration())}
        wrapped = self.write("map.json", resource("v1", "ConfigMap", "scheduler", data=data))
        self.assert_it_runs("--profile", wrapped, "--plugin-dir", LOAD_AWARE)
        empty = self.write("map.json", resource("v1", "ConfigMap", "scheduler", data={"a": "1", "b": "2"}))
        self.assert_refused(["profile", "show", empty], "map.json: data: expected one entry")


class Show(HoistTest):
    def test_each_setting_has_its_file(self):
        changes = [
            {"name": "NodeResourcesFit", "weight": 7, "before": "NodeName"},
            {"name": "TaintToleration", "disable": ["score"]},
        ]
        file = self.write("mine.json", {"extends": "binpack", "plugins": changes})
        (profile,) = self.json("profile", "show", file)["profiles"]
        plugins = {plugin["name"]: plugin for plugin in profile["plugins"]}
        fit, order = plugins["NodeResourcesFit"], list(plugins)
        self.assertEqual(order[order.index("NodeResourcesFit") + 1], "NodeName")
        self.assertNotIn("ImageLocality", order)
        self.assertNotIn("score", plugins["TaintToleration"]["extension_points"])
        self.assertEqual((fit["weight"], fit["args"]["scoringStrategy"]["type"]), (7, "MostAllocated"))
        origins = {key: origin.rpartition("/")[2] for key, origin in fit["set_by"].items()}
        expected = {
            "enabled": "default",
            "library": "default",
            "args.scoringStrategy": "binpack",
            "weight": "mine",
            "position": "mine",
        }
        self.assertEqual(origins, {key: f"{name}.json" for key, name in expected.items()})
        table = self.hoist("profile", "show", file).stdout
        self.assertRegex(table, r"NodeResourcesFit +weight +\S*mine.json +7")
        self.assertRegex(table, r"NodeResourcesFit +args.scoringStrategy +binpack \(bundled\) +.*MostAllocated")

    def test_the_schema_knows_plugins_and_their_arguments(self):
        schema = json.loads(self.hoist("plugin", "list", "--schema", "--plugin-dir", LOAD_AWARE).stdout)
        is_valid = jsonschema.Draft7Validator(schema).is_valid
        for file in [*(BUILD / "share/hoist/profiles").glob("*.json"), LOAD_AWARE / "from-source.json"]:
            jsonschema.validate(json.loads(file.read_text()), schema)
        self.assertTrue(is_valid({"plugins": [{"name": "Mine", "library": "mine", "args": {"any": 1}}]}))
        self.assertFalse(is_valid({"plugins": [{"name": "NodePort"}]}))
        self.assertFalse(is_valid({"plugins": [{"name": "LoadAware", "args": {"limt": 1}}]}))
