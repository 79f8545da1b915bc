"""Whom a job evicts: whole jobs, the fewest resources, and only what its queue allows."""

import itertools

from gpu_cluster import GPU, RACK, JobTest, Outcome, gang, gpu_pod, job_of, members, queue_tree, racks
from harness import REQUIRED, ROOT, resource, term


def spread_gangs(**fields):
    """Four gangs of two on the four nodes of one rack. The gangs a and b share two nodes, and c and d the others."""
    halves = ["r0-n0", "r0-n1"], ["r0-n2", "r0-n3"]
    return [each for i, name in enumerate("abcd") for each in gang(name, halves[i // 2], 4, **fields)]


class WholeJobs(JobTest):
    def test_a_single_pod_evicts_a_gang_on_all_of_its_nodes(self):
        outcome = self.batch([*racks(3), *gang("old", ["r0-n0", "r0-n1", "r0-n2"]), gpu_pod("urgent", priority=9)])
        self.assertEqual(outcome.evicted, ["old-0", "old-1", "old-2"])

    def test_a_lone_pod_goes_before_a_gang(self):
        running = [*gang("old", ["r0-n0", "r0-n1"]), gpu_pod("lone", on="r0-n2")]
        self.assertEqual(self.batch([*racks(3), *running, gpu_pod("urgent", priority=9)]).evicted, ["lone"])

    def test_the_lone_pod_is_found_among_many_nodes(self):
        running = [*gang("old", [f"r0-n{i}" for i in range(299)], queue="b"), gpu_pod("lone", on="r0-n299", queue="b")]
        tree = queue_tree(a={"guaranteed": {GPU: 8}}, b={})
        for urgent in gpu_pod("urgent", priority=9, queue="b"), gpu_pod("owner", queue="a"):
            self.assertEqual(self.batch([*racks(300), *running, urgent], queues=tree).evicted, ["lone"])

    def test_rank_0_is_the_last_spare_member(self):
        for nodes in itertools.permutations(["r0-n0", "r0-n1", "r0-n2"]):
            objects = [*racks(3), *reversed(gang("old", nodes, least=1)), *gang("urgent", 2, priority=9)]
            self.assertEqual(self.batch(objects).evicted, ["old-1", "old-2"])

    def test_a_kueue_workload_goes_whole(self):
        for annotation in {"podset-required-topology": RACK}, {"workload": "w"}, {"pod-group-total-count": "2"}:
            notes = {f"kueue.x-k8s.io/{key}": text for key, text in annotation.items()}
            running = members("old", ["r0-n0", "r0-n1"], annotations=notes, owner="Job")
            self.assertEqual(len(self.batch([*racks(2), *running, gpu_pod("urgent", priority=9)]).evicted), 2)

    def test_two_gangs_go_before_four(self):
        outcome = self.batch([*racks(4), *spread_gangs(), *gang("urgent", 2, priority=9)])
        self.assertIn(outcome.evicted, (["a-0", "a-1", "b-0", "b-1"], ["c-0", "c-1", "d-0", "d-1"]))

    def test_reclaiming_takes_two_gangs_and_not_a_pod_of_each_of_four(self):
        running = [each for i in range(4) for each in gang(f"g{i}", [f"r0-n{i}", f"r0-n{i + 4}"], queue="b")]
        share = {"guaranteed": {GPU: 32}}
        outcome = self.batch([*racks(8), *running, *gang("own", 4, queue="a")], queues=queue_tree(a=share, b=share))
        self.assertEqual((len(outcome.nodes), len(outcome.evicted), len(set(map(job_of, outcome.evicted)))), (4, 4, 2))

    def test_members_above_the_minimum_go_first(self):
        running = [*gang("rigid", ["r0-n0", "r0-n1"]), *gang("elastic", ["r0-n2", "r0-n3", "r0-n4"], least=1)]
        outcome = self.batch([*racks(5), *running, *gang("urgent", 2, priority=9)])
        self.assertEqual(list(map(job_of, outcome.evicted)), ["elastic"] * 2)

    def test_a_gang_goes_whole_once_its_spare_members_would_not_do(self):
        running = gang("elastic", [f"r0-n{i}" for i in range(4)], least=3)
        self.assertEqual(len(self.batch([*racks(4), *running, *gang("urgent", 2, priority=9)]).evicted), 4)

    def test_a_member_above_its_own_minimum_ends_no_other_gang(self):
        running = [*gang("old", ["r0-n0", "r0-n1"]), gpu_pod("lone", on="r0-n2")]
        outcome = self.batch([*racks(4), *running, *gang("urgent", 3, least=1, priority=9)])
        self.assertEqual((len(outcome.nodes), outcome.evicted), (2, ["lone"]))

    def test_a_pod_group_may_forbid_taking_spare_members(self):
        running = gang("old", ["r0-n0", "r0-n1"], least=1, group={"disruptionMode": {"all": {}}})
        self.assertEqual(len(self.batch([*racks(2), *running, gpu_pod("urgent", priority=9)]).evicted), 2)

    def test_a_gang_with_one_member_that_outranks_the_preemptor_stays(self):
        running = gang("old", ["r0-n0", "r0-n1"])
        running[-1]["spec"]["priority"] = 10
        outcome = self.batch([*racks(2), *running, gpu_pod("urgent", priority=9)])
        self.assertEqual((outcome.nodes, outcome.evicted), ({}, []))

    def test_the_cheapest_rack_is_freed(self):
        running = [
            gpu_pod(f"p{rack}-{i}", 8 if rack != 1 else 2, on=f"r{rack}-n{i}") for rack in range(3) for i in range(2)
        ]
        affinity = {"podAffinity": {REQUIRED: [term(RACK, app="job")]}}
        for how in {"within": RACK}, {"labels": {"app": "job"}, "affinity": affinity}:
            with self.subTest(how):
                outcome = self.batch([*racks(2, 2, 2), *running, *gang("job", 2, priority=9, **how)])
                self.assertEqual((outcome.racks_of("job"), outcome.evicted), (["r1"] * 2, ["p1-0", "p1-1"]))

    def test_nothing_is_evicted_if_no_whole_rack_can_be_freed(self):
        running = [gpu_pod(f"p{rack}-{i}", on=f"r{rack}-n{i}", priority=10 * i) for rack in range(2) for i in range(2)]
        outcome = self.batch([*racks(2, 2), *running, *gang("job", 2, priority=9, within=RACK)])
        self.assertEqual((outcome.nodes, outcome.evicted), ({}, []))

    def test_a_run_does_not_start_a_gang_and_then_evict_it(self):
        """The borrower comes first, since neither queue uses anything yet and it asks for more."""
        owner = [gpu_pod(f"own-{i}", queue="b") for i in range(2)]
        tree = queue_tree(a={}, b={"guaranteed": {GPU: 16}})
        outcome = self.batch([*racks(3), *gang("borrower", 3, queue="a"), *owner], queues=tree)
        self.assertEqual((sorted(outcome.nodes), outcome.evicted), (["own-0", "own-1"], []))
        self.assertIn("1 of the 3 members", outcome.pending["borrower-0"])

    def test_a_job_keeps_its_least_running_time(self):
        objects = [*racks(2), *gang("old", 2, at=0, seconds=1000), gpu_pod("urgent", priority=9, at=10, seconds=5)]
        self.assertEqual(self.replay(objects)["urgent"]["started"], 10)
        rows = self.replay(objects, plugins=[{"name": "Gangs", "args": {"minRuntimeSeconds": 300}}])
        self.assertEqual(
            (rows["urgent"]["started"], rows["old-0"]["evictions"], rows["old-1"]["evictions"]), (300, 1, 1)
        )

    def test_a_profile_of_release_1_without_queues_still_lets_gangs_preempt(self):
        plugins = [{"name": "Gangs", "library": "gang"}, {"name": "GreedyPlacement", "library": "placement"}]
        profile = self.write("old.json", {"extends": "default", "plugins": plugins})
        objects = [*racks(4), *spread_gangs(), *gang("urgent", 2, priority=9)]
        outcome = Outcome(self.schedule(objects, "--profile", profile))
        self.assertEqual((len(outcome.nodes), len(outcome.evicted)), (2, 4))


class Queues(JobTest):
    def test_an_urgent_job_evicts_in_its_own_full_queue(self):
        running = [*gang("old", ["r0-n0", "r0-n1"], queue="a"), gpu_pod("other", on="r0-n2", queue="b")]
        for urgent in [gpu_pod("urgent", priority=9, queue="a")], gang("urgent", 2, priority=9, queue="a"):
            outcome = self.batch([*racks(6), *running, *urgent], queues=queue_tree(a={"max": {GPU: 16}}, b={}))
            self.assertEqual((outcome.pending, outcome.evicted), ({}, ["old-0", "old-1"]))

    def test_it_may_reclaim_in_the_same_commit(self):
        running = [gpu_pod("own", on="r0-n0", queue="a"), gpu_pod("borrower", on="r0-n1", queue="b")]
        tree = queue_tree(a={"max": {GPU: 16}, "guaranteed": {GPU: 16}}, b={})
        outcome = self.batch([*racks(2), *running, *gang("urgent", 2, priority=9, queue="a")], queues=tree)
        self.assertEqual((outcome.pending, outcome.evicted), ({}, ["borrower", "own"]))

    def test_an_equal_does_not(self):
        objects = [*racks(2), gpu_pod("old", on="r0-n0", queue="a"), gpu_pod("new", queue="a")]
        self.assertEqual(self.batch(objects, queues=queue_tree(a={"max": {GPU: 8}})).evicted, [])

    def test_a_critical_daemon_gets_its_node_whatever_the_queues(self):
        daemon = gpu_pod("daemon", 1, owner="DaemonSet", priorityClassName="system-node-critical", queue="b")
        tree = queue_tree(a={"guaranteed": {GPU: 8}}, b={"max": {GPU: 0}})
        outcome = self.batch([*racks(1), gpu_pod("old", on="r0-n0", queue="a"), daemon], queues=tree)
        self.assertEqual((outcome.nodes, outcome.evicted), ({"daemon": "r0-n0"}, ["old"]))

    def test_a_guarantee_is_reclaimed_from_a_larger_pod_but_not_from_another_guarantee(self):
        objects = [
            *racks(2),
            *(gpu_pod(f"big-{i}", on=f"r0-n{i}", queue="b") for i in range(2)),
            gpu_pod("own", 1, queue="a"),
        ]
        for promised, victims in (8, 1), (9, 0):
            tree = queue_tree(a={"guaranteed": {GPU: 2}}, b={"guaranteed": {GPU: promised}})
            self.assertEqual(len(self.batch(objects, queues=tree).evicted), victims)

    def test_each_pod_of_a_unique_application_counts_as_one(self):
        tree = queue_tree(a={})
        tree["partitions"][0]["queues"][0]["queues"][0]["maxapplications"] = 2
        for application, started in ("job", 3), ("job-uniqueautogen", 2):
            pods = [gpu_pod(f"p{i}", queue="a", labels={"applicationId": application}) for i in range(3)]
            self.assertEqual(len(self.batch([*racks(3), *pods], queues=tree).nodes), started)

    def test_the_smallest_members_make_the_minimum_under_a_max(self):
        job = gang("job", 4, 2, least=3, queue="a")
        job[1] = gang("job", 1, 4, queue="a")[1]
        outcome = self.batch([*racks(2), *job], queues=queue_tree(a={"max": {GPU: 6}}))
        self.assertEqual(sorted(outcome.nodes), ["job-1", "job-2", "job-3"])


class Example(JobTest):
    def test_the_gpu_cluster_of_the_manual(self):
        result = self.json("replay", "-f", ROOT / "examples/gpu_cluster", "--profile=batch", status=0)
        firsts = {row["pod"]: (row["started"], row["evictions"] > 0) for row in result["pods"] if row["pod"][-1] == "0"}
        self.assertEqual(list(firsts.values()), [(0, False), (60, True), (630, True), (1230, False)])


class Budgets(JobTest):
    def test_a_gang_under_a_disruption_budget_goes_last(self):
        spec = {"minAvailable": 2, "selector": {"matchLabels": {"app": "kept"}}}
        budget = resource("policy/v1", "PodDisruptionBudget", "kept", spec=spec, status={"disruptionsAllowed": 0})
        running = [
            *gang("kept", ["r0-n0", "r0-n1"], labels={"app": "kept"}),
            *gang("large", ["r0-n2", "r0-n3", "r0-n4"]),
        ]
        outcome = self.batch([*racks(5), budget, *running, *gang("urgent", 2, priority=9)])
        self.assertEqual(set(map(job_of, outcome.evicted)), {"large"})
