"""However a cluster was saved, it gives the same result."""

import json

import yaml

from harness import HOST, REQUIRED, HoistTest, node, pending, placed, pod, resource, term

APART = {"podAntiAffinity": {REQUIRED: [term(HOST, app="web")]}}
NODES = [node("a", "2", labels={"city": "Zürich"}), node("b", "4")]
PODS = [
    pod("big", "3500m", "1Gi"),
    pod("local", "0.5", "1000000", nodeSelector={"city": "Zürich"}),
    pod("huge", "8"),
]
TEMPLATE = {"metadata": {"labels": {"app": "web"}}, "spec": pod("web", "1", affinity=APART)["spec"]}
WEB = resource(
    "apps/v1",
    "Deployment",
    "web",
    spec={"replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": TEMPLATE},
)
OBJECTS = [*NODES, *PODS, WEB]
AS_LIST = {"apiVersion": "v1", "kind": "List", "items": OBJECTS}
JSON = json.dumps(AS_LIST, indent=4, sort_keys=True, ensure_ascii=False) + "\n"
YAML = yaml.safe_dump_all(OBJECTS, allow_unicode=True)

RENDERED_CHART = """\
---
# Source: shop/templates/disabled.yaml
---
# Source: shop/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  script: |
    ---
    kind: Node
---
apiVersion: v1
kind: List
items:
- &pod
  apiVersion: v1
  kind: Pod
  metadata:
    name: big
    creationTimestamp: null
    annotations:
  spec: &spec
    tolerations: []
    affinity:
    containers:
    - &container
      name: main
      resources: {requests: {cpu: 3.5, memory: 1073741824}}  # numbers
- <<: *pod
  metadata: {name: local}
  spec:
    <<: *spec
    nodeSelector: {city: Zürich}
    containers: [{<<: *container, resources: {limits: {cpu: .5, memory: 1e+06}}}]
- {<<: *pod, metadata: {name: huge}, spec: {containers: [{resources: {requests: {cpu: 8}}}]}}
...
---
"""


def typed_list(kind, objects):
    items = [{key: value for key, value in item.items() if key not in ("kind", "apiVersion")} for item in objects]
    return json.dumps({"apiVersion": "v1", "items": items, "kind": f"{kind}List"})


def windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


class FileForms(HoistTest):
    def check(self, *paths, **options):
        result = self.json("schedule", *(word for path in paths for word in ("-f", path)), status=1, **options)
        # Only b has room for big, which leaves it too little for web. The second replica shuns the first.
        self.assertEqual(placed(result), {"default/big": "b", "default/local": "a", "default/web-0": "a"})
        self.assertEqual(list(pending(result)), ["default/huge", "default/web-1"])
        self.assertEqual(result["warnings"], [])
        return result

    def test_one_file(self):
        forms = {
            "JSON": JSON,
            "YAML": YAML,
            "a List in YAML": yaml.safe_dump(AS_LIST),
            "concatenated JSON": "".join(map(json.dumps, OBJECTS)),
            "JSON lines": "\n".join(map(json.dumps, OBJECTS)),
            "JSON between dashes": "\n---\n".join(map(json.dumps, OBJECTS)),
            "a bare array": json.dumps(OBJECTS, indent="\t"),
            "typed lists": typed_list("Node", NODES) + typed_list("Pod", PODS) + json.dumps(WEB),
            "JSON from Notepad": windows(JSON),
            "YAML from Notepad": windows(YAML),
            "JSON from PowerShell": windows(JSON).encode("utf-16-le"),
            "YAML from PowerShell": windows(YAML).encode("utf-16-le"),
            "concatenated JSON from PowerShell": windows("\n".join(map(json.dumps, OBJECTS))).encode("utf-16-le"),
            "joined YAML from Notepad": "---\r\n".join(windows(yaml.safe_dump(each)) for each in OBJECTS),
            "joined YAML from PowerShell": b"".join(
                windows(yaml.safe_dump(each, explicit_start=True)).encode("utf-16-le") for each in OBJECTS
            ),
            "big-endian UTF-16": windows(YAML).encode("utf-16-be"),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.check(self.write("cluster", content))

    def test_characters_of_two_utf16_units(self):
        """As JSON's escapes, which YAML lacks, and in a row so long that some buffer must end inside one."""
        for padding in ("", "x"):
            note = resource("v1", "ConfigMap", "note", data={"text": padding + "\U0001f680" * 50_000})
            for escaped in (True, False):
                text = json.dumps([note, *OBJECTS], ensure_ascii=escaped)
                for encoding in ("utf-8", "utf-16"):
                    with self.subTest(padding=padding, escaped=escaped, encoding=encoding):
                        self.check(self.write("cluster", text.encode(encoding)))

    def test_broken_utf16(self):
        start = "a: 1\nb: ".encode("utf-16")
        for rest in (b"x", b"\x3d\xd8", b"\x3d\xd8x\0\n\0"):
            self.assert_refused(["schedule", "-f", self.write("c.yaml", start + rest)], "c.yaml:2: is not valid UTF-16")

    def test_a_rendered_chart(self):
        chart = self.write("chart.yaml", RENDERED_CHART + yaml.safe_dump(WEB))
        self.assertEqual(self.check(self.write("nodes.json", NODES), chart)["skipped"], {"ConfigMap": 1})

    def test_standard_input(self):
        self.check("-", stdin=JSON)
        self.check(self.write("nodes.json", NODES), "-", stdin=yaml.safe_dump_all([*PODS, WEB]))

    def test_a_folder(self):
        self.write("all/1-nodes.json", NODES)
        self.write("all/2-pods.yml", yaml.safe_dump_all(PODS))
        self.write("all/3-chart/templates/web.yaml", yaml.safe_dump(WEB))
        for ignored in ("README.md", ".draft.yaml", ".git/config.json"):
            self.write(f"all/{ignored}", "{ not read")
        self.check(self.dir / "all")
        self.write("none/README.md", "")
        self.assert_refused(["schedule", "-f", "none"], "none: has no .json, .yaml or .yml file")

    def test_a_later_file_replaces_objects(self):
        earlier = self.write("earlier.json", [node("a", "64"), node("b", "1"), pod("big", "100")])
        self.check(earlier, self.write("later.json", JSON))

    def test_a_warning_names_its_place(self):
        text = "kind: Pod\nmetadata: {name: p}\nspec:\n  containers: [{}]\n  nodeselector: {disk: ssd}\n"
        done = self.hoist("schedule", "-f", self.write("nodes.json", NODES), "-f", self.write("p.yaml", text), status=0)
        self.assertRegex(done.stderr, r'p.yaml:5: Pod default/p: spec.nodeselector: .*did you mean "nodeSelector"')
