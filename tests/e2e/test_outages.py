"""`drain --outage`, `drain --each`, and `--save`."""

import random

from harness import (
    HOST,
    ZONE,
    HoistTest,
    node,
    pending,
    placed,
    pod,
    priority_class,
    resource,
    template,
    term,
    workload,
)


def owned(name, cpu, on, kind="ReplicaSet", **fields):
    app = name.partition("-")[0]
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": app, "controller": True}
    return pod(name, cpu, on=on, labels={"app": app}, metadata={"ownerReferences": [owner]}, **fields)


def spread(key, app="web"):
    return {"topologySpreadConstraints": [{**term(key, app=app), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}


ZONES = [node(name, zone=f"zone-{name}") for name in "abc"]


class Outages(HoistTest):
    def drain(self, objects, *arguments, **options):
        return self.json("drain", "-f", self.write("cluster.json", objects), *arguments, **options)

    def test_a_node_that_stays_still_counts_for_spread(self):
        cluster = [*ZONES, *(owned(f"web-{on}", "1", on, **spread(HOST)) for on in "abc")]
        self.assertIn("topology spread", pending(self.drain(cluster, "a", "--outage", status=1))["default/web-a"])
        result = self.drain(cluster, "a", status=0)
        self.assertRegex(result["warnings"][0], "cordoned.*1 pod would stay pending.*topology spread")
        self.assertEqual(self.drain([*ZONES, owned("web-a", "1", "a")], "a", status=0)["warnings"], [])

    def test_fates_in_an_outage(self):
        budget = resource("policy/v1", "PodDisruptionBudget", "b", spec={"selector": {}, "minAvailable": 9})
        pods = [owned("db-0", "1", "a", "StatefulSet"), owned("any-0", "1", "a", tolerations=[{"operator": "Exists"}])]
        result = self.drain([*ZONES, *pods, budget], "a", "--outage", status=0)
        self.assertEqual(
            (result["budgets"], result["await_deletion"], result["not_evicted"]),
            ([], ["default/db-0"], ["default/any-0"]),
        )
        self.assertEqual(list(placed(result)), ["default/db-0"])

    def test_a_victim_that_fits_nowhere_fails_the_drain(self):
        cluster = [
            *ZONES[:2],
            priority_class("high", 9),
            owned("api-0", "4", "a", priorityClassName="high"),
            owned("web-0", "4", "b"),
        ]
        result = self.drain(cluster, "a", status=1)
        self.assertEqual((placed(result), list(pending(result))), ({"default/api-0": "b"}, ["default/web-0"]))

    def test_the_worst_comes_first(self):
        cluster = [*ZONES, owned("x-0", "1", "a"), owned("y-0", "4", "b"), owned("z-0", "1", "c")]
        scenarios = self.drain(cluster, "--each", "zone", status=1)["scenarios"]
        self.assertEqual(
            [(row["value"], len(row["unschedulable"])) for row in scenarios],
            [("zone-b", 1), ("zone-a", 0), ("zone-c", 0)],
        )
        self.assertEqual(len(self.drain(cluster, "--each", "node", "-l", f"{ZONE}!=zone-b", status=0)["scenarios"]), 2)
        self.assertIn("The worst is zone-b", self.hoist("drain", "-f", "cluster.json", "--each", ZONE).stdout)
        self.assertIn("1 node without the label", self.drain([*cluster, node("d")], "--each", ZONE)["warnings"][0])
        self.assert_refused(["drain", "-f", "cluster.json", "--each", "rack"], 'no node has the label "rack"')

    def test_each_scenario_equals_an_outage_of_its_own(self):
        evictions = 0
        for seed in range(6):
            rng = random.Random(seed)
            cluster = [node(f"n{i}", "5", zone=f"z{i % 3}") for i in range(8)]
            cluster += [priority_class(f"p{i}", i) for i in range(3)]
            cluster.append(
                resource(
                    "policy/v1",
                    "PodDisruptionBudget",
                    "b",
                    spec={"selector": {"matchLabels": {"app": "a"}}, "maxUnavailable": 1},
                )
            )
            for i in range(31):
                app = rng.choice("abc")
                rules = spread(ZONE, app) if app == "b" else {}
                cluster.append(
                    owned(
                        f"{app}-{i}",
                        rng.choice(["1", "1", "2"]),
                        f"n{i % 8}",
                        priorityClassName=f"p{rng.randrange(3)}",
                        **rules,
                    )
                )
            profile = ("--profile", rng.choice(["default", "binpack", "batch"]))
            for row in self.drain(cluster, "--each", HOST, *profile)["scenarios"]:
                alone = self.drain(cluster, row["value"], "--outage", *profile)
                self.assertEqual(
                    (row["unschedulable"], row["evicted"]),
                    (alone["unschedulable"], alone["evicted"]),
                    (seed, row["value"]),
                )
                evictions += len(row["evicted"])
        self.assertGreater(evictions, 20)


class Save(HoistTest):
    def test_deploy_and_then_lose_a_zone(self):
        cluster = self.write("cluster.json", [*ZONES, workload("Deployment", "web", 3, template("web", "3"))])
        self.assertIn(
            "left out 3 pods that manifests would add", self.json("drain", "-f", cluster, "a", status=0)["warnings"][0]
        )
        first = self.json("schedule", "-f", cluster, "--save", "saved.json", status=0)
        again = self.json("schedule", "-f", "saved.json", "--strict", status=0)
        self.assertEqual((again["placements"], again["resources"]), ([], first["resources"]))
        self.json("drain", "-f", "saved.json", "a", "--save", "drained.json", status=1)
        self.assertIn("0/2 nodes", *pending(self.json("schedule", "-f", "drained.json", status=1)).values())
        self.json("drain", "-f", "saved.json", "a", "--outage", "--save", "down.json", status=1)
        self.assertIn("1 node(s) had untolerated taint", *pending(self.json("schedule", "-f", "down.json")).values())

    def test_a_new_volume_stays_in_its_zone(self):
        disk = resource(
            "storage.k8s.io/v1", "StorageClass", "disk", provisioner="csi", volumeBindingMode="WaitForFirstConsumer"
        )
        claim = {
            "metadata": {"name": "data"},
            "spec": {"storageClassName": "disk", "resources": {"requests": {"storage": "1Gi"}}},
        }
        database = workload("StatefulSet", "db", 1, template("db", "1"), volumeClaimTemplates=[claim])
        cluster = self.write("cluster.json", [node("a1", zone="a"), node("a2", zone="a"), node("b1", zone="b"), disk])
        result = self.json(
            "rollout", "-f", cluster, "--apply", self.write("db.json", [database]), "--save", "saved.json"
        )
        self.assertEqual(placed(result), {"default/db-0": "a1"})
        self.assertEqual(placed(self.json("drain", "-f", "saved.json", "a1", status=0)), {"default/db-0": "a2"})
        self.json("drain", "-f", "saved.json", "a1", "a2", status=1)

    def test_it_keeps_what_other_profiles_read_and_no_secret(self):
        secretive = template("web", "1", main={"env": [{"name": "PASSWORD", "value": "s3cret"}]})
        group = resource("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", spec={"minMember": 2})
        member = pod("member", "9", labels={"scheduling.x-k8s.io/pod-group": "g"})
        self.schedule([*ZONES, workload("Deployment", "web", 1, secretive), group, member], "--save", "saved.json")
        self.assertNotRegex((self.dir / "saved.json").read_text(), "s3cret|PASSWORD")
        self.assertIn("2", pending(self.json("schedule", "-f", "saved.json", "--profile", "batch"))["default/member"])

    def test_victims_are_saved_as_pending(self):
        cluster = [
            node("a"),
            priority_class("high", 9),
            owned("web-0", "4", "a"),
            pod("urgent", "4", priorityClassName="high"),
        ]
        self.schedule(cluster, "--save", "saved.json")
        self.assertEqual(list(pending(self.json("schedule", "-f", "saved.json"))), ["default/web-0"])

    def test_place(self):
        self.json(
            "place", "zk(2),NOTIN,NODE,zk", "-f", self.write("cluster.json", ZONES), "--save", "saved.json", status=0
        )
        result = self.json("drain", "-f", "saved.json", "-l", f"{HOST} in (a, b)", "--profile", "batch", status=1)
        self.assertEqual(len(pending(result)), 1)

    def test_a_wrong_path_loses_nothing(self):
        cluster = self.write("cluster.json", ZONES)
        before = cluster.read_text()
        self.assert_refused(["schedule", "-f", cluster, "--save", "./cluster.json"], "is also an input")
        self.assert_refused(["schedule", "-f", cluster, "--save", "missing/x.json"], "no folder")
        self.assert_refused(["schedule", "-f", "missing.json", "--save", cluster], "missing.json")
        self.assert_refused(["drain", "-f", cluster, "--each", ZONE, "--save", "x.json"], "--each has many")
        self.assertEqual(cluster.read_text(), before)
