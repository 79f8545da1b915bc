"""Whole runs on random clusters: no device, counter or capacity is given twice, and the cache changes nothing."""

import random
from collections import Counter

from device_objects import (
    GPU,
    claim,
    claim_template,
    device,
    device_class,
    ranked,
    request,
    resource_slice,
    uses,
    uses_template,
)
from harness import HoistTest, container, node, pod, resource

PARTS = {"half-0": 4, "half-1": 4, "whole": 8, "quarter": 2}  # of a counter of 8
BANDWIDTH, SHARE = 10, 4
TEMPLATES = {
    "one": [request()],
    "two": [request(2)],
    "picky": [request(1, f"{GPU}.index >= 2")],
    "part": [request(of="part")],
    "nic": [request(of="nic", capacity={"requests": {"bandwidth": SHARE}})],
    "mixed": [request(), request(of="link", name="link")],
}


def hardware(rng):
    objects = [device_class(kind, f"{GPU}.kind == '{kind}'") for kind in ("part", "nic", "link")]
    objects += [device_class("gpu", f"{GPU}.kind == 'gpu'", extendedResourceName="nvidia.com/gpu")]
    objects += [resource_slice("fabric", [device(f"link-{i}", {"kind": "link"}) for i in range(20)], allNodes=True)]
    counters = [{"name": "mig", "counters": {"memory": {"value": "8"}}}]
    for name in (f"n{i}" for i in range(70)):  # more than one block of nodes, so that results are cached
        devices = [device(f"gpu-{i}", {"kind": "gpu", "index": i}) for i in range(rng.choice([0, 0, 1, 4]))]
        for part, size in PARTS.items() if rng.random() < 0.2 else ():
            draw = [{"counterSet": "mig", "counters": {"memory": {"value": str(size)}}}]
            devices.append(device(part, {"kind": "part"}, consumesCounters=draw))
        if rng.random() < 0.2:
            capacity = {"bandwidth": {"value": str(BANDWIDTH)}}
            devices.append(device("nic", {"kind": "nic"}, allowMultipleAllocations=True, capacity=capacity))
        objects += [node(name, "6"), resource_slice(name, devices, sharedCounters=counters)]
    return objects + [claim_template(name, *requests) for name, requests in TEMPLATES.items()]


def work(rng, prefix, priorities):
    """The objects, and the members of each gang."""
    objects, gangs = [claim(f"{prefix}-shared-{i}") for i in range(4)], []
    for job in (f"{prefix}-{i}" for i in range(90)):
        needs = rng.choice(
            [uses_template(name) for name in TEMPLATES]
            + [uses(f"{prefix}-shared-{rng.randrange(4)}"), {"containers": [container(requests={"nvidia.com/gpu": 1})]}]
        ) | ranked(rng.choice(priorities))
        size = rng.choice([1, 1, 1, 3])
        if size > 1:
            policy = {"schedulingPolicy": {"gang": {"minCount": size}}}
            objects.append(resource("scheduling.k8s.io/v1beta1", "PodGroup", job, spec=policy))
            needs |= {"schedulingGroup": {"podGroupName": job}}
            gangs.append({f"default/{job}-{i}" for i in range(size)})
        objects += [pod(f"{job}-{i}", "1", **needs) for i in range(size)]
    return objects, gangs


class WholeRuns(HoistTest):
    def follow(self, running, result):
        """Plays the result onto `running`, {pod: its placement}, and checks the books."""
        for name in result["evictions"]:
            running.pop(name, None)
        for name in (name for row in result["placements"] for name in row["victims"]):
            running.pop(name, None)
        evicted = {name for row in result["placements"] for name in row["victims"]}
        running |= {row["pod"]: row for row in result["placements"] if row["pod"] not in evicted}

        claims = {}
        for row in running.values():
            self.assertTrue(row.get("devices"), row)
            own = {each["claim"]: [] for each in row["devices"]}
            for each in row["devices"]:
                self.assertIn(each["pool"], (row["node"], "fabric"))
                own[each["claim"]].append((each["pool"], each["device"]))
            for name, devices in own.items():
                self.assertEqual(claims.setdefault(name, devices), devices, name)
        memory = Counter()
        for (pool, name), count in Counter(each for devices in claims.values() for each in devices).items():
            self.assertLessEqual(count, BANDWIDTH // SHARE if name == "nic" else 1, (pool, name))
            memory[pool] += PARTS.get(name, 0)
        self.assertLessEqual(max(memory.values()), 8)

    def test_two_waves_with_preemption_and_gangs(self):
        victims = 0
        for seed in range(6):
            rng = random.Random(seed)
            (first, old_gangs), (second, new_gangs) = work(rng, "old", [0, 1]), work(rng, "new", [0, 5, 9])
            waves = [["-f", self.write("first.json", hardware(rng) + first), "--save", "saved.json"]]
            waves += [["-f", "saved.json", "-f", self.write("second.json", second)]]
            outcomes = {}
            for mode in "--workers=1", "--no-cache", "--workers=2":
                with self.subTest(seed=seed, mode=mode):
                    running, outcomes[mode] = {}, []
                    for wave in waves:
                        result = self.json("schedule", "--profile=batch", mode, *wave)
                        self.assertEqual([row for row in result["unschedulable"] if row.get("error")], [])
                        self.follow(running, result)
                        outcomes[mode].append((result["placements"], result["unschedulable"]))
                        victims += sum(len(row["victims"]) for row in result["placements"])
                    for members in old_gangs + new_gangs:
                        self.assertIn(members & running.keys(), (members, set()))
            self.assertEqual(outcomes["--workers=1"], outcomes["--no-cache"], seed)
        self.assertGreater(victims, 100)
