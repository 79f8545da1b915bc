"""examples/gpu_sharing, through the command line."""

import random
from collections import Counter

from harness import BUILD, HoistTest, node, pending, placed, pod, resource

PROFILE = "--profile", BUILD / "examples/gpu_sharing/profile.json"
PREFIX = "example.com/gpu-"


def machine(name, count, model="T4", cpu="64"):
    return node(name, cpu, "256Gi", labels={PREFIX + "count": str(count), PREFIX + "model": model})


def task(name, cpu="1", on=None, priority=0, **wanted):
    annotations = {PREFIX + key: str(value) for key, value in wanted.items()}
    return pod(name, cpu, on=on, priority=priority, metadata={"annotations": annotations, "uid": name})


def seats(result):
    """{name: (node, devices)}."""
    return {
        row["pod"].removeprefix("default/"): (row["node"], row["annotations"].get(PREFIX + "devices"))
        for row in result["placements"]
    }


def random_cluster(seed):
    """More tasks than there is room for, each as the arguments of `task`."""
    rng = random.Random(seed)
    machines = [
        machine(f"n{i}", rng.choice([1, 2, 4, 8]), rng.choice("AB"), rng.choice(["16", "64"])) for i in range(12)
    ]
    sizes = [(1, 150), (1, 300), (1, 470), (1, 810), (1, 1000), (2, 400), (2, 1000), (4, 1000)]
    tasks = {}
    for i in range(120):
        count, milli = rng.choice(sizes)
        models = rng.choice(["", "", "A", "A|B"])
        tasks[f"t{i}"] = {"cpu": str(rng.randint(1, 6)), "count": count, "milli": milli, "models": models}
    return machines, tasks


class GpuTest(HoistTest):
    def schedule(self, objects, *arguments):
        return super().schedule(objects, *PROFILE, *arguments)


class Rules(GpuTest):
    def test_a_share_does_not_span_devices(self):
        result = self.schedule([machine("a", 2), *(task(name, milli=600) for name in "xyz")])
        self.assertEqual(seats(result), {"x": ("a", "0"), "y": ("a", "1")})
        self.assertIn("1 node(s) had too little free GPU", pending(result)["default/z"])

    def test_count_and_models_must_match(self):
        machines = [machine("a", 1, "V100"), machine("b", 4, "T4"), machine("c", 2, "A10"), node("d")]
        result = self.schedule([*machines, *(task(name, count=2, models="V100 | A10") for name in "xy"), task("plain")])
        self.assertEqual(seats(result)["x"], ("c", "0,1"))
        self.assertIsNone(seats(result)["plain"][1])
        for reason in ("1 node(s) had another GPU model", "2 node(s) had too few GPUs"):
            self.assertIn(reason, pending(result)["default/y"])

    def test_running_pods_hold_the_devices_that_they_name(self):
        running = [task("r", on="a", count=2, milli=700, devices="0,2"), task("s", on="a", count=1, devices="3")]
        result = self.schedule([machine("a", 4), *running, task("x", milli=400, devices="0")])
        self.assertEqual(seats(result), {"x": ("a", "1")})

    def test_a_node_is_closed_while_a_pod_does_not_say_which_devices_it_has(self):
        for said in ({}, {"devices": "two"}, {"devices": "2"}, {"devices": "0,1"}, {"devices": "-1"}, {"count": 100}):
            with self.subTest(said):
                running = task("r", on="a", milli=100, **said)
                result = self.schedule([machine("a", 2), running, task("x", milli=100), task("plain")])
                self.assertIn("whose devices are unknown", pending(result)["default/x"])
                self.assertEqual(placed(result), {"default/plain": "a"})

    def test_preemption_frees_one_device_and_leaves_the_others_as_they_were(self):
        running = [
            task("keep", on="a", priority=5, milli=600, devices=0),
            task("small", on="a", priority=1, milli=200, devices=1),
            task("large", on="a", milli=700, devices=1),
        ]
        result = self.schedule([machine("a", 2), *running, task("urgent", priority=9, milli=800), task("x", milli=400)])
        self.assertEqual(result["placements"][0]["victims"], ["default/large"])
        self.assertEqual(seats(result), {"urgent": ("a", "1"), "x": ("a", "0")})

    def test_members_of_a_gang_cannot_count_on_the_same_share(self):
        library = str(PROFILE[1].with_name("libgpu_sharing.so"))
        profile = self.write(
            "gangs.json", {"extends": "batch", "plugins": [{"name": "GpuSharing", "library": library}]}
        )
        for size, devices in [(2, ["0", "1"]), (3, [])]:
            members = [task(f"m{i}", milli=600) for i in range(size)]
            for member in members:
                member["metadata"]["labels"] = {"scheduling.x-k8s.io/pod-group": "job"}
            group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "job", spec={"minMember": size})
            cluster = self.write("cluster.json", [machine("a", 2), group, *members])
            result = self.json("schedule", "-f", cluster, "--profile", profile)
            self.assertEqual(sorted(listed for _, listed in seats(result).values()), devices)

    def test_bad_amounts_are_named(self):
        messages = pending(self.schedule([machine("a", 2), task("x", milli=1500), task("y", count="two")]))
        self.assertIn("example.com/gpu-milli: must be from 0 to 1000, not 1500", messages["default/x"])
        self.assertIn('"two" is not a number', messages["default/y"])
        cluster = self.write("huge.json", [machine("a", 65)])
        self.assert_refused(["schedule", "-f", cluster, *PROFILE], "Node a", "gpu-count: must be from 0 to 64, not 65")


class Scores(GpuTest):
    def test_leaves_room_that_the_usual_pod_can_use(self):
        """Best fit would take device 0, and leave 300 there, which no such pod can use."""
        usual = [task(f"r{i}", on="a", milli=500, devices=device) for i, device in enumerate((0, 1, 1))]
        result = self.schedule([machine("a", 3), *usual, task("r", on="a", milli=300, devices=2), task("x", milli=200)])
        self.assertEqual(seats(result), {"x": ("a", "2")})

    def test_keeps_the_cpu_that_free_gpus_will_need(self):
        machines = [machine("full", 1), machine("lean", 2, cpu="16"), machine("rich", 4)]
        running = task("r", "8", on="full", count=1, devices=0)
        result = self.schedule([*machines, running, task("plain", "60"), task("hungry", "12", count=1)])
        self.assertEqual(placed(result), {"default/plain": "rich", "default/hungry": "lean"})
        result = self.schedule([*machines, running, task("hungry", "12", count=1)])
        self.assertEqual(placed(result), {"default/hungry": "rich"})


class Properties(GpuTest):
    def test_no_device_is_overcommitted(self):
        for seed, options in enumerate([[], [], ["--no-cache"], ["--workers=3"]]):
            machines, tasks = random_cluster(seed)
            labels = {each["metadata"]["name"]: each["metadata"]["labels"] for each in machines}
            result = self.schedule([*machines, *(task(name, **wanted) for name, wanted in tasks.items())], *options)
            used = Counter()
            for name, (where, listed) in seats(result).items():
                devices = set(map(int, listed.split(",")))
                self.assertEqual(len(devices), tasks[name]["count"])
                self.assertLess(max(devices), int(labels[where][PREFIX + "count"]))
                self.assertIn(labels[where][PREFIX + "model"], tasks[name]["models"] or "AB")
                used.update({(where, device): tasks[name]["milli"] for device in devices})
            self.assertEqual(max(used.values()), 1000)
            self.assertTrue(pending(result))

    def test_a_restart_from_annotations_changes_no_decision(self):
        for seed in range(4):
            machines, tasks = random_cluster(seed)
            unbroken = seats(self.schedule([*machines, *(task(name, **wanted) for name, wanted in tasks.items())]))
            early = list(unbroken)[:15]
            running = [task(n, on=unbroken[n][0], devices=unbroken[n][1], **tasks[n]) for n in reversed(early)]
            rest = [task(name, **wanted) for name, wanted in tasks.items() if name not in early]
            resumed = seats(self.schedule([*machines, *running, *rest]))
            self.assertGreater(len(resumed), 10)
            self.assertEqual(resumed, {name: seat for name, seat in unbroken.items() if name not in early})
