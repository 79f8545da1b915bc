"""The profiles `pack` and `batch-pack`, and their plugin LeastStranded."""

import random

from harness import BUILD, HoistTest, container, node, pending, placed, pod, resource, template, workload

GPU = "nvidia.com/gpu"
PACK = ("--profile", "pack")


def gpu_node(name, gpus=8):
    return node(name, "64", "512Gi", allocatable={GPU: str(gpus)})


def gpu_pod(name, gpus, cpu="4", **fields):
    main = container(cpu, "16Gi", requests={GPU: str(gpus)})
    main["resources"]["limits"] = {GPU: str(gpus)}
    return pod(name, containers=[main], **fields)


def varied(seed):
    rng = random.Random(seed)
    nodes = [node(f"n{i}", rng.choice(["8", "16"]), rng.choice(["32Gi", "64Gi"])) for i in range(150)]
    pods = [pod(f"p{i}", f"{rng.randint(100, 3000)}m", f"{rng.randint(100, 9000)}Mi") for i in range(900)]
    return [*nodes, *map(gpu_node, ("g0", "g1")), *pods, *(gpu_pod(f"t{i}", 1 + i % 3) for i in range(8))]


class Pack(HoistTest):
    def test_small_gpu_pods_leave_whole_nodes_for_a_gang(self):
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "big", spec={"minMember": 4})
        gang = [gpu_pod(f"big-{i}", 8, labels={"scheduling.x-k8s.io/pod-group": "big"}) for i in range(4)]
        objects = [*(gpu_node(f"g{i}") for i in range(8)), group, *(gpu_pod(f"small-{i}", 1) for i in range(8)), *gang]
        cluster = self.write("cluster.json", objects)
        rows = self.json("compare", "-f", cluster, "--profile", "batch", "--profile", "batch-pack")["profiles"]
        stranded = [next(use["stranded"] for use in row["resources"] if use["resource"] == GPU) for row in rows]
        self.assertEqual([(row["pending"], row["nodes_used"]) for row in rows], [(4, 8), (0, 5)])
        self.assertEqual(stranded, [56, 0])

    def test_pods_without_gpus_keep_off_free_gpus_while_other_nodes_have_room(self):
        objects = [gpu_node("gpu"), node("plain", "8", "16Gi"), gpu_pod("train", 1, on="gpu")]
        result = placed(self.schedule([*objects, *(pod(f"web-{i}", "4", "1Gi") for i in range(3))], *PACK))
        self.assertEqual(list(result.values()), ["plain", "plain", "gpu"])

    def test_a_pod_goes_where_it_evens_out_what_is_left(self):
        objects = [node("a", "8", "32Gi"), node("b", "8", "32Gi"), pod("cpu", "5", "2Gi", on="a")]
        objects += [pod("memory", "1", "20Gi", on="b"), pod("cache", "500m", "10Gi"), pod("render", "2500m", "1Gi")]
        self.assertEqual(placed(self.schedule(objects, *PACK)), {"default/cache": "a", "default/render": "b"})

    def test_a_node_with_only_daemons_counts_as_empty(self):
        agents = [workload("DaemonSet", f"agent-{i}", None, template(f"agent-{i}", "10m")) for i in range(9)]
        objects = [*(node(name, "32", "128Gi") for name in "abc"), *agents]
        result = placed(self.schedule([*objects, *(pod(f"web-{i}", "500m", "2Gi") for i in range(20))], *PACK))
        self.assertEqual({on for name, on in result.items() if "web" in name}, {"a"})

    def test_daemons_get_their_room_before_other_pods_fill_the_node(self):
        objects = [node("a"), node("b"), *(pod(f"p{i}", "1") for i in range(4))]
        objects.append(workload("DaemonSet", "agent", None, template("agent", "1")))
        self.assertEqual(list(pending(self.schedule(objects, "--profile", "binpack"))), ["default/agent-a"])
        for profile in ("pack", "batch-pack"):
            self.schedule(objects, "--profile", profile, status=0)

    def test_every_vector_width_and_no_cache_decide_alike(self):
        usual = placed(self.schedule(varied(1), *PACK))
        for level in ("plain", "avx2"):
            self.assertEqual(placed(self.schedule(varied(1), *PACK, env={"HOIST_SIMD": level})), usual)
        self.assertEqual(placed(self.schedule(varied(1), *PACK, "--no-cache")), usual)

    def test_a_restart_changes_no_decision(self):
        objects = varied(2)
        whole = placed(self.schedule(objects, *PACK))
        first = placed(self.schedule(objects[:600], *PACK, "--save", "half.json"))
        rest = placed(self.json("schedule", "-f", "half.json", "-f", self.write("rest.json", objects[600:]), *PACK))
        self.assertEqual(first | rest, whole)

    def test_the_plugin_keeps_the_rules(self):
        check = self.json("plugin", "check", BUILD / "lib/hoist/libpacking.so", "--max-cost", "1e9", status=0)
        self.assertEqual([row for row in check["checks"] if row["status"] in ("failed", "warning")], [])
