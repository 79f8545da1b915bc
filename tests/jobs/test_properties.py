"""Seeded random clusters, judged by problems.py. over_time_test.cpp judges each commit as time passes."""

import random
import statistics

from gpu_cluster import GPU, RACK, JobTest, job_of, queue_tree
from problems import GPUS, Problem


class Properties(JobTest):
    def test_schedule_keeps_gangs_whole_and_takes_no_needless_victim(self):
        evictions = 0
        spare_member_evicts_and_is_evicted = 867
        for seed in *range(150), spare_member_evicts_and_is_evicted:
            for workers in 1, 2:
                with self.subTest(seed=seed, workers=workers):
                    draw = random.Random(seed)
                    problem = Problem(draw, [draw.randint(1, 4) for _ in range(draw.randint(2, 6))])
                    problem.fill(draw.randint(3, 20), [0, 0, 1, 5])
                    for _ in range(draw.randint(1, 8)):
                        problem.add_job(draw.randint(0, 4), 6)
                    outcome = self.batch(problem.objects(), f"--workers={workers}")
                    self.assertEqual(problem.check(outcome), [])
                    evictions += len(outcome.evicted)
        self.assertGreater(evictions, 500)

    def test_replay_starts_every_job_that_fits_and_never_loops(self):
        evictions = 0
        for seed in range(60):
            with self.subTest(seed):
                draw = random.Random(seed)
                problem = Problem(draw, [draw.randint(1, 3) for _ in range(4)])
                most = GPUS * len(problem.labels) * 3 // 4
                share = {"max": {GPU: most}} | ({"guaranteed": {GPU: most // 2}} if seed % 2 else {})
                objects = list(problem.node_objects)
                for _ in range(40):
                    when = {"at": draw.randint(0, 2000), "seconds": draw.choice([20, 100, 300, 2000])}
                    objects += problem.add_job(draw.randint(0, 2), 5).objects(queue=draw.choice("ab"), **when)
                rows = self.replay(objects, queues=queue_tree(a=share, b=share))
                evictions += sum(row["evictions"] for row in rows.values())
                for job in problem.jobs.values():
                    self.check_life(problem, job, [row for name, row in rows.items() if job_of(name) == job.name], most)
        self.assertGreater(evictions, 100)

    def check_life(self, problem, job, rows, quota):
        fits = problem.fits(job, problem.free()) and job.least * job.gpus <= quota
        finished = [row for row in rows if "finished" in row]
        self.assertEqual(len(finished) >= job.least, fits, (job, rows))
        self.assertLess(max(row["evictions"] for row in rows), 20, job)
        if fits and job.least == job.size:
            self.assertEqual(len({(row["started"], row["finished"], row["evictions"]) for row in rows}), 1, rows)
            self.assertEqual(len({problem.labels[row["node"]].get(job.within) for row in rows}), 1, rows)

    def test_victims_are_near_the_least_that_brute_force_finds(self):
        solvable, excesses = 0, []
        for seed in range(1000):
            draw = random.Random(seed)
            problem = Problem(draw, [draw.randint(1, 3) for _ in range(draw.randint(2, 3))])
            problem.fill(12, [0, 0, 0, 0, 9])
            job = problem.add_job(5)
            job.size = job.least = draw.randint(2, 4)
            job.within = draw.choice([RACK, RACK, job.within])
            least = problem.least_evicted(job)
            outcome = self.batch(problem.objects())
            self.assertEqual(problem.check(outcome), [], seed)
            solvable += least is not None
            if outcome.nodes:
                evicted = sum(problem.jobs[job_of(name)].gpus for name in outcome.evicted)
                excesses.append(evicted / least - 1 if least else evicted)
        print(f"\nsolved {len(excesses)} of {solvable}; evicted {statistics.mean(excesses):.2%} more than the least")
        self.assertGreater(solvable, 500)
        self.assertGreaterEqual(len(excesses), 0.99 * solvable)
        self.assertLessEqual(statistics.mean(excesses), 0.1)
