"""The pages of --report, as Chromium draws them. tests/slow/report_page runs this."""

import json
import os
import random
import time
import unittest
from pathlib import Path

from browser import Browser
from harness import HOST, ROOT, ZONE, HoistTest, node, pod, template, workload

SHOP = ROOT / "examples/shop"
STARVATION = ROOT / "examples/starvation"
HOSTILE = "<img src=x onerror=alert(1)></script><script>alert(2)</script><!--\"'&lt;"


def fleet(count):
    """Nodes in five zones, and pods that fill them unevenly."""
    rng = random.Random(count)
    objects = []
    for i in range(count):
        gpus = {"nvidia.com/gpu": "8"} if i % 10 == 0 else {}
        objects.append(
            node(f"n{i}", "32", "128Gi", zone=f"zone-{i % 5}", labels={"rack": f"r{i // 50}"}, allocatable=gpus)
        )
        objects.append(pod(f"old-{i}", str(rng.randint(1, 12 + 4 * (i % 5))), "8Gi", on=f"n{i}"))
    return objects + [pod(f"new-{i}", str(rng.choice([2, 4, 8, 8, 40])), "4Gi") for i in range(count)]


class PageInBrowser(HoistTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def show(self, name, *arguments, **view):
        """Makes a page and opens it. It must raise no error, fetch nothing and fit the window's width."""
        page = self.dir / f"{name}.html"
        self.hoist(*arguments, "--report", page)
        start = time.perf_counter()
        self.browser.open(page, **view)
        self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
        self.seconds = time.perf_counter() - start
        self.assert_quiet()
        self.assertEqual(
            [each["request"]["url"] for each in self.browser.heard("Network.requestWillBeSent")], [page.as_uri()]
        )
        self.assertNotRegex(self.texts("main")[0], "NaN|undefined|Infinity|null|false")
        if folder := os.environ.get("SCREENSHOTS"):
            (Path(folder) / f"{name}.png").write_bytes(self.browser.screenshot())

    def assert_quiet(self):
        self.assertEqual(
            self.browser.heard("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"), []
        )

    def each(self, selector, expression):
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def choose(self, choice):
        """Picks it in the menu that has it."""
        pick = "(e.selected = true, e.parentNode.dispatchEvent(new Event('change')))"
        self.assertIn(True, self.each("option", f"e.textContent === {json.dumps(choice)} && {pick}"))
        self.assert_quiet()

    def hover(self, selector):
        """The tip for the first such element."""
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", **self.middle(selector))
        return self.texts("#tip:not([hidden])")[0]

    def type(self, selector, text):
        self.each(selector, "(e.focus(), e.select())")
        self.browser.call("Input.insertText", text=text)

    def press(self, *keys):
        for key in keys:
            code = {"Enter": 13, "Escape": 27, "Tab": 9}.get(key, 0)
            for event in ("keyDown", "keyUp"):
                self.browser.call("Input.dispatchKeyEvent", type=event, key=key, windowsVirtualKeyCode=code)

    def middle(self, selector):
        self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def click(self, selector):
        point = self.middle(selector)
        for event in ("mousePressed", "mouseReleased"):
            self.browser.call("Input.dispatchMouseEvent", type=event, button="left", clickCount=1, **point)
        self.assert_quiet()

    def tap(self, selector):
        self.browser.call("Emulation.setTouchEmulationEnabled", enabled=True)
        self.browser.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[self.middle(selector)])
        self.browser.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        deadline = time.monotonic() + 5  # the click follows the touch a moment later
        while not self.dialog() and time.monotonic() < deadline:
            time.sleep(0.05)
        self.browser.call("Emulation.setTouchEmulationEnabled", enabled=False)

    def dialog(self):
        return "".join(self.texts("dialog[open]"))

    def test_any_pod_or_node_of_a_thousand_can_be_found(self):
        crowd = [pod(f"crowd-{i}", "100m", on="n777") for i in range(8)]
        self.show("search", "schedule", "-f", self.write("cluster.json", fleet(1000) + crowd))
        self.type("#search", "N777")
        self.press("Enter")
        self.assertRegex(self.dialog(), r"^n777.*cpu[\d.]+ of 32")
        self.assertLessEqual(
            {"default/old-777", *(f"default/crowd-{i}" for i in range(8))}, set(self.texts("dialog .pods button"))
        )
        self.press("Escape")
        self.type("#search", "old-999")
        self.assertEqual(self.texts("#found li"), ["default/old-999 pod, on n999"])
        self.type("#search", "new-")
        self.click("#found .more")
        self.assertEqual(len(self.texts("#found li")), 1000)
        self.type("#search", self.texts(".names button")[-1])
        self.click("#found .link")
        self.assertRegex(self.dialog(), "Asks for 40 cpu, 4Gi memory.*Insufficient cpu")
        self.press("Escape")
        self.assertIn("Each asks for 40 cpu, 4Gi memory.", self.texts(".pending summary")[0])
        self.click(".pending summary")
        self.click(".pending details .more")
        self.assertEqual(str(len(self.texts(".names button"))), self.texts(".pending summary .numeric")[0])

    def test_a_node_opens_by_click_touch_and_keyboard(self):
        names = [f"ip-10-0-{i}-17.eu-west-1.compute.internal" for i in range(3)]
        nodes = [node(name, unschedulable=name == names[2]) for name in names]
        self.show("cloud", "schedule", "-f", self.write("cluster.json", [*nodes, pod("p", "1")]), width=390)
        self.assertEqual(self.texts(".cells small"), [f"ip-10-0-{i}-17…" for i in range(3)])
        self.click(".cells .cordoned")
        self.assertIn(f"{names[2]}CloseCordoned.", self.dialog())
        self.press("Escape")
        self.tap(".cells i")
        self.assertIn("default/p1 cpu (placed in this run)", self.dialog())
        self.press("Escape")
        self.each(".controls label:last-of-type select", "e.focus()")
        self.press("Tab", "ArrowRight", "Enter")
        self.assertTrue(self.dialog().startswith(names[1]))

    def test_a_rollout_on_a_phone(self):
        change = self.write("apply.json", [workload("Deployment", "web", 3, template("web", "3", nodeselector={}))])
        self.show(
            "rollout", "rollout", "-f", self.write("cluster.json", [node("a")]), "--apply", change.name, width=360
        )
        self.assertIn("1 sticks", self.texts("#answer")[0])
        self.assertIn("--apply apply.json. Profile: default.", self.texts("header .faint")[0])
        self.assertIn("nodeselector", self.texts(".warnings li")[0])
        in_view = "e.getBoundingClientRect().right <= innerWidth && e.getBoundingClientRect().bottom < 640"
        self.assertEqual(set(self.each("#answer, section:first-of-type td", in_view)), {True})

    def test_outages(self):
        self.show("outages", "drain", "-f", SHOP / "cluster.yaml", "--each", ZONE)
        self.assertEqual(len(self.texts("section:first-of-type tbody tr")), 3)

    def test_schedule(self):
        objects = [node("a", zone="east"), node("b", zone="west"), pod("old", "1", "6Gi", on="a"), pod("vast", "9")]
        self.show("schedule", "schedule", "-f", self.write("cluster.json", objects), width=420)
        self.assertEqual(self.texts(".group b"), ["east", "west"])
        self.assertEqual(self.texts(".cells small"), ["a", "b"])
        self.assertEqual(self.texts(".totals b"), ["13%", "38%", "1%"])
        self.assertEqual(self.texts(".cells span"), ["75%", "0%"])
        self.choose("cpu requested")
        self.assertEqual(self.texts(".cells span"), ["25%", "0%"])
        self.assertIn("a\ncpu: 1 of 4\nmemory: 6Gi of 8Gi", self.hover(".cells i"))
        self.assertRegex(self.texts(".pending summary")[0], "default/vast.*2 Insufficient cpu")

    def test_compare(self):
        self.show("compare", "compare", "-f", SHOP, "--profile", "default", "--profile", "binpack", width=1100)
        self.assertEqual(self.texts(".panels h3"), ["default", "binpack"])
        self.assertEqual(len(set(self.each(".panels h3", "e.offsetTop"))), 1)
        self.assertIn("Placements under binpack", self.texts("h2"))

    def test_drain(self):
        self.show("drain", "drain", "-f", SHOP, "-l", f"{ZONE}=zone-a", scheme="dark")
        self.assertEqual(self.hover(".cells .removed"), "worker-a1\ndrained")

    def test_plan(self):
        self.show("plan", "plan", "-f", SHOP)
        self.assertRegex(self.hover(".cells .removed"), "-new-0\nnot added yet")

    def test_capacity(self):
        wanted = self.write("wanted.json", [pod(f"p{cpus}", str(cpus)) for cpus in range(1, 6)])
        self.show("capacity", "capacity", "-f", SHOP / "cluster.yaml", "--pod", wanted)
        self.choose("default/p3")
        self.choose("pods placed")
        self.assertEqual(sorted(self.texts(".cells span")), list("0111222"))

    def test_queue_tree(self):
        self.show("queues", "schedule", "-f", ROOT / "examples/teams", "--queues", ROOT / "configs/queues.yaml")
        depths = dict(self.each(".tree td b", "[e.textContent, parseInt(e.style.marginLeft)]"))
        self.assertLess(depths["root"], depths["research"])
        self.assertLess(depths["research"], depths["vision"])
        self.assertIn("researchcpu201620125% of guarantee, 100% of max", self.texts(".tree tr"))

    def test_replay(self):
        self.show("replay", "replay", "-f", STARVATION / "trace", "--queues", STARVATION / "queues.yaml")
        self.assertIn("nvidia.com/gpu requested, of 16", self.texts(".charts h3"))
        self.assertEqual(set(self.each(".charts svg", "e.querySelectorAll('polygon').length")), {3})
        self.assertIn("root.training: ", self.hover(".charts svg"))
        self.assertIn("nvidia.com/gpu1616100% of max", self.texts(".tree tr"))

    def test_a_long_table_can_be_filtered(self):
        self.show(
            "filter", "schedule", "-f", self.write("cluster.json", [node("a"), *(pod(f"p{i}") for i in range(30))])
        )
        self.type(".controls input", "p17")
        self.assertEqual(self.texts("tbody tr:not([hidden]) td"), ["default/p17", "a"])

    def test_hostile_names_stay_text(self):
        labels = {HOSTILE: HOSTILE, "__proto__": "constructor"}
        objects = [node(HOSTILE, zone=HOSTILE, labels=labels, allocatable={HOSTILE: "1"}), pod("x", "9"), pod("y", "1")]
        objects[1]["metadata"]["name"] = objects[2]["metadata"]["namespace"] = HOSTILE
        objects[2]["metadata"]["annotations"] = {"hoist.dev/run-seconds": "5"}
        for command in ("schedule", "compare", "replay"):
            self.show(f"hostile-{command}", command, "-f", self.write("cluster.json", objects))
            self.choose("__proto__")
            self.choose(HOSTILE)
            self.assertEqual(set(self.texts(".group b")), {HOSTILE})
            self.assertIn(HOSTILE, self.texts(".pending summary")[0])
            self.assertTrue(self.hover(".cells i").startswith(HOSTILE + "\n"))
            self.click(".cells i")
            self.assertTrue(self.dialog().startswith(HOSTILE))
            self.assertEqual(self.each("img, main script, dialog script", "e.tagName"), [])

    def test_five_thousand_nodes_stay_quick_and_legible(self):
        self.show("500-nodes", "schedule", "-f", self.write("cluster.json", fleet(500)))
        small = self.seconds
        self.show("5000-nodes", "schedule", "-f", self.write("cluster.json", fleet(5000)))
        size = (self.dir / "5000-nodes.html").stat().st_size
        print(f"\n500 nodes open in {small:.2f} s, and 5,000 in {self.seconds:.2f} s from {size // 1024} KiB")
        self.assertLess(self.seconds, 10 * small)
        self.assertLess(size, 2 * 2**20)
        for label, groups in ((ZONE, 5), ("rack", 100), (HOST, 121)):
            self.choose(label)
            self.assertEqual(len(self.texts(".group")), groups)
            widths = self.each(".cells i", "e.offsetWidth")
            self.assertEqual(len(widths), 5000)
            self.assertGreaterEqual(min(widths), 8)
            self.assertLess(self.each(".panels", "e.offsetHeight")[0], 2000)
        self.show("5000-nodes-compared", "compare", "-f", "cluster.json")


if __name__ == "__main__":
    unittest.main()
