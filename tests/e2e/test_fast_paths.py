"""The tuned loops start only on clusters larger than most tests have. Here they meet the plain rules."""

import math
import random
from collections import Counter

import workloads
from harness import HOST, REQUIRED, ZONE, HoistTest, node, pod, priority_class, term


class FastPaths(HoistTest):
    def test_no_simd_level_or_cache_changes_a_decision(self):
        for name in ("basic", "spread", "unique", "mixed", "preemption"):
            with self.subTest(name):
                path = self.write("cluster.json", workloads.build(name, scale=0.25, seed=3))
                plain = self.json("schedule", "-f", path, "--no-cache", env={"HOIST_SIMD": "plain"})["placements"]
                self.assertGreaterEqual(len(plain), 250)
                for level in ("plain", "avx2", ""):
                    tuned = self.json("schedule", "-f", path, env={"HOIST_SIMD": level})["placements"]
                    self.assertTrue(tuned == plain, level)

    def test_replicas_that_no_eviction_helps_share_their_trials(self):
        size = 100
        cluster = [priority_class("high", 1), *(node(f"n{i}", zone=f"z{i % 2}") for i in range(size))]
        cluster += [pod(f"low-{i}", "100m", on=f"n{i}") for i in range(size)]
        spread = {**term(ZONE, app="web"), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        replicas = {
            "apart": lambda _: {"affinity": {"podAntiAffinity": {REQUIRED: [term(HOST, app="web")]}}},
            "spread": lambda _: {"cpu": "3", "topologySpreadConstraints": [spread]},
            "each with its own label": lambda i: {"cpu": "3", "labels": {"app": "web", "index": str(i)}},
        }
        for name, fields in replicas.items():
            with self.subTest(name):
                common = {"cpu": "1", "labels": {"app": "web"}, "priorityClassName": "high"}
                objects = cluster + [pod(f"web-{i}", **common | fields(i)) for i in range(2 * size)]
                cached, plain = self.schedule(objects), self.schedule(objects, "--no-cache")
                self.assertEqual(len(cached["unschedulable"]), size)
                for key in ("placements", "unschedulable"):
                    self.assertEqual(cached[key], plain[key])
                # A trial of every node for every pending pod would take size * size calls.
                self.assertLess(cached["stats"]["plugins"]["NodeResourcesFit"]["filter_calls"], 20 * size)

    def test_spread_scores_follow_the_formula(self):
        rng = random.Random(1)
        for zones, peers in ((3, 10), (3, 400), (12, 10), (100, 10)):
            with self.subTest(zones=zones, peers=peers):
                zone_of = {f"n{i}": f"z{rng.randrange(zones)}" if i % 50 else None for i in range(300)}
                hosts = rng.choices(list(zone_of), k=peers)
                rules = [
                    {**term(key, app="web"), "maxSkew": skew, "whenUnsatisfiable": "ScheduleAnyway"}
                    for key, skew in ((HOST, 2), (ZONE, 5))
                ]
                objects = [node(name, zone=zone) for name, zone in zone_of.items()]
                objects += [pod(f"peer-{i}", on=host, labels={"app": "web"}) for i, host in enumerate(hosts)]
                objects.append(pod("new", labels={"app": "web"}, topologySpreadConstraints=rules))

                scored = {name: zone for name, zone in zone_of.items() if zone}
                on_host, in_zone = Counter(hosts), Counter(zone_of[host] for host in hosts)
                host_weight, zone_weight = math.log(len(scored) + 2), math.log(len(set(scored.values())) + 2)
                raw = {
                    name: round(on_host[name] * host_weight + 1 + in_zone[zone] * zone_weight + 4)
                    for name, zone in scored.items()
                }
                low, high = min(raw.values()), max(raw.values())
                expected = dict.fromkeys(zone_of, 0) | {n: 2 * (100 * (high + low - r) // high) for n, r in raw.items()}
                scores = self.explain(objects)["default/new"]["scores"]
                self.assertEqual({name: each["PodTopologySpread"] for name, each in scores.items()}, expected)

    def test_resource_scores_follow_the_formulas(self):
        """Odd amounts, for which floats suffice, on nodes that are partly used."""
        rng = random.Random(2)
        sizes = {f"n{i}": (rng.randint(1000, 99_000), rng.randint(1 << 30, 1 << 38)) for i in range(640)}
        uses = {name: tuple(rng.randint(1, total * 3 // 4) for total in size) for name, size in sizes.items()}
        asks = {f"p{i}": (rng.randint(1, 4000), rng.randint(1, 1 << 33)) for i in range(20)}
        objects = [node(name, f"{cpu}m", str(memory)) for name, (cpu, memory) in sizes.items()]
        objects += [pod(f"on-{name}", f"{cpu}m", str(memory), on=name) for name, (cpu, memory) in uses.items()]
        objects += [pod(name, f"{cpu}m", str(memory)) for name, (cpu, memory) in asks.items()]
        for most in (False, True):
            strategy = {"scoringStrategy": {"type": "MostAllocated" if most else "LeastAllocated"}}
            plugins = [{"name": "NodeResourcesFit", "args": strategy}]
            profile = self.write("profile.json", {"name": "p", "extends": "default", "plugins": plugins})
            explained = self.explain(objects, "--profile", profile)
            for name, ask in asks.items():
                expected = {}
                for host, size in sizes.items():
                    pairs = [(uses[host][r] + ask[r], size[r]) for r in (0, 1)]
                    if all(used <= total for used, total in pairs):
                        fit = sum(100 * (used if most else total - used) // total for used, total in pairs) // 2
                        cpu, memory = (used / total for used, total in pairs)
                        expected[host] = (fit, int((1 - abs((cpu - memory) / 2)) * 100))
                scores = explained[f"default/{name}"]["scores"]
                got = {n: (s["NodeResourcesFit"], s["NodeResourcesBalancedAllocation"]) for n, s in scores.items()}
                self.assertEqual(got, expected)
