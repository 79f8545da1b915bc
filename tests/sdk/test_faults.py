"""What the offline commands say of a plugin that crashes, hangs or is mistaken."""

from harness import BUILD, HoistTest, node, placed, pod

UNSOUND = BUILD / "tests/sdk/libunsound.so"
SAMPLES = BUILD / "tests/sdk/libsdk_samples.so"


def marked(made, **faults):
    made["metadata"]["annotations"] = {f"example.com/{call}": how for call, how in faults.items()}
    return made


class Faults(HoistTest):
    def last_words(self, objects, *arguments, command="schedule", **args):
        entry = {"name": "Unsound", "library": str(UNSOUND), "args": args}
        profile = self.write("profile.json", {"extends": "default", "plugins": [entry]})
        cluster = self.write("cluster.json", [node("a"), node("b"), pod("sound"), *objects])
        done = self.hoist(command, "-f", cluster, "--profile", profile, "--call-timeout=1", *arguments, status=3)
        return done.stderr.splitlines()[-1].removeprefix("hoist: error: plugin Unsound ")

    def test_the_plugin_the_call_and_the_pod_are_named(self):
        for call, how, what in [
            ("filter", "crash", "crashed (Segmentation fault)"),
            ("filter", "overflow", "crashed (Segmentation fault)"),
            ("compile", "abort", "crashed (Aborted)"),
            ("apply", "exit", "ended the process"),
            ("on_pod", "hang", "did not return within 1 s"),
        ]:
            with self.subTest(how):
                words = self.last_words([marked(pod("shop/bad"), **{call: how})])
                self.assertEqual(words, f"{what} in {call}, for pod shop/bad")

    def test_in_every_command_and_worker(self):
        bad = [marked(pod("bad"), filter="crash")]
        for command, *arguments in [
            ["explain"],
            ["replay"],
            ["compare", "--profile=spread"],
            ["schedule", "--workers=3"],
        ]:
            with self.subTest(command):
                self.assertRegex(self.last_words(bad, *arguments, command=command), "in filter.*, for pod default/bad$")

    def test_faults_without_a_pod(self):
        self.assertRegex(self.last_words([marked(node("c"), on_node="crash")]), "in on_node, for Node c$")
        self.assertRegex(self.last_words([], constructor="abort"), "in its constructor$")
        self.assertRegex(self.last_words([], constructor="thread"), "on a thread of its own$")


class Mistakes(HoistTest):
    def warnings(self, name, *arguments, **entry):
        profile = self.write(
            "p.json", {"extends": "default", "plugins": [{"name": name, "library": str(SAMPLES), **entry}]}
        )
        result = self.schedule([node("a"), pod("p")], "--profile", profile, *arguments)
        self.assertEqual(placed(result), {"default/p": "a"})
        return "\n".join(result["warnings"])

    def test_a_plugin_without_an_extension_point(self):
        self.assertIn("plugin Pointless has no extension point", self.warnings("Pointless"))
        checks = self.json("plugin", "check", SAMPLES, "--plugin=Pointless", status=1)["checks"]
        statuses = {row["check"]: row["status"] for row in checks if "plugin" in row}
        later = dict.fromkeys(["answers", "determinism", "undo", "caching", "cost"], "skipped")
        self.assertEqual(statuses, {"start": "failed", **later})

    def test_a_weight_without_a_score_and_a_score_with_a_fraction(self):
        self.assertIn("does not score, so its weight has no effect", self.warnings("Declaring", weight=3))
        self.assertIn("Fractional: its `score` returns a fraction", self.warnings("Fractional"))

    def test_paths_that_no_pod_has(self):
        for path, fragment in [
            ("spec.container.image", 'did you mean "containers"?'),
            ("spec.containers.imagePolicy", 'did you mean "imagePullPolicy"?'),
            ("metadata.label[app]", 'did you mean "labels"?'),
            ("metadata.labels.example.com/tier", "a key with dots goes in brackets"),
            ("labels.app", '"labels" is not a field there'),
        ]:
            self.assertIn(fragment, self.warnings("Declaring", args={"paths": [path]}))
        real = [
            "requests.cpu",
            "spec.hostIPC",
            "spec.containers.env.name",
            "spec.volumes.csi.driver",
            "status.qosClass",
        ]
        self.assertEqual(self.warnings("Declaring", args={"paths": [*real, "metadata.labels[a.b/c]"]}), "")

    def test_the_bundled_plugins_make_no_mistake(self):
        for profile in (BUILD / "share/hoist/profiles").glob("*.json"):
            self.hoist("profile", "show", profile.stem, "--strict", status=0)

    def test_a_thread_may_ask_for_a_callback(self):
        self.assertEqual(self.warnings("Threaded", "--workers=2"), "")
