"""`hoist replay`. Expected times are worked out by hand, or by the plain simulation below."""

import math
import random

from harness import ROOT, HoistTest, node, pending, pod, resource

STARVATION = ROOT / "examples/starvation"
NODES = "sn,cpu_milli,memory_mib,gpu,model\nn1,4000,8192,0,\n"
COLUMNS = (
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time"
)


def trace(*pods, more=""):
    """Each pod is (name, cpus, arrival, seconds), and then its cells for the `more` columns."""
    rows = [
        ",".join(map(str, [name, cpus * 1000, 1, 0, 0, "", "LS", "Running", at, at + seconds, at, *rest]))
        for name, cpus, at, seconds, *rest in pods
    ]
    return "\n".join([COLUMNS + more, *rows]) + "\n"


def by_pod(result, *keys):
    return {row["pod"].removeprefix("default/"): tuple(row.get(key) for key in keys) for row in result["pods"]}


def simulate(pods, cpus):
    """Second by second on one node, where the oldest pod that fits goes first. Returns {name: start}."""
    starts, now = {}, 0
    while len(starts) < len(pods):
        free = cpus - sum(need for name, need, _, seconds in pods if name in starts and starts[name] + seconds > now)
        for name, need, at, _ in pods:
            if name not in starts and at <= now and need <= free:
                starts[name] = now
                free -= need
        now += 1
    return starts


class Replay(HoistTest):
    def command(self, pods, nodes=NODES):
        return ["replay", "-f", self.write("nodes.csv", nodes), "-f", self.write("pods.csv", pods)]

    def test_waits_and_use(self):
        pods = trace(("a", 4, 100, 10), ("b", 2, 104, 20), ("c", 2, 108, 10), ("d", 1, 130, 10))
        result = self.json(*self.command(pods), "--intervals", 4, status=0)
        self.assertEqual(
            by_pod(result, "arrived", "started", "finished", "waited"),
            {"a": (0, 0, 10, 0), "b": (4, 10, 30, 6), "c": (8, 10, 20, 2), "d": (30, 30, 40, 0)},
        )
        self.assertEqual(result["wait_seconds"], {"p50": 0, "p90": 6, "p99": 6, "max": 6})
        cpu = result["resources"][0]
        self.assertEqual((cpu["over_time"], cpu["mean"], cpu["peak"]), ([4000, 4000, 2000, 1000], 2750, 4000))
        self.assertAlmostEqual(result["pending"]["over_time"][0], 0.8)
        self.assertEqual(result["pending"]["peak"], 2)
        self.assertRegex(
            self.hoist(*self.command(pods)).stdout, r"\n +4 +4 +0 +0s +6s +6s +6s\n(.*\n)*cpu +69% +100% +4 "
        )

    def test_it_agrees_with_a_plain_simulation(self):
        rng = random.Random(1)
        arrivals = [0, *sorted(rng.randrange(600) for _ in range(149))]
        pods = [(f"p{i}", rng.randint(1, 4), at, rng.randint(1, 15)) for i, at in enumerate(arrivals)]
        starts = simulate(pods, 4)
        waits = sorted(starts[name] - at for name, _, at, _ in pods)
        for cache in ([], ["--no-cache"]):
            result = self.json(*self.command(trace(*pods)), *cache)
            self.assertEqual(by_pod(result, "started"), {name: (at,) for name, at in starts.items()})
            for rank in (50, 90, 99):
                self.assertEqual(result["wait_seconds"][f"p{rank}"], waits[math.ceil(rank * len(waits) / 100) - 1])
            work = sum(1000 * need * seconds for _, need, _, seconds in pods)
            self.assertAlmostEqual(result["resources"][0]["mean"], work / result["duration_seconds"])

    def test_a_victim_waits_and_starts_over(self):
        pods = trace(("low", 4, 0, 100, 0), ("high", 4, 30, 20, 5), ("later", 4, 40, 5, 1), more=",priority")
        result = self.json(*self.command(pods))
        self.assertEqual(
            by_pod(result, "started", "finished", "waited", "evictions"),
            {"low": (0, 155, 25, 1), "high": (30, 50, 0, 0), "later": (50, 55, 10, 0)},
        )
        self.assertEqual(result["evictions"], 1)

    def test_whole_gpus_of_the_right_model(self):
        nodes = "sn,cpu_milli,memory_mib,gpu,model\nt4,9000,99,1,T4\nv100,9000,99,2,V100\n"
        rows = [
            "half,1,1,1,500,T4|A10,LS,Running,0,15,5",
            "other-half,1,1,1,500,T4,BE,Pending,0,3,",
            "endless,1,1,2,1000,,LS,Running,0,,0",
            "never,1,1,1,1000,V100,LS,Running,1,2,1",
        ]
        result = self.json(*self.command("\n".join([COLUMNS, *rows]), nodes), status=1)
        self.assertEqual(
            by_pod(result, "node", "started", "finished"),
            {"half": ("t4", 0, 10), "other-half": ("t4", 10, 13), "endless": ("v100", 0, None), "never": (None,) * 3},
        )
        self.assertIn("Insufficient nvidia.com/gpu", pending(result)["default/never"])

    def test_timestamps_and_annotations(self):
        def at(minute):
            return f"2024-05-01T10:{minute:02}:00Z"

        ended = [{"name": "main", "state": {"terminated": {"finishedAt": at(7)}}}]
        times = {"hoist.dev/arrival-seconds": "400", "hoist.dev/run-seconds": "0.5"}
        objects = [
            node("a"),
            pod("resident", "1", on="a"),
            pod(
                "job",
                "3",
                on="gone",
                metadata={"creationTimestamp": at(0)},
                status={"phase": "Succeeded", "startTime": at(2), "containerStatuses": ended},
            ),
            pod("deleted", "1", metadata={"creationTimestamp": at(1), "deletionTimestamp": at(2)}),
            pod("noted", "1", metadata={"annotations": times}),
        ]
        result = self.json("replay", "-f", self.write("dump.json", objects), status=0)
        self.assertEqual(
            by_pod(result, "arrived", "started", "finished"),
            {"job": (0, 0, 300), "deleted": (60, 300, 360), "noted": (400, 400, 400.5)},
        )

    def test_no_pods_and_no_time(self):
        self.assertEqual(self.json(*self.command(COLUMNS + "\n"), status=0)["wait_seconds"], {})
        result = self.json("replay", "-f", self.write("cluster.json", [node("a"), pod("p", "1")]), status=0)
        self.assertEqual((result["duration_seconds"], result["resources"][0]["mean"]), (0, 1000))

    def test_a_trace_as_other_programs_save_it(self):
        clean = trace(("a", 4, 0, 10), ("b", 2, 4, 20))
        head, _, body = clean.partition("\n")
        quoted = [",".join(f'"{cell}"' for cell in reversed(line.split(","))) for line in clean.splitlines()]
        forms = {
            "quoted and reordered": "\ufeff" + "\r\n".join([*quoted, ",,,", ""]),
            "semicolons": "sep=;\n" + clean.replace(",", ";"),
            "tabs": clean.replace(",", "\t"),
            "a title and capitals": f"Jobs, in May\n\n{head.replace('_', ' ').title()}\n{body}",
            "floats": clean.replace("000,", "000.0,"),
            "exponents": clean.replace("000,", ".000E+03,"),
            "UTF-16": clean.encode("utf-16"),
        }
        for name, text in forms.items():
            with self.subTest(name):
                result = self.json(*self.command(text))
                self.assertEqual(by_pod(result, "started", "finished"), {"a": (0, 10), "b": (10, 30)})

    def test_a_trace_from_a_pipe_or_a_folder(self):
        pods = trace(("a", 4, 0, 10))
        self.write("in/NODES.CSV", NODES)
        self.write("in/prices.csv", "item,price\ntea,2\n")
        self.assertEqual(self.json("replay", "-f", "in", "-f", "-", stdin=pods)["started"], 1)

    def test_figures_for_each_queue_and_its_parents(self):
        team = {"name": "team", "queues": [{"name": "a", "resources": {"max": {"vcore": 1}}}, {"name": "b"}]}
        tree = {"partitions": [{"name": "default", "queues": [{"name": "root", "submitacl": "*", "queues": [team]}]}]}
        pods = [("a0", 1, 0, 10, "root.team.a"), ("a1", 1, 0, 10, "root.team.a"), ("b0", 2, 5, 10, "root.team.b")]
        command = [*self.command(trace(*pods, more=",queue")), "--queues", self.write("queues.json", tree)]
        figures = {
            row["queue"]: (
                row["started"],
                row["wait_seconds"]["max"],
                row["resources"][0]["mean"],
                row["resources"][0]["peak"],
            )
            for row in self.json(*command, "--intervals", 4, status=0)["queues"]
        }
        whole = (3, 10, 2000, 3000)
        self.assertEqual(
            figures,
            {"root": whole, "root.team": whole, "root.team.a": (2, 10, 1000, 1000), "root.team.b": (1, 0, 1000, 2000)},
        )

    def test_reservations_keep_a_large_pod_from_starving(self):
        def start_of_the_large_pod(*profile):
            result = self.json(
                "replay", "-f", STARVATION / "trace", "--queues", STARVATION / "queues.yaml", *profile, status=0
            )
            self.assertEqual(result["evictions"], 0)
            return by_pod(result, "started")["pretrain"][0] / 60

        # Small pods come every 5 minutes until minute 355, and run for 35. The large one needs a whole node from 62.
        self.assertGreater(start_of_the_large_pod("--profile", STARVATION / "no-reservations.json"), 355)
        # At worst it gives up one node after 10 minutes, is overtaken within 5 more, and waits out another's pods.
        self.assertLessEqual(start_of_the_large_pod(), 62 + 10 + 5 + 35)

    def test_a_gang_starts_together(self):
        def member(name, arrival, labels=None):
            times = {"hoist.dev/arrival-seconds": str(arrival), "hoist.dev/run-seconds": "10"}
            return pod(name, "2", labels=labels, metadata={"annotations": times})

        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", spec={"minMember": 2})
        gang = [member(f"g{i}", i, {"scheduling.x-k8s.io/pod-group": "g"}) for i in (1, 2)]
        objects = [node("a"), group, member("single", 0), *gang]
        result = self.json("replay", "-f", self.write("cluster.json", objects), "--profile", "batch", status=0)
        self.assertEqual(by_pod(result, "started"), {"single": (0,), "g1": (10,), "g2": (10,)})

    def test_a_daemon_is_there_from_the_start(self):
        owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "controller": True}
        daemon = pod(
            "agent", "1", on="a", metadata={"ownerReferences": [owner], "creationTimestamp": "2024-06-01T00:00:00Z"}
        )
        older = pod("older", "4", metadata={"creationTimestamp": "2024-05-01T00:00:00Z"})
        result = self.json("replay", "-f", self.write("dump.json", [node("a"), older, daemon]), status=1)
        self.assertIn("Insufficient cpu", pending(result)["default/older"])

    def test_bad_traces(self):
        head = "name,cpu_milli,memory_mib,creation_time,deletion_time\n"
        for text, fragments in {
            "": ["pods.csv:1", "names of its columns"],
            "name,cpu,memory\n": ["cpu_milli, memory_mib"],
            "name,cpu_milli,memory_mib,num_gpus\n": ['"num_gpus" is unknown; did you mean "num_gpu"'],
            "name,cpu_milli,memory_mib,name\n": ["given twice"],
            head + "a,1,1,0,1\n\nb,1.5,1,0,1\n": ["pods.csv:4", 'cpu_milli: "1.5"'],
            head + "a,8.000,1,0,1\n": ['"8.000" is ambiguous'],
            head + "a,-1,1,0,1\n": ["from 0"],
            head + "a,1,1,0,1\nb,2,1,0,1\nTotal,3,2,0,2\n": ["pods.csv:4", "sum of the rows"],
            head + "a,1,1,0\n": ["pods.csv:2", "4 cells"],
            head + "a,1,1,5,4\n": ["deletion_time", "before"],
            head + "a,1,1,nan,4\n": ["creation_time", "seconds"],
            head + "a,1,1,0,1\na,1,1,0,1\n": ["pods.csv:3", "earlier row"],
            head + '"a,1,1,0,1\n': ["pods.csv:2", "quote"],
        }.items():
            with self.subTest(text):
                self.assert_refused(self.command(text), *fragments)
        slow = pod("p", metadata={"annotations": {"hoist.dev/run-seconds": "5m"}})
        self.assert_refused(["replay", "-f", self.write("cluster.json", [node("a"), slow])], "default/p", '"5m"')
