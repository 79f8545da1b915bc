"""Custom resources that make pods, autoscalers, and capacity in whole jobs."""

from harness import HoistTest, node, pending, placed, pod, resource, template, workload

ONE = template("x", "1")


def replicas(count):
    return {"replicas": count, "template": ONE}


def pytorch(workers, **spec):
    return resource(
        "kubeflow.org/v1",
        "PyTorchJob",
        "j",
        spec={"pytorchReplicaSpecs": {"Master": {"template": ONE}, "Worker": replicas(workers)}, **spec},
    )


RAY = {
    "enableInTreeAutoscaling": True,
    "headGroupSpec": {"template": ONE},
    "workerGroupSpecs": [
        {"groupName": "g", "minReplicas": 1, "maxReplicas": 3, "numOfHosts": 2, "template": ONE},
        {"groupName": "off", "replicas": 5, "suspend": True, "template": ONE},
    ],
}
RAY_PODS = "j-head j-g-worker-0 j-g-worker-1"
SPARK = {"type": "Scala", "driver": {}, "executor": {"instances": 2}}
JOB_SET = {
    "replicatedJobs": [
        {"name": "w", "replicas": 2, "template": {"spec": {"parallelism": 2, "completions": 2, "template": ONE}}}
    ]
}
GANGS = [
    (pytorch(2), "j-master-0 j-worker-0 j-worker-1"),
    (
        resource("kubeflow.org/v1", "TFJob", "j", spec={"tfReplicaSpecs": {"PS": replicas(1), "Worker": replicas(2)}}),
        "j-ps-0 j-worker-0 j-worker-1",
    ),
    (
        resource(
            "kubeflow.org/v2beta1",
            "MPIJob",
            "j",
            spec={"mpiReplicaSpecs": {"Launcher": replicas(1), "Worker": replicas(2)}},
        ),
        "j-launcher j-worker-0 j-worker-1",
    ),
    (resource("jobset.x-k8s.io/v1alpha2", "JobSet", "j", spec=JOB_SET), "j-w-0-0 j-w-0-1 j-w-1-0 j-w-1-1"),
    (
        resource(
            "leaderworkerset.x-k8s.io/v1",
            "LeaderWorkerSet",
            "j",
            spec={"leaderWorkerTemplate": {"size": 3, "workerTemplate": ONE}},
        ),
        "j-0 j-0-1 j-0-2",
    ),
    (resource("ray.io/v1", "RayCluster", "j", spec=RAY), RAY_PODS),
    (resource("ray.io/v1", "RayJob", "j", spec={"rayClusterSpec": RAY}), RAY_PODS),
    (resource("ray.io/v1", "RayService", "j", spec={"rayClusterConfig": RAY}), RAY_PODS),
    (resource("sparkoperator.k8s.io/v1beta2", "SparkApplication", "j", spec=SPARK), "j-driver j-exec-1 j-exec-2"),
    (
        resource("batch.volcano.sh/v1alpha1", "Job", "j", spec={"tasks": [replicas(1), {"name": "w", **replicas(2)}]}),
        "j-default0-0 j-w-0 j-w-1",
    ),
]


def names(result):
    return sorted(name.partition("/")[2] for name in placed(result))


def requested(result, name):
    return next(row["requested"] for row in result["resources"] if row["resource"] == name)


class CustomWorkloads(HoistTest):
    def capacity(self, cluster, wanted, *arguments):
        return self.json(
            "capacity",
            "-f",
            self.write("cluster.json", cluster),
            "--pod",
            self.write("wanted.json", wanted),
            *arguments,
        )["capacity"]

    def test_each_kind_makes_its_pods_and_its_gang(self):
        for job, pods in GANGS:
            with self.subTest(job["kind"]):
                size = len(pods.split())
                self.assertEqual(
                    names(self.schedule([node("a"), job], "--profile", "batch", "--strict", status=0)),
                    sorted(pods.split()),
                )
                self.assertEqual(names(self.schedule([node("a", "2"), job], "--profile", "batch", status=1)), [])
                result = self.schedule([node("a", "2"), job], status=1)
                self.assertEqual(len(placed(result)), 2)
                self.assertIn("has no plugin for such gangs", result["warnings"][0])
                for profile in ("default", "batch"):
                    (row,) = self.capacity([node("a", "11", "64Gi"), node("b", "0")], [job], "--profile", profile)
                    self.assertEqual(
                        (row["fits"], row["pods"], row["pods_per_job"]), (11 // size, 11 // size * size, size)
                    )

    def test_a_job_that_runs_is_not_made_again(self):
        for job, _ in GANGS:
            with self.subTest(job["kind"]):
                self.schedule([node("a", "8"), job], "--save", "saved.json", status=0)
                self.assertEqual(
                    names(self.json("schedule", "-f", "saved.json", "-f", self.write("job.json", job))), []
                )
        self.assertEqual(names(self.schedule([node("a"), pytorch(2) | {"metadata": {"name": "j", "uid": "u"}}])), [])

    def test_a_minimum_and_suspension(self):
        lower = pytorch(4, runPolicy={"schedulingPolicy": {"minAvailable": 2}})
        self.assertEqual(len(placed(self.schedule([node("a", "3"), lower], "--profile", "batch"))), 3)
        self.assertEqual(names(self.schedule([node("a"), pytorch(2, runPolicy={"suspend": True})], status=0)), [])

    def test_gpus_are_asked_for(self):
        gpu = template("x", main={"resources": {"limits": {"nvidia.com/gpu": 1}}})
        spec = {
            "headGroupSpec": {"template": ONE},
            "workerGroupSpecs": [{"groupName": "g", "replicas": 1, "template": gpu}],
        }
        result = self.schedule([node("a"), resource("ray.io/v1", "RayCluster", "j", spec=spec)], status=1)
        self.assertIn("Insufficient nvidia.com/gpu", pending(result)["default/j-g-worker-0"])

    def test_spark_sizes(self):
        def sizes(**spec):
            application = resource("sparkoperator.k8s.io/v1beta2", "SparkApplication", "j", spec=SPARK | spec)
            result = self.schedule([node("a", "64", "256Gi"), application], status=0)
            return requested(result, "cpu"), requested(result, "memory") // 2**20

        self.assertEqual(sizes(), (3000, 3 * (1024 + 384)))
        executor = {"memory": "10g", "cores": 4, "coreRequest": "500m"}
        conf = {"spark.executor.pyspark.memory": "1gb"}
        self.assertEqual(
            sizes(type="Python", executor=executor, sparkConf=conf), (1500, 1024 + 409 + 10240 + 4096 + 1024)
        )
        self.assertEqual(
            sizes(executor={"memoryOverhead": "100"}, dynamicAllocation={"enabled": True, "minExecutors": 3}),
            (4000, 1408 + 3 * 1124),
        )

    def test_each_group_has_a_domain_to_itself(self):
        annotations = {"leaderworkerset.sigs.k8s.io/exclusive-topology": "rack"}
        spec = {"replicas": 3, "leaderWorkerTemplate": {"size": 2, "workerTemplate": ONE}}
        groups = resource(
            "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "j", {"annotations": annotations}, spec=spec
        )
        result = self.schedule(
            [*(node(name, "8", labels={"rack": name}) for name in "ab"), groups], "--profile", "batch"
        )
        self.assertEqual((sorted(placed(result).values()), len(pending(result))), (list("aabb"), 2))

    def test_an_argo_rollout_and_autoscalers(self):
        reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "base"}
        argo = resource("argoproj.io/v1alpha1", "Rollout", "r", spec={"replicas": 2, "workloadRef": reference})
        objects = [node("a", "64"), argo, workload("Deployment", "base", 0, ONE)]
        self.assertEqual(names(self.schedule(objects, "--strict")), ["r-0", "r-1"])
        self.assertEqual(self.capacity([node("a")], objects[1:])[0]["fits"], 4)
        target = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "r"}
        hpa = resource(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "h",
            spec={"scaleTargetRef": target, "minReplicas": 3, "maxReplicas": 5},
        )
        keda = resource(
            "keda.sh/v1alpha1",
            "ScaledObject",
            "k",
            spec={"scaleTargetRef": target, "minReplicaCount": 4, "maxReplicaCount": 7},
        )
        for more, least, most in (([hpa], 3, 5), ([hpa, keda], 4, 7), ([GANGS[5][0]], 2 + 3, 2 + 7)):
            self.assertEqual(len(placed(self.schedule(objects + more))), least)
            self.assertEqual(len(placed(self.schedule(objects + more, "--max-replicas"))), most)

    def test_a_gang_of_plain_jobs_counts_whole(self):
        member = template("x", "1")
        member["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = "g"
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", spec={"minMember": 4})
        jobs = [
            resource("batch/v1", "Job", name, spec={"parallelism": count, "template": member})
            for name, count in (("a", 1), ("b", 3))
        ]
        (row,) = self.capacity([node("a", "11")], [group, *jobs], "--profile", "batch")
        self.assertEqual((row["fits"], row["pods"]), (2, 8))
        (row,) = self.capacity(
            [node("a", "11")], [group, pod("p", "1", labels=member["metadata"]["labels"])], "--profile", "batch"
        )
        self.assertEqual((row["fits"], row["jobs"]), (8, 2))

    def test_a_kind_of_ones_own(self):
        pod_set = {"replicas": {"$product": ["${spec.shards}", 2]}, "template": "${spec.pod}"}
        described = {"group": "example.com", "kind": "Store", "gang": {}, "podSets": [pod_set]}
        objects = [node("a"), resource("example.com/v1", "Store", "s", spec={"shards": 2, "pod": ONE})]
        self.assertIn("--workloads", self.schedule(objects)["warnings"][0])
        result = self.schedule(objects, "--workloads", self.write("kinds.json", {"workloads": [described]}))
        self.assertEqual(names(result), ["s-0", "s-1", "s-2", "s-3"])
        for wrong, words in [
            ({"podSet": []}, 'did you mean "podSets"'),
            ({"podSets": [pod_set | {"replicas": {"$summ": [1]}}]}, 'did you mean "$sum"'),
            ({"podSets": [pod_set | {"name": "same"}]}, "a second pod named"),
            ({"podSets": [pod_set | {"template": "${spec.missing}"}]}, "lacks the pod template"),
        ]:
            kinds = self.write("kinds.json", {"workloads": [described | wrong]})
            self.assert_refused(["schedule", "-f", "cluster.json", "--workloads", kinds], words)

    def test_bad_input(self):
        for job, words in [
            (pytorch("many"), "expected a whole number"),
            (pytorch(2_000_000_000), "expected a whole number"),
            (resource("kubeflow.org/v1", "PyTorchJob", "j", spec={}), "has no pod template"),
            (
                resource("ray.io/v1", "RayCluster", "j", spec={"headGroupSpec": {"template": template("x", "1 cpu")}}),
                "is not a quantity",
            ),
        ]:
            self.assert_refused(["schedule", "-f", self.write("cluster.json", [node("a"), job])], "default/j", words)
