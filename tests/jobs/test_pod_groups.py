"""The PodGroups of each project: what is enforced, what gets a warning, and how `explain` sees a member."""

import json

from gpu_cluster import GPU, RACK, JobTest, gang, gpu_pod, kueue_job, members, racks
from harness import resource

VOLCANO = "scheduling.volcano.sh/v1beta1"


def volcano_job(tasks, where=None, **spec):
    """`tasks` has the task of each member."""
    pods = members("job", where or len(tasks), annotations={"scheduling.k8s.io/group-name": "job"})
    for member, task in zip(pods, tasks, strict=True):
        member["metadata"]["annotations"]["volcano.sh/task-spec"] = task
    return [resource(VOLCANO, "PodGroup", "job", spec=spec), *pods]


class Minimums(JobTest):
    def test_each_task_gets_its_minimum(self):
        job = volcano_job(["worker"] * 3 + ["master"], minMember=2, minTaskMember={"master": 1, "worker": 1})
        self.assertIn("job-3", self.batch([*racks(2), *job]).nodes)

    def test_a_gang_waits_for_a_task_that_has_no_pod(self):
        job = volcano_job(["worker"] * 3, minMember=2, minTaskMember={"master": 1})
        self.assertIn("only 0 of the 1 members of its task master", self.batch([*racks(3), *job]).pending["job-0"])

    def test_the_only_member_of_a_task_is_not_spare(self):
        tasks = ["master", "worker", "worker"]
        job = volcano_job(tasks, [f"r0-n{i}" for i in range(3)], minMember=2, minTaskMember={"master": 1})
        urgent = gpu_pod("urgent", priority=9, nodeSelector={"kubernetes.io/hostname": "r0-n0"})
        self.assertEqual(len(self.batch([*racks(3), *job, urgent]).evicted), 3)

    def test_a_kueue_launcher_needs_no_topology_to_be_a_member(self):
        count = {"kueue.x-k8s.io/pod-group-total-count": "3"}
        job = [
            *kueue_job("job", 1, annotations=count),
            *kueue_job("job", 3, annotations=count, required_topology=RACK)[1:],
        ]
        self.assertEqual([len(self.batch([*racks(*sizes), *job]).nodes) for sizes in ((1, 2), (2,))], [3, 0])

    def test_a_pod_group_of_kubernetes_must_exist_and_have_the_priority_of_its_pods(self):
        job = gang("job", 1, group={"priority": 100})
        self.assertIn("waits for its PodGroup", self.batch([*racks(1), *job[1:]]).pending["job-0"])
        self.assertIn("its priority differs", self.batch([*racks(1), *job]).pending["job-0"])

    def test_the_older_label_pairs_with_the_older_group(self):
        groups = [
            resource(f"scheduling.{group}.io/v1alpha1", "PodGroup", "job", spec={"minMember": least})
            for group, least in (("x-k8s", 3), ("sigs.k8s", 2))
        ]
        pods = members("job", 3, labels={"pod-group.scheduling.sigs.k8s.io": "job"})
        self.assertEqual(len(self.batch([*racks(2), *groups, *pods]).nodes), 2)


class ManyReplicaGroups(JobTest):
    """Each member tolerates a taint of its own, as each might have a volume claim."""

    def job(self, size):
        job = gang("job", size, 4)
        for member in job[1:]:
            member["spec"]["tolerations"] = [{"key": member["metadata"]["name"], "operator": "Exists"}]
        return job

    def test_arithmetic_refuses_only_a_gang_that_cannot_fit(self):
        self.assertEqual(len(self.batch([*racks(6), *self.job(12)]).nodes), 12)
        self.assertIn("at most 12 of the 13 members", self.batch([*racks(6), *self.job(13)]).pending["job-0"])

    def test_not_under_a_profile_that_ignores_the_resource(self):
        plugins = [{"name": "NodeResourcesFit", "args": {"ignoredResources": [GPU]}}]
        self.assertEqual(len(self.batch([*racks(6), *self.job(13)], plugins=plugins).nodes), 13)


class Warnings(JobTest):
    def test_a_field_that_is_not_enforced_is_named(self):
        job = volcano_job(["worker"], minMember=1, minResources={"cpu": "8"})
        self.assertIn("PodGroup default/job: spec.minResources is not enforced", self.warnings([*racks(1), *job]))

    def test_so_is_an_annotation_of_a_peer_and_a_level_that_no_node_has(self):
        job = kueue_job("job", 1, annotations={"volcano.sh/preemptable": "false"}, preferred_topology="rakc")
        warnings = self.warnings([*racks(1), *job])
        self.assertIn("volcano.sh/preemptable is not enforced", warnings)
        self.assertIn("no node is in any domain of rakc", warnings)

    def test_enforced_fields_get_none(self):
        self.assertEqual(self.warnings([*racks(2), *gang("job", 2, within=RACK)]), "")

    def test_a_gang_parameter_that_yunikorn_tolerates_is_a_warning(self):
        notes = {
            "task-group-name": "all",
            "task-groups": json.dumps([{"name": "all", "minMember": 2, "minResource": {"cpu": "1"}}]),
            "schedulingPolicyParameters": "gangSchedulingStyle=soft",
        }
        annotations = {f"yunikorn.apache.org/{key}": text for key, text in notes.items()}
        objects = [*racks(2), *members("job", 2, labels={"applicationId": "job"}, annotations=annotations)]
        self.assertEqual(len(self.batch(objects).nodes), 2)
        self.assertIn("gangSchedulingStyle", self.warnings(objects))


class Explain(JobTest):
    def explain_member(self, objects):
        return self.explain(objects, "job-1", "--profile=batch")["default/job-1"]

    def test_a_member_of_a_gang_that_cannot_start_gets_no_node(self):
        explanation = self.explain_member([*racks(2), *gang("job", 3)])
        self.assertNotIn("node", explanation)
        self.assertIn("gang default/job cannot start: 2 of the 3", explanation["message"])

    def test_a_member_gets_the_node_of_the_plan_of_its_gang(self):
        objects = [*racks(1, 3, 2), *gang("job", 2, within=RACK)]
        self.assertEqual(self.explain_member(objects)["node"], self.batch(objects).nodes["job-1"])

    def test_the_victims_are_those_of_the_whole_gang(self):
        objects = [*racks(2), *(gpu_pod(f"old-{i}", on=f"r0-n{i}") for i in range(2)), *gang("job", 2, priority=9)]
        self.assertEqual(
            sorted(self.explain_member(objects)["preemption"]["victims"]), ["default/old-0", "default/old-1"]
        )
