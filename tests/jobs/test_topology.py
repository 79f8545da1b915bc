"""Gangs that require or prefer a rack or a block, in each convention."""

import json
from collections import Counter

from gpu_cluster import BLOCK, KUEUE, RACK, JobTest, gang, gpu_node, gpu_pod, kueue_job, members, racks
from harness import HOST, REQUIRED, resource, term


def topology(api, *levels):
    return resource(api, "Topology", "net", spec={"levels": [{"nodeLabel": level} for level in levels]})


KUEUE_TOPOLOGY = topology("kueue.x-k8s.io/v1beta1", BLOCK, RACK, HOST)
KAI_TOPOLOGY = topology("kai.scheduler/v1alpha1", BLOCK, RACK)


def kai_job(name, size, constraint=None, **spec):
    spec = {"minMember": size, "topologyConstraint": {"topology": "net", **(constraint or {})}, **spec}
    group = resource("scheduling.run.ai/v2alpha2", "PodGroup", name, spec=spec)
    return [group, *members(name, size, annotations={"pod-group-name": name})]


def volcano_job(name, size, **spec):
    group = resource("scheduling.volcano.sh/v1beta1", "PodGroup", name, spec={"minMember": size, **spec})
    return [group, *members(name, size, annotations={"scheduling.k8s.io/group-name": name})]


def hyper_nodes(rack_count):
    def hyper_node(name, tier, kind, selectors):
        spec = {"tier": tier, "tierName": f"tier{tier}", "members": [{"type": kind, "selector": s} for s in selectors]}
        return resource("topology.volcano.sh/v1alpha1", "HyperNode", name, spec=spec)

    def leaf(rack):
        by_name = {"regexMatch": {"pattern": rf"^r{rack}-n\d+$"}}
        return hyper_node(
            f"s{rack}", 1, "Node", [by_name if rack % 2 else {"labelMatch": {"matchLabels": {RACK: f"r{rack}"}}}]
        )

    def spine(block):
        return hyper_node(f"t{block}", 2, "HyperNode", [{"exactMatch": {"name": f"s{2 * block + i}"}} for i in (0, 1)])

    return [*map(leaf, range(rack_count)), *map(spine, range(rack_count // 2))]


ONE_RACK = {
    "Kubernetes": lambda size: gang("job", size, within=RACK),
    "Kueue": lambda size: kueue_job("job", size, required_topology=RACK),
    "Kueue with a Topology": lambda size: [KUEUE_TOPOLOGY, *kueue_job("job", size, required_topology=RACK)],
    "KAI": lambda size: [KAI_TOPOLOGY, *kai_job("job", size, {"requiredTopologyLevel": RACK})],
    "Volcano": lambda size: [*hyper_nodes(4), *volcano_job("job", size, networkTopology={"highestTierAllowed": 1})],
    "Volcano by name": lambda size: [
        *hyper_nodes(4),
        *volcano_job("job", size, networkTopology={"mode": "hard", "highestTierName": "tier1"}),
    ],
}
RACK_PREFERRED = {
    "Kueue": lambda size: kueue_job("job", size, preferred_topology=RACK),
    "KAI": lambda size: [KAI_TOPOLOGY, *kai_job("job", size, {"preferredTopologyLevel": RACK})],
    "Volcano": lambda size: [*hyper_nodes(4), *volcano_job("job", size, networkTopology={"mode": "soft"})],
}


class Required(JobTest):
    def test_the_tightest_rack_that_fits_is_taken(self):
        for convention, job in ONE_RACK.items():
            with self.subTest(convention):
                self.assertEqual(self.batch([*racks(6, 2, 3, 4), *job(3)]).racks_of("job"), ["r2"] * 3)

    def test_a_gang_that_fits_no_rack_waits_and_says_so(self):
        for convention, job in ONE_RACK.items():
            with self.subTest(convention):
                outcome = self.batch([*racks(3, 2, 3, 4), *job(5)])
                self.assertEqual(outcome.nodes, {})
                self.assertRegex(outcome.pending["job-0"], "5 members must share one .* has room for 4")

    def test_a_node_without_the_label_is_in_no_rack(self):
        outcome = self.batch([gpu_node("a"), gpu_node("b"), *racks(1), *gang("job", 2, within=RACK)])
        self.assertEqual(outcome.nodes, {})

    def test_racks_of_one_name_in_two_blocks_are_two_racks(self):
        nodes = [gpu_node(f"n{i}", labels={BLOCK: f"b{i}", RACK: "r1"}) for i in range(2)]
        self.assertEqual(self.batch([*nodes, KUEUE_TOPOLOGY, *kueue_job("job", 2, required_topology=RACK)]).nodes, {})

    def test_a_replacement_goes_only_to_the_rack_of_the_others(self):
        job = gang("job", ["r1-n0", None], within=RACK)
        self.assertEqual(self.batch([*racks(2, 2), *job]).nodes, {"job-1": "r1-n1"})
        self.assertEqual(self.batch([*racks(2, 1), *job]).nodes, {})

    def test_members_above_the_minimum_stay_in_the_rack(self):
        outcome = self.batch([*racks(2, 3), *gang("job", 5, least=2, within=RACK)])
        self.assertEqual([node[:2] for node in outcome.nodes.values()], ["r1"] * 3)

    def test_a_hard_rule_without_hyper_nodes_is_not_ignored(self):
        outcome = self.batch([*racks(2), *volcano_job("job", 2, networkTopology={"highestTierAllowed": 1})])
        self.assertIn("no HyperNode has a tier of at most 1", outcome.pending["job-0"])

    def test_a_choice_that_kueue_has_made_is_obeyed(self):
        job = kueue_job("job", 2, required_topology=RACK, annotations={"kueue.x-k8s.io/workload": "w"})
        for member, rack in zip(job, ("r0", "r1"), strict=True):
            member["spec"]["nodeSelector"] = {RACK: rack}
        self.assertEqual(self.batch([*racks(2, 2), *job]).racks_of("job"), ["r0", "r1"])

    def test_a_malformed_annotation_is_reported_on_its_pods(self):
        job = kueue_job("job", 2, slice_required_topology=RACK, slice_size="two")
        self.assertIn(f'{KUEUE}slice-size: "two" is not', self.batch([*racks(2), *job]).pending["job-0"])

    def test_pod_affinity_finds_the_only_free_rack_of_128(self):
        busy = [gpu_pod(f"busy-{rack}", on=f"r{rack}-n0") for rack in range(128) if rack != 97]
        affinity = {"podAffinity": {REQUIRED: [term(RACK, app="job")]}}
        job = gang("job", 8, labels={"app": "job"}, affinity=affinity)
        self.assertEqual(self.batch([*racks(*[8] * 128), *busy, *job]).racks_of("job"), ["r97"] * 8)

    def test_members_with_an_affinity_to_rank_0_follow_it(self):
        job = gang("job", 3, 4, affinity={"podAffinity": {REQUIRED: [term(RACK, rank="0")]}})
        for rank, member in enumerate(reversed(job[1:])):
            member["metadata"]["labels"] = {"rank": str(rank)}
        self.assertEqual(self.batch([*racks(1, 2), *job]).racks_of("job"), ["r1"] * 3)


class Preferred(JobTest):
    def test_one_rack_is_taken_if_one_fits(self):
        for convention, job in RACK_PREFERRED.items():
            with self.subTest(convention):
                self.assertEqual(self.batch([*racks(6, 2, 3, 4), *job(4)]).racks_of("job"), ["r3"] * 4)

    def test_otherwise_the_fewest_racks(self):
        for convention, job in RACK_PREFERRED.items():
            with self.subTest(convention):
                outcome = self.batch([*racks(1, 4, 2, 3), *job(7)])
                self.assertEqual(Counter(outcome.racks_of("job")), {"r1": 4, "r3": 3})

    def test_one_block_goes_before_tighter_racks_in_two(self):
        outcome = self.batch([*racks(3, 1, 3, 3), KUEUE_TOPOLOGY, *kueue_job("job", 5, preferred_topology=RACK)])
        self.assertEqual(set(outcome.racks_of("job")), {"r2", "r3"})

    def test_a_preferred_rack_within_a_required_block(self):
        job = kai_job("job", 4, {"requiredTopologyLevel": BLOCK, "preferredTopologyLevel": RACK})
        self.assertEqual(self.batch([*racks(2, 2, 4, 3), KAI_TOPOLOGY, *job]).racks_of("job"), ["r2"] * 4)

    def test_neighbouring_ranks_get_neighbouring_nodes(self):
        job = kueue_job("job", 24, 4, required_topology=BLOCK)
        nodes = self.batch([*reversed(racks(6, 6)), KUEUE_TOPOLOGY, *job[1::2], *job[::2]]).nodes_of("job")
        self.assertEqual((len(nodes), nodes), (24, sorted(nodes)))

    def test_without_a_topology_they_follow_the_numbers_in_the_names_of_the_nodes(self):
        nodes = self.batch([*racks(12, 12), *gang("job", 24, within=BLOCK)]).nodes_of("job")
        self.assertEqual(nodes, [f"r{rack}-n{i}" for rack in range(2) for i in range(12)])


class Slices(JobTest):
    def assert_slices(self, values, size):
        self.assertEqual(
            [len(set(values[i : i + size])) for i in range(0, len(values), size)], [1] * (len(values) // size)
        )

    def test_each_slice_is_in_one_rack_and_all_in_one_block(self):
        job = kueue_job("job", 6, required_topology=BLOCK, slice_required_topology=RACK, slice_size=2)
        where = self.batch([*racks(3, 3, 2, 5), KUEUE_TOPOLOGY, *job]).racks_of("job")
        self.assertEqual(Counter(where), {"r2": 2, "r3": 4})
        self.assert_slices(where, 2)

    def test_slices_that_fit_no_racks_keep_the_gang_waiting(self):
        outcome = self.batch([*racks(3, 3), *kueue_job("job", 6, slice_required_topology=RACK, slice_size=2)])
        self.assertEqual(outcome.nodes, {})
        self.assertIn("a slice of 2 members must share one", outcome.pending["job-0"])

    def test_slices_within_slices(self):
        layers = json.dumps([{"topology": RACK, "size": 4}, {"topology": HOST, "size": 2}])
        outcome = self.batch(
            [*racks(3, 2), KUEUE_TOPOLOGY, *kueue_job("job", 8, 4, slice_required_topology_constraints=layers)]
        )
        self.assertEqual(len(outcome.nodes), 8)
        self.assert_slices(outcome.racks_of("job"), 4)
        self.assert_slices(outcome.nodes_of("job"), 2)

    def test_kai_subgroups_each_take_a_rack(self):
        constraint = {"topology": "net", "requiredTopologyLevel": RACK}
        parts = [{"name": name, "minMember": 2, "topologyConstraint": constraint} for name in ("prefill", "decode")]
        job = kai_job("job", 4, {"requiredTopologyLevel": BLOCK}, subGroups=parts)
        for rank, member in enumerate(job[1:]):
            member["metadata"]["labels"]["kai.scheduler/subgroup-name"] = parts[rank // 2]["name"]
        where = self.batch([*racks(3, 1, 3, 2), KAI_TOPOLOGY, *job]).racks_of("job")
        self.assertEqual(Counter(where), {"r2": 2, "r3": 2})
        self.assert_slices(where, 2)

    def test_volcano_subgroups_each_take_a_hyper_node(self):
        policy = {"name": "part", "subGroupSize": 2, "networkTopology": {"highestTierAllowed": 1}}
        job = volcano_job("job", 4, networkTopology={"highestTierAllowed": 2}, subGroupPolicy=[policy])
        where = self.batch([*racks(3, 1, 3, 2), *hyper_nodes(4), *job]).racks_of("job")
        self.assertEqual(Counter(where), {"r2": 2, "r3": 2})
        self.assert_slices(where, 2)
