"""Nodes and quota that are held for a waiting job, under `hoist replay`."""

from gpu_cluster import GPU, RACK, JobTest, gang, gpu_pod, queue_tree, racks
from harness import container


def stream(count, gpus=4, every=10, seconds=35, **fields):
    return [gpu_pod(f"small-{i}", gpus, at=every * i, seconds=seconds, **fields) for i in range(count)]


class Holds(JobTest):
    def test_no_node_is_held_for_a_gang_that_waits_for_a_deployment(self):
        service = gpu_pod("service", 1, at=0, owner="ReplicaSet")
        rows = self.replay([*racks(4), service, *gang("stuck", 4, at=1), gpu_pod("late", at=60, seconds=5)])
        self.assertEqual(rows["late"]["started"], 60)

    def test_a_hold_ends_when_its_patience_does(self):
        plugins = [{"name": "Reservations", "args": {"patienceSeconds": 100}}]
        for job in gang("stuck", 2, at=1), [gpu_pod("stuck-0", at=1), gpu_pod("full", on="r0-n1", owner="ReplicaSet")]:
            with self.subTest(len(job)):
                objects = [*racks(2), gpu_pod("endless", 1, at=0), *job, gpu_pod("late", 7, at=20, seconds=5)]
                self.assertIn(self.replay(objects, plugins=plugins)["late"]["started"], range(100, 105))

    def test_a_job_that_outlasts_the_patience_does_not_starve_a_gang(self):
        objects = [*racks(2), *stream(200, 2, 100, 900), *gang("large", 2, at=150, seconds=10)]
        self.assertLess(self.replay(objects)["large-0"]["started"], 4000)

    def test_room_is_held_in_one_rack_and_the_other_stays_in_use(self):
        objects = [*racks(2, 2), *stream(60), *gang("large", 2, at=100, seconds=10, within=RACK)]
        rows = self.replay(objects)
        self.assertLess(rows["large-0"]["started"], 140)
        self.assertEqual(rows["large-0"]["node"][:2], rows["large-1"]["node"][:2])
        self.assertEqual([rows[f"small-{i}"]["waited"] for i in range(60)], [0] * 60)

    def test_gangs_together_keep_to_the_cap(self):
        running = [gpu_pod(f"old-{i}", 5, at=0, seconds=500) for i in range(10)]
        waiting = [each for i in range(5) for each in gang(f"g{i}", 2, at=1, seconds=10)]
        small = [gpu_pod(f"small-{i}", 3, at=50, seconds=5) for i in range(8)]
        rows = self.replay([*racks(10), *running, *waiting, *small])
        self.assertEqual([rows[f"small-{i}"]["started"] for i in range(8)], [50] * 8)

    def test_small_jobs_cannot_starve_a_job_that_lacks_only_quota(self):
        tree = queue_tree(a={"max": {GPU: 16}})
        for job in gang("large", 2, at=100, seconds=10, queue="a"), gang("large", 1, 16, at=100, seconds=10, queue="a"):
            rows = self.replay([*racks(4, gpus=16), *stream(100, queue="a"), *job], queues=tree)
            self.assertLess(rows["large-0"]["started"], 200)

    def test_quota_is_held_for_a_gang_whose_launcher_asks_for_no_gpu(self):
        job = gang("large", 3, at=100, seconds=10, queue="a")
        job[1]["spec"]["containers"] = [container("1")]
        rows = self.replay([*racks(4), *stream(100, queue="a"), *job], queues=queue_tree(a={"max": {GPU: 16}}))
        self.assertLess(rows["large-0"]["started"], 200)

    def test_quota_is_not_held_for_a_job_that_fits_no_node(self):
        objects = [*racks(4), *stream(30, queue="a"), gpu_pod("huge", 16, at=100, queue="a")]
        rows = self.replay(objects, queues=queue_tree(a={"max": {GPU: 16}}))
        self.assertEqual([rows[f"small-{i}"]["waited"] for i in range(30)], [0] * 30)

    def test_a_profile_of_release_1_without_reservations_still_holds_room_for_gangs(self):
        objects = [*racks(2), *stream(100), *gang("large", 2, at=100, seconds=10)]
        rows = self.replay(objects, plugins=[{"name": "Reservations", "enabled": False}])
        self.assertLess(rows["large-0"]["started"], 140)
