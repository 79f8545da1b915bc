"""The build reports a member that hoist would never call, and says what is wanted."""

import subprocess

from harness import ROOT, HoistTest, node, pod

MISTAKES = {
    "class Private { Verdict filter(Pod, Node) { return pass; } };": "`filter`, which must be public and look",
    "class Scorer { Verdict filter(Pod, Node); public: int score(Pod, Node); };": "`filter`, which must be public",
    "struct Overloaded { int score(Node); int score(Pod); };": "int score(const Shape&, hoist::Node)",
    "struct Template { void on_pod(auto&); };": "void on_pod(const hoist::PodEvent&, const Shape&)",
    "struct Final final { Permit permit(Pod); };": "hoist::Permit permit(hoist::PodState, const Shape&, hoist::Node)",
    "struct Base { protected: void on_timer(Time); }; struct Derived : Base {};": "void on_timer(hoist::Time)",
    "struct Capital { Verdict Filter(Pod, Node); };": "`Filter`. Name it `filter`",
    "struct Camel { Admission preFilter(PodState, auto&); };": "`preFilter`. Name it `pre_filter`",
}
NAMES = "Private, Scorer, Overloaded, Template, Final, Derived, Capital, Camel"


class Members(HoistTest):
    def compile(self, classes, names, flags=("-fsyntax-only",)):
        source = f"#include <hoist/plugin.hpp>\nusing namespace hoist;\n{classes}\nHOIST_PLUGINS({names})\n"
        command = ["c++", "-std=c++20", *flags, "-isystem", ROOT / "sdk/include", self.write("plugin.cpp", source)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_each_mistake_has_its_message(self):
        errors = [line for line in self.compile("\n".join(MISTAKES), NAMES).stderr.splitlines() if "error" in line]
        self.assertEqual(len(errors), len(MISTAKES), errors)
        for mistake, message in MISTAKES.items():
            self.assertTrue(any(message in line for line in errors), (mistake, errors))

    def test_types_may_have_such_names_and_verdicts_may_be_constants(self):
        classes = """struct Filter {
          struct Score {};
          static constexpr const char* why = "no";
          static constexpr Verdict literal = reject("no"), pointer = reject(why);
          static Verdict filter(Pod, Node node) { return index(node) > 0 ? literal : Verdict{false, {}, "x"}; }
        };"""
        done = self.compile(classes, "Filter")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_plugin_that_works_may_have_helpers_with_such_names(self):
        classes = """class Helped {
          bool permit(Node node) const { return index(node) == batch; }
         public:
          uint32_t batch = 1;
          int Score(Pod, Node) { return 0; }
          Verdict filter(Pod, Node node) { return permit(node) ? pass : reject("no"); }
        };"""
        library = self.dir / "libhelped.so"
        built = self.compile(classes, "Helped", ("-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o", library))
        self.assertEqual(built.returncode, 0, built.stderr)
        profile = self.write("profile.json", {"plugins": [{"name": "Helped", "library": str(library)}]})
        cluster = self.write("cluster.json", [node("a"), node("b"), pod("p")])
        ran = self.hoist("schedule", "-f", cluster, "--profile", profile)
        self.assertRegex(ran.stdout, r"default/p +b")
        for output in built.stderr, ran.stderr:
            self.assertIn("`permit`, which must be public and look like this: hoist::Permit permit(", output)
            self.assertIn("`Score`. Name it `score`", output)
            self.assertNotIn("`batch`", output)
