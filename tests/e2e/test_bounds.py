"""The shortcuts that plugins' bounds allow change no decision and no message. `--no-cache` takes none of them."""

import json
import os
import random

from harness import BUILD, HOST, PREFERRED, REQUIRED, ZONE, HoistTest, container, node, pod, resource, term

GPU = "example.com/gpu"
MORE_SEEDS = int(os.environ.get("HOIST_MORE_SEEDS", 0))


def seeds(count):
    return range(count + MORE_SEEDS)


def rules(rng, app):
    def spread(key, action):
        return {"topologySpreadConstraints": [{**term(key, app=app), "maxSkew": 1, "whenUnsatisfiable": action}]}

    def affinity(kind, strength, key, other):
        wanted = term(key, app=other)
        entry = wanted if strength == REQUIRED else {"weight": rng.randint(1, 100), "podAffinityTerm": wanted}
        return {"affinity": {kind: {strength: [entry]}}}

    other, key = f"app-{rng.randrange(12)}", rng.choice([HOST, ZONE, "rack"])
    return rng.choice(
        [
            *[{}] * 5,
            spread(key, "DoNotSchedule"),
            spread(key, "ScheduleAnyway"),
            affinity("podAntiAffinity", REQUIRED, HOST, rng.choice([app, other])),
            affinity("podAffinity", REQUIRED, key, other),
            affinity("podAntiAffinity", PREFERRED, key, app),
            affinity("podAffinity", PREFERRED, key, other),
            {"nodeSelector": {"pool": rng.choice("ab")}},
            {"tolerations": [{"key": "spot", "operator": "Exists"}]},
            {"preemptionPolicy": "Never"},
        ]
    )


class Cluster:
    """Nodes of several sizes, and applications with varied rules whose pods differ in size and priority."""

    def __init__(self, seed, node_count, fullness, app_count=40):
        self.rng = rng = random.Random(seed)
        self.apps = {f"app-{i}": rules(rng, f"app-{i}") for i in range(app_count)}
        self.priorities = {app: rng.choice([-5, 0, 0, 10, 100]) for app in self.apps}
        self.objects, self.pods = [], []
        for app in self.apps:
            if rng.random() < 0.5:
                self.objects.append(resource("v1", "Service", app, spec={"selector": {"app": app}}))
            if rng.random() < 0.6:
                spec, status = {"selector": {"matchLabels": {"app": app}}}, {"disruptionsAllowed": rng.randrange(3)}
                self.objects.append(
                    resource("policy/v1", "PodDisruptionBudget", app, {"uid": app}, spec=spec, status=status)
                )
        for i in range(node_count):
            cpu = rng.choice([4000, 4000, 6000, 7910])
            taints = [{"key": "spot", "effect": rng.choice(["NoSchedule", "PreferNoSchedule"])}] * (rng.random() < 0.1)
            zone = f"z{i % 3}" if rng.random() < 0.98 else None
            labels = {"pool": rng.choice("ab"), "rack": f"r{i // 8}"}
            more = {GPU: "2"} if i % 5 == 0 else {}
            memory = f"{rng.choice([8, 16])}Gi"
            self.objects.append(
                node(f"n{i}", f"{cpu}m", memory, zone=zone, labels=labels, allocatable=more, taints=taints)
            )
            while (size := rng.randrange(400, 2400, 100)) < cpu * fullness or (cpu > 400 and fullness == 1):
                self.add(min(size, cpu), on=f"n{i}")
                cpu -= min(size, cpu) / fullness

    def add(self, cpu, **placed):
        rng, app = self.rng, self.rng.choice(list(self.apps))
        ports = {"ports": [{"containerPort": 80, "hostPort": 80}]} if app == "app-3" else {}
        requests = {GPU: "1"} if not placed and rng.random() < 0.1 else {}
        main = container(
            f"{int(cpu)}m", f"{rng.choice([100, 1000, rng.randint(100, 5000)])}Mi", requests=requests, **ports
        )
        started = {"startTime": f"2026-01-01T00:00:0{rng.randrange(4)}Z"} if placed else {}
        priority = self.priorities[app] if rng.random() < 0.9 else rng.choice([0, 10, 50])
        name = f"p{len(self.pods)}"
        made = pod(
            name,
            labels={"app": app},
            metadata={"uid": name},
            status=started,
            containers=[main],
            priority=priority,
            **placed,
            **self.apps[app],
        )
        self.pods.append(made)
        self.objects.append(made)
        return made

    def with_pending(self, count, sizes):
        for _ in range(count):
            self.add(self.rng.choice(sizes))
        return self


class Bounds(HoistTest):
    def same_either_way(self, command, objects, *flags):
        path = self.write("cluster.json", objects)
        results = [self.json(command, "-f", path, *flags, *cache) for cache in ([], ["--no-cache"])]
        stats = [result.pop("stats") for result in results]
        for key in results[1]:
            self.assertEqual(results[0][key], results[1][key], key)
        return results[0], stats

    def profile(self, *plugins):
        return "--profile", self.write("profile.json", {"name": "test", "extends": "default", "plugins": list(plugins)})

    @staticmethod
    def add_times(cluster):
        for each in cluster.pods:
            times = {
                "arrival": cluster.rng.choice([0, cluster.rng.randrange(600)]),
                "run": cluster.rng.randrange(10, 200, 10),
            }
            each["metadata"]["annotations"] = {f"hoist.dev/{key}-seconds": str(time) for key, time in times.items()}

    def test_preemption_on_a_full_cluster(self):
        library = str(BUILD / "tests/e2e/libcontrary.so")
        variants = [
            [],
            [{"name": "DefaultPreemption", "args": {"minCandidateNodesAbsolute": 5}}],
            [{"name": "NodeResourcesFit", "args": {"ignoredResources": [GPU]}}],
            [{"name": "NodeResourcesFit", "enabled": False}, {"name": "Crowding", "library": library}],
            [{"name": "Parity", "library": library}],
            [{"name": "Crowding", "library": library}],
        ]
        for seed in seeds(12):
            with self.subTest(seed):
                cluster = Cluster(seed, [20, 150][seed // 6 % 2], 1).with_pending(150, range(100, 7000, 100))
                result, _ = self.same_either_way("schedule", cluster.objects, *self.profile(*variants[seed % 6]))
                self.assertTrue(any(row.get("victims") for row in result["placements"]))
                self.assertTrue(result["unschedulable"])

    def test_queues_that_reclaim_among_gangs(self):
        evictions = 0
        for seed in seeds(8):
            with self.subTest(seed):
                cluster = Cluster(seed, 30, 1).with_pending(80, [500, 1000, 1000, 3000, 5000])
                rng = cluster.rng
                for each in cluster.pods:
                    labels = each["metadata"]["labels"]
                    labels["queue"] = rng.choice(
                        ["root.a.x", "root.a.y", "root.b"] + ["root.c"] * 4 * ("nodeName" not in each["spec"])
                    )
                    if "nodeName" in each["spec"] and rng.random() < 0.2:
                        labels["scheduling.x-k8s.io/pod-group"] = f"{labels['queue']}-{rng.randrange(3)}"
                groups = sorted(
                    {each["metadata"]["labels"].get("scheduling.x-k8s.io/pod-group", "none") for each in cluster.pods}
                )
                cluster.objects += [
                    resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, spec={"minMember": 2}) for name in groups
                ]

                def queue(name, most, *children, rng=rng):
                    return {
                        "name": name,
                        "resources": {"guaranteed": {"vcore": rng.randint(most // 2, most)}},
                        "queues": list(children),
                    }

                a = queue("a", 110, queue("x", 27), queue("y", 27))
                tree = {
                    "partitions": [
                        {"name": "default", "queues": [{"name": "root", "queues": [a, queue("b", 60), queue("c", 90)]}]}
                    ]
                }
                flags = "--profile", "batch", "--queues", self.write("queues.json", json.dumps(tree))
                result, _ = self.same_either_way("schedule", cluster.objects, *flags)
                self.add_times(cluster)
                young = {
                    "name": "test",
                    "extends": "batch",
                    "plugins": [{"name": "Gangs", "args": {"minRuntimeSeconds": 45}}],
                }
                self.same_either_way(
                    "replay", cluster.objects, "--profile", self.write("young.json", young), *flags[2:]
                )
                evictions += sum(len(row.get("victims", [])) for row in result["placements"])
        self.assertGreater(evictions, 50)

    def test_scores_on_a_cluster_with_room(self):
        weighted = [{"name": "cpu", "weight": 7}, {"name": "memory", "weight": 3}]
        strategies = [
            {},
            {"type": "MostAllocated"},
            {"resources": weighted},
            {"type": "MostAllocated", "resources": weighted},
        ]
        for seed in seeds(8):
            with self.subTest(seed):
                sizes = [100, 500] if seed % 8 < 4 else [*range(1, 3000), *[20000] * 30]
                cluster = Cluster(seed, 700, 0.3, app_count=120).with_pending(900, sizes)
                if seed % 3 == 0:
                    cluster.objects += [
                        node("tiny", "250m", "300Mi"),
                        node("no-cpu", "0"),
                        node("vast", "4000", "60Ti"),
                    ]
                fit = {"name": "NodeResourcesFit", "args": {"scoringStrategy": strategies[seed % 4]}}
                balance = {"name": "NodeResourcesBalancedAllocation", "args": {"scoreChange": seed % 5 == 4}}
                _, stats = self.same_either_way("schedule", cluster.objects, *self.profile(fit, balance))
                bounded, plain = (each["plugins"]["PodTopologySpread"]["nodes_scored"] for each in stats)
                self.assertLess(bounded, plain)

    def test_a_pod_that_came_after_a_departure_waits_for_the_next_pass(self):
        def job(name, cpu, priority, arrival, **spec):
            metadata = {"uid": name, "annotations": {"hoist.dev/arrival-seconds": str(arrival)}}
            return pod(name, cpu, labels={"app": name}, metadata=metadata, priority=priority, **spec)

        # At 20, `late` falls asleep; a preemption then frees more than its preemptor needs.
        follows = {"podAffinity": {REQUIRED: [term(ZONE, app="leader")]}}
        jobs = [
            job("v0", "4", 0, 0, nodeSelector={HOST: "a"}),
            job("v1", "8", 5, 0),
            job("early", "6", 1, 10),
            job("urgent", "2", 9, 20, nodeSelector={HOST: "b"}, affinity=follows),
            job("leader", "4", 4, 20),
            job("late", "6", 3, 20),
        ]
        self.same_either_way("replay", [node("a", "4", zone="z"), node("b", "8", zone="z"), *jobs])

    def test_a_replay_wakes_every_pod_that_could_start(self):
        library = str(BUILD / "tests/e2e/libcontrary.so")
        for seed in seeds(8):
            with self.subTest(seed):
                cluster = Cluster(seed, [4, 12, 90][seed % 3], 0.01).with_pending(400, range(500, 7000, 250))
                self.add_times(cluster)
                plugins = [{"name": "Parity", "library": library}] * (seed % 4 == 3)
                _, (bounded, plain) = self.same_either_way("replay", cluster.objects, *self.profile(*plugins))
                self.assertLess(bounded["attempts"], plain["attempts"])
