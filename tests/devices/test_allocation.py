"""What the recorded cases leave out: whole runs, the other commands, and where hoist differs on purpose."""

import json

from device_objects import (
    GPU,
    allocated,
    claim,
    claim_template,
    device,
    device_class,
    given,
    gpu_node,
    ranked,
    request,
    resource_slice,
    uses,
    uses_template,
)
from harness import HoistTest, container, node, pending, placed, pod, resource, template, workload

OWNED = {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "rs", "controller": True}]}


def asking(name, resource_name, amount, **spec):
    return pod(name, containers=[container(requests={resource_name: amount})], **spec)


def replicas(count, name="train", **spec):
    return workload("Deployment", name, count, template(name, "1", **uses_template("gpu"), **spec))


def gang(name, size, **spec):
    group = resource(
        "scheduling.k8s.io/v1beta1", "PodGroup", name, spec={"schedulingPolicy": {"gang": {"minCount": size}}}
    )
    return [group, *(pod(f"{name}-{i}", "1", schedulingGroup={"podGroupName": name}, **spec) for i in range(size))]


class Claims(HoistTest):
    def test_each_replica_gets_a_claim_of_its_own(self):
        cluster = [device_class(), claim_template("gpu"), *gpu_node("a", 2), replicas(3)]
        result = self.schedule(cluster)
        self.assertEqual(given(result), {"train-0": ["a/gpu-0"], "train-1": ["a/gpu-1"]})
        row = {"claim": "default/train-0-gpu", "request": "gpu", "driver": "gpu.example.com", "pool": "a"}
        self.assertEqual(result["placements"][0]["devices"], [row | {"device": "gpu-0"}])
        self.assertIn(
            "1 cannot allocate all claims. still not schedulable, preemption", pending(result)["default/train-2"]
        )
        self.assertRegex(self.hoist("schedule", "-f", "cluster.json").stdout, r"DEVICES\n\S+train-0 +a +gpu-0\n")
        self.assertRegex(self.hoist("explain", "train-0", "-f", "cluster.json").stdout, r"train-0-gpu +gpu .* gpu-0\n")

    def test_a_pod_waits_for_its_template(self):
        result = self.schedule([device_class(), *gpu_node("a", 1), pod("p", **uses_template("gone"))])
        self.assertEqual(pending(result), {"default/p": 'pod "default/p": ResourceClaim not created yet'})

    def test_pods_that_share_a_claim_follow_the_first(self):
        pods = [pod(f"p{i}", "6", **uses("c", "c")) for i in range(3)]
        result = self.schedule([device_class(), *gpu_node("a", 2), *gpu_node("b", 2), claim("c"), *pods])
        self.assertEqual(given(result), {"p0": ["a/gpu-0"], "p1": ["a/gpu-0"]})
        self.assertIn("resourceclaim not available on the node", pending(result)["default/p2"])

    def test_a_claim_has_at_most_256_consumers(self):
        fabric = resource_slice("fabric", [device("link")], allNodes=True)
        cluster = [device_class(), fabric, claim("c"), *(node(f"n{i}") for i in range(3))]
        result = self.schedule([*cluster, *(pod(f"p{i}", **uses("c")) for i in range(257))])
        self.assertEqual(len(placed(result)), 256)
        self.assertIn("256 consumers", pending(result)["default/p256"])

    def test_an_idle_claim_on_a_full_node_is_allocated_afresh(self):
        cluster = [
            device_class(),
            *gpu_node("a", 1, "1"),
            *gpu_node("b", 1),
            allocated("c", "a", ["gpu-0"]),
            claim("d"),
        ]
        cluster += [pod("large", "8", **uses("c")), pod("small", "1", **uses("d"))]
        self.assertEqual(self.explain(cluster)["default/large"]["feasible"], [])
        cluster[-1]["spec"]["nodeSelector"] = {"kubernetes.io/hostname": "a"}
        for workers in 1, 2:
            result = self.schedule(cluster, "--workers", workers)
            self.assertEqual(given(result), {"large": ["b/gpu-0"], "small": ["a/gpu-0"]})

    def test_claims_that_differ_only_in_name_share_their_results(self):
        cluster = [device_class(), *(each for i in range(200) for each in gpu_node(f"n{i}", 1))]
        cluster += [each for i in range(200) for each in (claim(f"c{i}"), pod(f"p{i}", **uses(f"c{i}")))]
        result = self.schedule(cluster)
        self.assertEqual(len(placed(result)), 200)
        self.assertLess(result["stats"]["plugins"]["DynamicResources"]["nodes_filtered"], 5 * 200)

    def test_what_hoist_does_not_know_refuses_only_that_claim(self):
        claims = [claim("mode", request(allocationMode="Some")), claim("field", request(derived=[]))]
        claims += [claim("cel", request(1, "base64.encode(b'a') == ''")), claim("plain")]
        pods = [pod(each["metadata"]["name"], **uses(each["metadata"]["name"])) for each in claims]
        result = self.schedule([device_class(), *gpu_node("a", 4), *claims, *pods])
        self.assertEqual(list(placed(result)), ["default/plain"])
        for name, text in ("mode", '"Some"'), ("field", '"derived"'), ("cel", "base64.encode"):
            self.assertIn(text, pending(result)[f"default/{name}"])

    def test_a_malformed_slice_is_named(self):
        broken = resource_slice("a", [device("g", capacity={"memory": {"value": "80 GB"}})])
        self.assert_refused(["schedule", "-f", self.write("c.json", [node("a"), broken])], "capacity.memory.value")


class Search(HoistTest):
    def devices_for(self, slices, *requests, **fields):
        result = self.schedule(
            [device_class(), node("a"), *slices, claim("c", *requests, **fields), pod("p", **uses("c"))]
        )
        return given(result).get("p") or pending(result)["default/p"]

    def test_distinct_attribute(self):
        slices = [resource_slice("a", [device(f"g{i}", {"numa": i // 2}) for i in range(4)])]
        distinct = [{"distinctAttribute": "gpu.example.com/numa"}]
        self.assertEqual(self.devices_for(slices, request(2), constraints=distinct), ["a/g0", "a/g2"])
        self.assertIn("cannot allocate", self.devices_for(slices, request(3), constraints=distinct))

    def test_all_as_a_later_alternative_takes_all(self):
        options = [request(4)["exactly"] | {"name": "four"}, request("All")["exactly"] | {"name": "all"}]
        self.assertEqual(len(self.devices_for(gpu_node("a", 3)[1:], {"name": "gpu", "firstAvailable": options})), 3)

    def test_a_hopeless_search_among_alike_devices_ends_with_its_answer(self):
        message = self.devices_for(gpu_node("a", 30)[1:], request(16, name="first"), request(15, name="second"))
        self.assertIn("cannot allocate all claims", message)

    def test_a_search_among_unlike_devices_is_bounded(self):
        slices = [resource_slice("a", [device(f"g{i}", {"id": i}) for i in range(30)])]
        distinct = [{"distinctAttribute": "gpu.example.com/id"}]
        message = self.devices_for(slices, request(16, name="first"), request(15, name="second"), constraints=distinct)
        self.assertIn("timed out trying to allocate devices", message)

    def test_the_first_request_leaves_what_the_second_needs(self):
        requests = request(2, name="any"), request(1, f"{GPU}.index == 0", name="first")
        self.assertEqual(self.devices_for(gpu_node("a", 3)[1:], *requests), ["a/gpu-1", "a/gpu-2", "a/gpu-0"])

    def test_counters_may_be_in_a_slice_of_their_own(self):
        draw = [{"counterSet": "gpu", "counters": {"memory": {"value": "30Gi"}}}]
        counters = [{"name": "gpu", "counters": {"memory": {"value": "80Gi"}}}]
        slices = [resource_slice("a", [device(f"part-{i}", consumesCounters=draw) for i in range(3)], count=2)]
        slices += [resource_slice("a", [], name="counters", count=2, sharedCounters=counters)]
        self.assertEqual(len(self.devices_for(slices, request(2))), 2)
        self.assertIn("cannot allocate", self.devices_for(slices, request(3)))

    def test_a_pool_with_binding_conditions_comes_last(self):
        slow = resource_slice("0-fabric", [device("far", bindingConditions=["Attached"])], allNodes=True)
        self.assertEqual(self.devices_for([slow, *gpu_node("a", 1)[1:]], request(2)), ["a/gpu-0", "0-fabric/far"])

    def test_the_newer_profile_prefers_earlier_alternatives_and_passes_over_faulty_pools(self):
        options = [request(count)["exactly"] | {"name": f"n{count}"} for count in (2, 1)]
        cluster = [device_class(), *gpu_node("a", 1), *gpu_node("b", 2), pod("p", **uses("c"))]
        cluster += [claim("c", {"name": "gpu", "firstAvailable": options})]
        self.assertEqual(placed(self.schedule(cluster)), {"default/p": "a"})
        cluster += [node("c"), resource_slice("c", [device("twice"), device("twice")])]
        self.assertIn("pool c is invalid", pending(self.schedule(cluster))["default/p"])
        self.assertEqual(placed(self.schedule(cluster, "--profile", "kubernetes-1.37")), {"default/p": "b"})


class ExtendedResources(HoistTest):
    def setUp(self):
        super().setUp()
        self.cluster = [device_class(extendedResourceName="nvidia.com/gpu"), *gpu_node("dra", 2)]

    def test_a_node_that_lists_the_resource_is_judged_as_ever(self):
        cluster = [*self.cluster, *gpu_node("plugin", 8, allocatable={"nvidia.com/gpu": "1"}), node("cpu")]
        result = self.schedule([*cluster, *(asking(f"p{i}", "nvidia.com/gpu", 1) for i in range(4))])
        self.assertEqual(sorted(given(result).values()), [[], ["dra/gpu-0"], ["dra/gpu-1"]])
        self.assertIn("1 Insufficient nvidia.com/gpu, 2 cannot allocate all claims", pending(result)["default/p3"])

    def test_a_profile_of_release_1_gives_no_pod_a_node_without_its_devices(self):
        old = self.write(
            "old.json", {"extends": "default", "plugins": [{"name": "DynamicResources", "library": "gates"}]}
        )
        cluster = [*self.cluster, claim("c"), pod("p", **uses("c")), asking("q", "nvidia.com/gpu", 1)]
        self.assertEqual(placed(self.schedule(cluster, "--profile", old)), {})

    def test_a_gang_in_one_rack_evicts_for_its_devices(self):
        cluster = [device_class(extendedResourceName="nvidia.com/gpu")]
        for name in "ab":
            cluster += [*gpu_node(name, 1, labels={"rack": "r"}), allocated(name, name, ["gpu-0"], name)]
            cluster += [pod(name, on=name, **uses(name))]
        members = gang("g", 2, **ranked(10), containers=[container(requests={"nvidia.com/gpu": 1})])
        members[0]["spec"]["schedulingConstraints"] = {"topology": [{"key": "rack"}]}
        self.assertEqual(
            sorted(given(self.schedule(cluster + members, "--profile", "batch")).values()), [["a/gpu-0"], ["b/gpu-0"]]
        )


class Batch(HoistTest):
    def test_only_batch_evicts_for_a_device_and_only_the_holder(self):
        cluster = [device_class(), *gpu_node("a", 2), claim("new", request(1, f"{GPU}.index == 1"))]
        cluster += [allocated(f"c{i}", "a", [f"gpu-{i}"], f"old-{i}") for i in range(2)]
        cluster += [*(pod(f"old-{i}", on="a", **uses(f"c{i}")) for i in range(2)), pod("p", **ranked(9), **uses("new"))]
        self.assertEqual(placed(self.schedule(cluster)), {})
        result = self.schedule(cluster, "--profile", "batch", "--save", "after.json")
        self.assertEqual((given(result), result["placements"][0]["victims"]), ({"p": ["a/gpu-1"]}, ["default/old-1"]))
        saved = {each["metadata"]["name"]: each for each in json.loads((self.dir / "after.json").read_text())["items"]}
        self.assertEqual(("status" in saved["c0"], "status" in saved["c1"]), (True, False))

    def test_a_claim_is_freed_only_with_all_its_consumers(self):
        cluster = [device_class(), *gpu_node("a", 1), claim("new"), pod("p", **ranked(9), **uses("new"))]
        cluster += [allocated("c", "a", ["gpu-0"], "x", "y"), pod("x", on="a", **uses("c"))]
        result = self.schedule([*cluster, pod("y", on="a", **uses("c"))], "--profile", "batch")
        self.assertEqual(sorted(result["placements"][0]["victims"]), ["default/x", "default/y"])
        result = self.schedule([*cluster, pod("y", on="a", **ranked(99), **uses("c"))], "--profile", "batch")
        self.assertEqual(placed(result), {})

    def test_a_gang_gets_all_its_devices_or_none(self):
        cluster = [device_class(), claim_template("gpu"), *gpu_node("a", 2), *gpu_node("b", 1)]
        cluster += [*gang("large", 4, **uses_template("gpu")), *gang("small", 3, **uses_template("gpu"))]
        devices = given(self.schedule(cluster, "--profile", "batch"))
        self.assertEqual(sorted(devices), ["small-0", "small-1", "small-2"])
        self.assertEqual(sorted(devices.values()), [["a/gpu-0"], ["a/gpu-1"], ["b/gpu-0"]])

    def test_a_gang_may_share_one_claim(self):
        cluster = [
            device_class(),
            claim("c"),
            *gpu_node("a", 1, "2"),
            *gpu_node("b", 1, "3"),
            *gang("g", 3, **uses("c")),
        ]
        self.assertEqual(list(given(self.schedule(cluster, "--profile", "batch")).values()), [["b/gpu-0"]] * 3)

    def placed_under_quota(self, limit, pods):
        queues = {"name": "root", "queues": [{"name": "ml", "resources": {"max": limit}}]}
        tree = self.write("queues.yaml", {"partitions": [{"name": "default", "queues": [queues]}]})
        for each in pods:
            each["metadata"]["labels"] = {"queue": "root.ml"}
        cluster = [device_class(extendedResourceName="nvidia.com/gpu"), claim_template("gpu", request(2)), claim("c")]
        result = self.schedule([*cluster, *gpu_node("a", 16), *pods], "--profile", "batch", "--queues", tree)
        return sorted(given(result)), list(pending(result).values())

    def test_devices_count_against_a_queue_however_they_are_asked_for(self):
        for name in "gpu.deviceclass.resource.k8s.io/devices", "nvidia.com/gpu":
            pods = [
                pod("a", **uses_template("gpu")),
                asking("b", "nvidia.com/gpu", 1),
                pod("c", **uses_template("gpu")),
            ]
            names, messages = self.placed_under_quota({name: 4}, pods)
            self.assertEqual(names, ["a", "b"])
            self.assertIn(f"{name} asked 2, left 1", messages[0])

    def test_a_shared_claim_counts_once(self):
        pods = [pod(name, **uses("c")) for name in "abc"]
        self.assertEqual(
            self.placed_under_quota({"gpu.deviceclass.resource.k8s.io/devices": 1}, pods), (["a", "b", "c"], [])
        )


class Commands(HoistTest):
    def setUp(self):
        super().setUp()
        self.cluster = [device_class(), claim_template("gpu"), *gpu_node("a", 2), *gpu_node("b", 3)]

    def test_capacity_counts_devices_for_each_workload_alone(self):
        more = self.write("more.json", [replicas(1, "x"), replicas(1, "y")])
        result = self.json("capacity", "--pod", more, "-f", self.write("cluster.json", self.cluster))
        self.assertEqual([row["fits"] for row in result["capacity"]], [5, 5])

    def test_a_drained_pod_gives_up_its_devices_and_gets_others(self):
        cluster = [
            *self.cluster,
            allocated("c", "a", ["gpu-0", "gpu-1"], "p"),
            pod("p", on="a", metadata=OWNED, **uses("c")),
        ]
        result = self.json("drain", "a", "-f", self.write("cluster.json", cluster))
        self.assertEqual(given(result), {"p": ["b/gpu-0", "b/gpu-1"]})

    def test_a_saved_cluster_keeps_its_devices(self):
        self.schedule([*self.cluster, replicas(4)], "--save", "after.json")
        result = self.json("schedule", "-f", "after.json", "-f", self.write("more.json", [replicas(2, "more")]))
        self.assertEqual((len(placed(result)), len(pending(result))), (1, 1))

    def test_a_rollout_hands_devices_from_old_pods_to_new(self):
        self.schedule([*self.cluster, replicas(5)], "--save", "after.json")
        changed = self.write("new.json", [replicas(5, main={"image": "app:2"})])
        result = self.json("rollout", "-f", "after.json", "--apply", changed, status=0)
        self.assertEqual(len({devices[0] for devices in given(result).values()}), 5)
