"""A member that hoist would never call does not compile, and the message says what is wanted."""

import subprocess

from harness import ROOT, HoistTest

MISTAKES = {
    "class Private { Verdict filter(Pod, Node) { return pass; } };": "`filter`, which must be public and look",
    "struct Overloaded { int score(Node); int score(Pod); };": "int score(const Shape&, hoist::Node)",
    "struct Template { void on_pod(auto&); };": "void on_pod(const hoist::PodEvent&, const Shape&)",
    "struct Final final { Permit permit(Pod); };": "hoist::Permit permit(hoist::PodState, const Shape&, hoist::Node)",
    "struct Base { protected: void on_timer(Time); }; struct Derived : Base {};": "void on_timer(hoist::Time)",
    "struct Capital { Verdict Filter(Pod, Node); };": "`Filter`. Name it `filter`",
    "struct Camel { Admission preFilter(PodState, auto&); };": "`preFilter`. Name it `pre_filter`",
}
NAMES = "Private, Overloaded, Template, Final, Derived, Capital, Camel"


class Members(HoistTest):
    def compile(self, classes, names):
        source = f"#include <hoist/plugin.hpp>\nusing namespace hoist;\n{classes}\nHOIST_PLUGINS({names})\n"
        command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/sdk/include", self.write("plugin.cpp", source)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_each_mistake_has_its_message(self):
        errors = [line for line in self.compile("\n".join(MISTAKES), NAMES).stderr.splitlines() if "error" in line]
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
