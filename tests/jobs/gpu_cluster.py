"""Builders for a GPU cluster with racks and blocks, and for the jobs that run on it."""

import itertools

from harness import HoistTest, container, node, pending, placed, pod, resource

GPU, RACK, BLOCK = "nvidia.com/gpu", "example.com/rack", "example.com/block"
KUEUE = "kueue.x-k8s.io/podset-"


def gpu_node(name, gpus=8, labels=None):
    return node(name, "64", "512Gi", labels=labels, allocatable={GPU: str(gpus)})


def racks(*sizes, per_block=2, gpus=8):
    """Rack r0 has the nodes r0-n0, r0-n1 and so on, and is in the block b0."""
    return [
        gpu_node(f"r{rack}-n{i}", gpus, {RACK: f"r{rack}", BLOCK: f"b{rack // per_block}"})
        for rack, size in enumerate(sizes)
        for i in range(size)
    ]


def gpu_pod(name, gpus=8, *, annotations=None, at=None, seconds=None, queue=None, labels=None, owner=None, **fields):
    """Under `replay` it arrives `at` that second, and runs for `seconds`."""
    times = {"hoist.dev/arrival-seconds": at, "hoist.dev/run-seconds": seconds}
    annotations = {key: str(time) for key, time in times.items() if time is not None} | (annotations or {})
    metadata = {"annotations": annotations} | ({} if "priorityClassName" in fields else {"uid": name})
    if owner:
        metadata["ownerReferences"] = [
            {"apiVersion": "v1", "kind": owner, "name": "own", "uid": "1", "controller": True}
        ]
    main = container("1", requests={GPU: str(gpus)})
    main["resources"]["limits"] = {GPU: str(gpus)}
    labels = (labels or {}) | ({"queue": f"root.{queue}"} if queue else {})
    return pod(name, labels=labels, metadata=metadata, containers=[main], **fields)


def members(name, where, gpus=8, *, labels=None, **fields):
    """`where` is a number of pending members, or the node of each running one. Each member has its rank as a label."""
    nodes = [None] * where if isinstance(where, int) else where
    rank = "batch.kubernetes.io/job-completion-index"
    return [
        gpu_pod(f"{name}-{i}", gpus, on=on, labels={rank: str(i), **(labels or {})}, **fields)
        for i, on in enumerate(nodes)
    ]


def gang(name, where, gpus=8, *, least=None, within=None, group=None, **fields):
    """With a PodGroup of Kubernetes' own, which `group` adds to. `within` is a label whose domain all must share."""
    pods = members(name, where, gpus, schedulingGroup={"podGroupName": name}, **fields)
    spec = {"schedulingPolicy": {"gang": {"minCount": least or len(pods)}}, **(group or {})}
    if within:
        spec["schedulingConstraints"] = {"topology": [{"key": within}]}
    return [resource("scheduling.k8s.io/v1beta1", "PodGroup", name, spec=spec), *pods]


def kueue_job(name, size, gpus=8, *, labels=None, annotations=None, **asks):
    """`asks` are Kueue's podset annotations, such as required_topology=RACK."""
    notes = {KUEUE + key.replace("_", "-"): str(value) for key, value in asks.items()} | (annotations or {})
    return members(
        name, size, gpus, labels={"kueue.x-k8s.io/pod-group-name": name, **(labels or {})}, annotations=notes
    )


def queue_tree(**queues):
    """Each keyword is a queue below root, with its resources, such as a={"max": {GPU: 16}}."""
    children = [{"name": name, "resources": resources} for name, resources in queues.items()]
    root = {"name": "root", "submitacl": "*", "queues": children}
    return {"partitions": [{"name": "default", "placementrules": [{"name": "provided"}], "queues": [root]}]}


def job_of(name):
    return name.removeprefix("default/").rpartition("-")[0] or name.removeprefix("default/")


class Outcome:
    """The result of `schedule`, by bare names."""

    def __init__(self, result):
        self.raw = result
        self.nodes = {name.removeprefix("default/"): at for name, at in placed(result).items()}
        self.pending = {name.removeprefix("default/"): message for name, message in pending(result).items()}
        victims = [*result["evictions"], *(name for row in result["placements"] for name in row["victims"])]
        self.evicted = sorted(name.removeprefix("default/") for name in victims)

    def nodes_of(self, job):
        """In the order of the ranks."""
        ranks = itertools.takewhile(self.nodes.__contains__, (f"{job}-{i}" for i in itertools.count()))
        return [self.nodes[name] for name in ranks]

    def racks_of(self, job):
        return [name.partition("-")[0] for name in self.nodes_of(job)]


class JobTest(HoistTest):
    def arguments(self, queues=None, plugins=None):
        profile = self.write("profile.json", {"extends": "batch", "plugins": plugins}) if plugins else "batch"
        return ["--profile", profile, *(["--queues", self.write("queues.json", queues)] if queues else [])]

    def batch(self, objects, *flags, **settings):
        return Outcome(self.schedule(objects, *self.arguments(**settings), *flags))

    def warnings(self, objects):
        return self.hoist("schedule", "-f", self.write("cluster.json", objects), "--profile=batch").stderr

    def replay(self, objects, **settings):
        """{pod: its row}. The row of a pod that never started has its message."""
        result = self.json("replay", "-f", self.write("cluster.json", objects), *self.arguments(**settings))
        rows = {row["pod"].removeprefix("default/"): row for row in result["pods"]}
        for name, message in pending(result).items():
            rows[name.removeprefix("default/")]["message"] = message
        return rows
