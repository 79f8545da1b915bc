"""Small random GPU clusters, and a checker and a brute force for them that share nothing with hoist."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from gpu_cluster import BLOCK, RACK, gang, gpu_pod, job_of, racks

GPUS = 8


@dataclass
class Job:
    name: str
    size: int
    least: int
    gpus: int
    priority: int
    within: str | None = None
    nodes: dict = field(default_factory=dict)  # of its running members

    def objects(self, **fields):
        where = [self.nodes.get(f"{self.name}-{i}") for i in range(self.size)]
        if self.size == 1:
            return [gpu_pod(f"{self.name}-0", self.gpus, on=where[0], priority=self.priority, **fields)]
        return gang(self.name, where, self.gpus, least=self.least, within=self.within, priority=self.priority, **fields)


class Problem:
    def __init__(self, draw, rack_sizes):
        self.draw = draw
        self.node_objects = racks(*rack_sizes)
        self.labels = {each["metadata"]["name"]: each["metadata"]["labels"] for each in self.node_objects}
        self.jobs = {}
        self.started = Counter()

    def add_job(self, priority, most=4, within=(None, RACK, BLOCK)):
        size = self.draw.choice([1, *range(1, most + 1)])
        least = size if self.draw.random() < 0.7 else self.draw.randint(1, size)
        name = f"j{len(self.jobs)}"
        level = self.draw.choice(within) if size > 1 else None
        self.jobs[name] = Job(name, size, least, self.draw.choice([2, 4, 4, 8]), priority, level)
        return self.jobs[name]

    def fill(self, tries, priorities):
        """Starts jobs on random nodes."""
        for _ in range(tries):
            job = self.add_job(self.draw.choice(priorities), within=[None])
            for i in range(job.size):
                roomy = [node for node, gpus in self.free().items() if gpus >= job.gpus]
                if not roomy:
                    del self.jobs[job.name]
                    break
                job.nodes[f"{job.name}-{i}"] = self.draw.choice(roomy)

    def objects(self):
        return [*self.node_objects, *(each for job in self.jobs.values() for each in job.objects())]

    def free(self):
        free = dict.fromkeys(self.labels, GPUS)
        for job in self.jobs.values():
            for node in job.nodes.values():
                free[node] -= job.gpus
        return free

    def fits(self, job, free):
        room = Counter()
        for node, gpus in free.items():
            room[self.labels[node].get(job.within)] += gpus // job.gpus
        return max(room.values()) >= job.least

    def least_evicted(self, job):
        """The fewest GPUs that must be evicted for the job's minimum to fit, or None."""
        victims = [each for each in self.jobs.values() if each.nodes and each.priority < job.priority]
        cheapest = {tuple(self.free().values()): 0}  # by the free GPUs of each node
        for victim in victims:
            spare = (itertools.combinations(victim.nodes.values(), n) for n in range(1, victim.size - victim.least + 1))
            ways = [Counter(way) for way in {*itertools.chain(*spare), tuple(victim.nodes.values())}]
            for (free, cost), way in itertools.product(list(cheapest.items()), ways):
                after = tuple(gpus + way[node] * victim.gpus for node, gpus in zip(self.labels, free, strict=True))
                cheapest[after] = cost + way.total() * victim.gpus
        costs = (cost for free, cost in cheapest.items() if self.fits(job, dict(zip(self.labels, free, strict=True))))
        return min(costs, default=None)

    def commit_of(self, row):
        """A gang's minimum is one commit. Each further member is one of its own."""
        name = job_of(row["pod"])
        self.started[name] += 1
        return name, max(self.started[name], self.jobs[name].least)

    def check(self, outcome):
        """Plays the result of `schedule`, commit by commit. Returns the rules that it breaks."""
        result = outcome.raw
        undone = (pod for pod in outcome.evicted if pod in outcome.nodes and self.jobs[job_of(pod)].size > 1)
        faults = [f"{pod} is started and evicted" for pod in undone]
        for (name, _), rows in itertools.groupby(result["placements"], self.commit_of):
            job, gone = self.jobs[name], {}
            for row in rows:
                job.nodes[row["pod"].removeprefix("default/")] = row["node"]
                for victim in (each.removeprefix("default/") for each in row["victims"]):
                    gone.setdefault(job_of(victim), {})[victim] = self.jobs[job_of(victim)].nodes.pop(victim)
            faults += self.check_state()
            for victim, lost in gone.items():
                faults += self.check_victim(job, self.jobs[victim], lost)
        asleep = (self.jobs[job_of(row["pod"])] for row in result["unschedulable"])
        return faults + [
            f"{job.name} fits, but waits" for job in asleep if not job.nodes and self.fits(job, self.free())
        ]

    def check_state(self):
        faults = [f"{node} is overfull" for node, gpus in self.free().items() if gpus < 0]
        for job in self.jobs.values():
            if 0 < len(job.nodes) < job.least:
                faults.append(f"{job.name} is below its minimum")
            if len({self.labels[node].get(job.within) for node in job.nodes.values()}) > 1:
                faults.append(f"{job.name} is in several domains")
        return faults

    def check_victim(self, preemptor, victim, lost):
        if victim.priority >= preemptor.priority:
            return [f"{victim.name} fell to a job that does not outrank it"]
        free = self.free()
        could_stay = sum(min(count, free[node] // victim.gpus) for node, count in Counter(lost.values()).items())
        return [f"{victim.name} lost pods for nothing"] if could_stay >= (1 if victim.nodes else victim.least) else []
