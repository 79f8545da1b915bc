"""`--report`, as far as it can be tested without a browser. tests/slow/report_page draws the pages."""

import json
from html.parser import HTMLParser

from harness import HoistTest, node, pod

HOSTILE = "</script><!--<img src=x onerror=alert(1)>{{data}}\x1b[31m"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
CLUSTER = [node("a", zone="east"), node("b", zone="west"), pod("old", "1", on="a"), pod("new", "4"), pod("vast", "9")]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], {}, {}
        self.feed(text)
        self.title, *sections = json.loads(self.texts["data"])
        self.sections = {section["type"]: section for section in sections}

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes = dict(attributes)

    def handle_data(self, data):
        self.texts.setdefault(self.attributes.get("id"), data)


def cpu(page):
    return next(each["requested"] for each in page.sections["heat_map"]["resources"] if each["name"] == "cpu")


class Report(HoistTest):
    def page(self, objects, command, *arguments):
        self.output = self.hoist(command, "-f", self.write("cluster.json", objects), *arguments, "--report", "p.html")
        return Page((self.dir / "p.html").read_text())

    def test_each_command_maps_the_nodes_as_it_left_them(self):
        page = self.page(CLUSTER, "schedule")
        self.assertEqual(
            page.title, {"command": "schedule", "summary": "Placed 1 of 2 pods on 1 node; 1 stays pending."}
        )
        self.assertEqual(page.sections["pending"]["groups"][0]["pods"], ["default/vast"])
        self.assertEqual(cpu(page), [[1000, 4000]])
        self.assertEqual(cpu(self.page(CLUSTER, "compare")), [[1000, 4000]] * 3)
        self.assertEqual(cpu(self.page(CLUSTER, "replay")), [[1000, 4000]])
        self.assertEqual(
            cpu(self.page(CLUSTER, "capacity", "--pod", self.write("p.json", [pod("p", "2")]))), [[3000, 4000]]
        )
        page = self.page(CLUSTER, "drain", "a")
        self.assertEqual(cpu(page), [[0, 1000]])
        self.assertEqual(page.sections["heat_map"]["panels"][0]["removed"], [1, 0])

    def test_names_stay_text_in_the_page_and_on_the_terminal(self):
        name = HOSTILE.replace("/", "")
        objects = [node(HOSTILE, labels={HOSTILE: HOSTILE}), node("b"), pod(name, "9"), pod(name + "2", on="b")]
        tags = self.page(CLUSTER, "schedule").tags
        wanted = self.write("p.json", [pod(name, "1")])
        for command in (["schedule"], ["compare"], ["replay"], ["drain", "b"], ["capacity", "--pod", wanted]):
            with self.subTest(command[0]):
                page = self.page(objects, *command)
                self.assertEqual(page.tags, tags)
                self.assertEqual(page.sections["heat_map"]["nodes"], [SHOWN, "b"])
                self.assertIn("\\x1b[31m", self.output.stdout)
                self.assertNotIn("\x1b", self.output.stdout + self.output.stderr)

    def test_a_wrong_path_is_refused_and_loses_nothing(self):
        cluster = self.write("cluster.json", CLUSTER)
        before = cluster.read_text()
        self.assert_refused(["schedule", "-f", cluster, "--report", cluster], "must end in .html")
        self.assert_refused(["schedule", "-f", cluster, "--report", "missing/p.html"], "no folder")
        self.assert_refused(
            ["schedule", "-f", "missing.json", "--report", self.write("old.html", "old")], "missing.json"
        )
        self.assertEqual((cluster.read_text(), (self.dir / "old.html").read_text()), (before, "old"))
