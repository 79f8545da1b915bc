"""Seeded small problems for `hoist plan`, and their answers by brute force.

Each check returns whether the plan is as good as the best, and fails the test if the plan breaks its promise.
"""

import itertools
import random
from collections import Counter

from harness import HOST, REQUIRED, ZONE, node, pod, template, term, workload

PROFILES = ("pack", "pack", "default", "binpack", "batch-pack")
SIZES = ((2, 4), (2, 8), (4, 8), (4, 16), (8, 16), (8, 32))


def priced(made, price, most=None):
    limit = {} if most is None else {"hoist.dev/max-nodes": str(most)}
    made["metadata"]["annotations"] = {"hoist.dev/price": str(price), **limit}
    return made


def owned(made, kind="ReplicaSet", name="owner"):
    made["metadata"]["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": True}]
    return made


def renamed(kind, name):
    return kind | {"metadata": {"name": name, "labels": kind["metadata"]["labels"] | {HOST: name}}}


def bought(types, counts):
    """The nodes of a plan, as its promise names them. `counts` is by type."""
    by_name = {name_of(kind): kind for kind in types}
    return [renamed(by_name[name], f"{name}-new-{i}") for name, count in counts.items() for i in range(count)]


def name_of(made):
    return made["metadata"]["name"]


def price_of(made):
    return int(made["metadata"]["annotations"]["hoist.dev/price"])


def amounts(made):
    """Of a node or a pod: thousandths of a cpu, and MiB."""
    given = made["status"].get("allocatable") or made["spec"]["containers"][0]["resources"]["requests"]
    return int(given["cpu"].removesuffix("m")), int(given["memory"].removesuffix("Mi"))


def hold(nodes, pods):
    return all(
        sum(amounts(each)[axis] for each in pods) <= sum(amounts(each)[axis] for each in nodes) for axis in (0, 1)
    )


def machine(rng, name, most=None):
    cpu, memory = rng.choice(SIZES)
    made = node(name, f"{cpu * 1000}m", f"{memory * 1024}Mi", zone=rng.choice("ab"), labels={"disk": rng.choice("xy")})
    return priced(made, 4 * cpu + memory // 2 + rng.randrange(4), most)


def rules(rng, app):
    spread = {**term(rng.choice([ZONE, HOST]), app=app), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    return rng.choice(
        [
            {},
            {},
            {"affinity": {"podAntiAffinity": {REQUIRED: [term(HOST, app=app)]}}},
            {"affinity": {"podAffinity": {REQUIRED: [term(rng.choice([ZONE, HOST]), app="app-0")]}}},
            {"topologySpreadConstraints": [spread]},
            {"nodeSelector": {"disk": rng.choice("xy")}},
        ]
    )


def applications(rng):
    pods = []
    for app in (f"app-{i}" for i in range(rng.randint(2, 4))):
        size, spec = (f"{rng.choice([300, 500, 900, 1500])}m", f"{rng.choice([512, 1500, 3000])}Mi"), rules(rng, app)
        pods += [owned(pod(f"{app}-{i}", *size, labels={"app": app}, **spec)) for i in range(rng.randint(1, 4))]
    return pods


def is_clean(result):
    return not (result["unschedulable"] or result["evictions"] or any(row["victims"] for row in result["placements"]))


class Problem:
    def __init__(self, test, seed):
        self.test, self.rng = test, random.Random(seed)
        self.profile = ("--profile", self.rng.choice(PROFILES))
        self.survive = ("--survive", "zone") if self.rng.random() < 0.2 else ()

    def run(self, command, objects, *arguments):
        return self.test.json(command, "-f", self.test.write("cluster.json", objects), *self.profile, *arguments)

    def works(self, command, objects, *arguments):
        """Whether the command places every pod without evictions, and its result survives if it must."""
        if not is_clean(self.run(command, objects, *arguments, *(("--save", "after.json") if self.survive else ()))):
            return False
        each = ("drain", "-f", "after.json", "--each", "zone", *self.profile)
        return not self.survive or self.test.hoist(*each).returncode == 0

    def running(self, nodes):
        """Pods that the profile `default` has spread over the nodes."""
        pods = {f"default/{name_of(each)}": each for each in applications(self.rng)}
        rows = self.test.schedule([*nodes, *pods.values()])["placements"]
        return [pods[row["pod"]] | {"spec": pods[row["pod"]]["spec"] | {"nodeName": row["node"]}} for row in rows]

    def judge(self, plan, kept_promise, best):
        """`best` is the cost of a cheaper plan that brute force found, or None."""
        self.test.assertTrue(kept_promise or plan["unschedulable"], "the plan breaks its promise")
        if best is not None and not plan["unschedulable"]:
            self.test.assertLessEqual(plan["lower_bound"], best)
        return best is None


def check_adding(problem):
    rng = problem.rng
    nodes = [machine(rng, f"node-{i}") for i in range(rng.randint(1, 2))]
    types = [machine(rng, f"type-{i}", most=4) for i in range(3)]
    pods = applications(rng)
    agent = [workload("DaemonSet", "agent", None, template("agent", "100m", "100Mi"))] if rng.random() < 0.4 else []
    cluster = [*nodes, *agent, *pods]
    plan = problem.run("plan", cluster, "--node-types", problem.test.write("types.json", types), *problem.survive)
    added = bought(types, {row["type"]: row["count"] for row in plan["add"]})

    limit = float("inf") if plan["unschedulable"] else plan["cost"]
    options = sorted(
        (sum(map(lambda n, kind: n * price_of(kind), counts, types)), counts)
        for counts in itertools.product(range(5), repeat=3)
    )
    # No node helps a pod whose selector no node matches, so there is nothing to find.
    disks = {each["metadata"]["labels"]["disk"] for each in nodes + types}
    if any(each["spec"].get("nodeSelector", {}).get("disk") not in {None, *disks} for each in pods):
        options = []
    tried = (
        (cost, bought(types, dict(zip(map(name_of, types), counts, strict=True))))
        for cost, counts in options
        if cost < limit
    )
    best = next(
        (
            cost
            for cost, new in tried
            if may_work(problem, nodes + new, pods) and problem.works("schedule", cluster + new)
        ),
        None,
    )
    return problem.judge(plan, problem.works("schedule", cluster + added), best)


def may_work(problem, nodes, pods):
    """Arithmetic spares brute force most runs."""
    lost = ("a", "b") if problem.survive else (None,)
    return all(hold([each for each in nodes if each["metadata"]["labels"][ZONE] != zone], pods) for zone in lost)


def check_shrinking(problem):
    nodes = [machine(problem.rng, f"node-{i}") for i in range(problem.rng.randint(4, 6))]
    pods = problem.running(nodes)
    plan = problem.run("plan", nodes + pods, "--shrink", *problem.survive)
    load = Counter(each["spec"]["nodeName"] for each in pods)

    def rank(gone):
        return sum(price_of(each) for each in nodes if name_of(each) not in gone), sum(load[name] for name in gone)

    problem.test.assertEqual(rank(plan["remove"]), (plan["cost"], len(plan["moves"])))
    limit = (float("inf"), 0) if plan["unschedulable"] else rank(plan["remove"])
    subsets = [gone for size in range(1, len(nodes)) for gone in itertools.combinations(map(name_of, nodes), size)]
    best = None
    for gone in sorted((gone for gone in subsets if rank(gone) < limit), key=rank):
        left = [each for each in nodes if name_of(each) not in gone]
        if may_work(problem, left, pods) and problem.works("drain", nodes + pods, *gone):
            best = rank(gone)[0]
            break
    return problem.judge(plan, not plan["remove"] or problem.works("drain", nodes + pods, *plan["remove"]), best)


def is_valid(room, pods, homes):
    """By resources, and with the pods of the app `apart` on different nodes."""
    for name, size in room.items():
        here = [each for each, home in zip(pods, homes, strict=False) if home == name]
        if not hold([size], here) or sum(each["metadata"]["labels"]["app"] == "apart" for each in here) > 1:
            return False
    return True


def fewest_moves(room, pods, homes):
    """The last pod has no home yet."""
    for count in range(4):
        for moved in itertools.combinations(range(len(homes)), count):
            for *places, last in itertools.product(room, repeat=count + 1):
                after = dict(enumerate(homes)) | dict(zip(moved, places, strict=True))
                if is_valid(room, pods, [*after.values(), last]):
                    return count
    return None


def check_making_room(problem):
    rng = problem.rng
    room = {name: node(name, "4000m", "8192Mi") for name in ("a", "b", "c")}
    apart = {"affinity": {"podAntiAffinity": {REQUIRED: [term(HOST, app="apart")]}}}

    def make(name, cpu):
        app = rng.choice(["web", "web", "apart"])
        memory = f"{rng.choice([512, 2048, 3072])}Mi"
        return owned(pod(name, f"{cpu}m", memory, labels={"app": app}, **(apart if app == "apart" else {})))

    pods, homes = [], []
    for i in range(9):
        made, home = make(f"pod-{i}", rng.choice([500, 1000, 1500, 2000])), "abc"[i % 3]
        if is_valid(room, [*pods, made], [*homes, home]):
            made["spec"]["nodeName"] = home
            pods, homes = [*pods, made], [*homes, home]
    pods.append(make("wanted", rng.choice([1500, 2000, 2500, 3000])))
    plan = problem.run("plan", [*room.values(), *pods], "--make-room", "wanted")
    best = fewest_moves(room, pods, homes) if hold(room.values(), pods) else None
    if plan["unschedulable"]:
        return best is None
    moves = {row["pod"]: row["to"] for row in plan["moves"]}
    after = [moves.get(f"default/{name_of(each)}", home) for each, home in zip(pods, homes, strict=False)]
    problem.test.assertTrue(is_valid(room, pods, [*after, plan["placements"][0]["node"]]), "the moves do not work")
    problem.test.assertLessEqual(plan["lower_bound"], len(moves) if best is None else best)
    return best is None or len(moves) == best
