#!/usr/bin/env python3
"""Generate random clusters and record the real kube-scheduler's answers for them.

    make_cases.py OUT_DIR FIRST_SEED COUNT [FAMILY...]

Even seeds keep the manifests as a person types them; odd seeds keep them as the API server
stores them, which is what `kubectl get -o json` prints.
"""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

from ask_kube_scheduler import ask_all, dump_lines, dump_list
from control_plane import Object

HOST, ZONE, RACK = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "example.com/rack"
GPU, CSI = "nvidia.com/gpu", "disk.csi.example.com"
ZONES, APPS, NAMESPACES = ["a", "b", "c"], ["web", "db", "cache", "batch", "api"], ["default", "shop", "ml"]
IMAGES = {"example.com/big:1": 900_000_000, "example.com/mid:latest": 310_000_000, "example.com/tiny:2": 9_000_000}
PRIORITIES = {"scavenger": -5, "low": 10, "mid": 100, "high": 1000}
FAMILIES = {
    "resources": {"shapes"},
    "nodes": {"nodes"},
    "affinity": {"affinity"},
    "spread": {"spread", "nodes"},
    "preemption": {"preemption", "affinity", "spread", "ports"},
    "volumes": {"volumes"},
    "profiles": {"shapes", "nodes", "affinity", "spread", "config"},
    "mixed": {"shapes", "nodes", "affinity", "spread", "preemption"},
}


def resource(kind: str, api: str, name: str, meta: Object | None = None, **body: object) -> Object:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **(meta or {})}, **body}


class Generator(random.Random):
    def build(self, features: set[str]) -> tuple[list[Object], Object]:
        self.features = features | ({"ports"} if "nodes" in features else set())
        self.crowded = "preemption" in features and "shapes" not in features
        self.nodes = [f"node-{i:02}" for i in range(self.randint(8, 14) if self.crowded else self.randint(12, 24))]
        self.claims: dict[str, list[str]] = {}
        objects = self.surroundings() + [self.node(name) for name in self.nodes]
        if "volumes" in features:
            objects += self.storage()
        starts = self.sample(range(100_000), len(self.nodes) * (7 if self.crowded else 3))
        objects += [self.bound_pod(i, start) for i, start in enumerate(starts)]
        objects += [self.pod(f"probe-{i:02}", probe=True) for i in range(50)]
        return objects, self.config() if "config" in features else {}

    def chance(self, probability: float, feature: str | None = None) -> bool:
        if feature in ("shapes", "nodes") and {"shapes", "nodes"} <= self.features:
            probability /= 2  # every rule at its full rate would leave most pods nowhere to go
        return (feature is None or feature in self.features) and self.random() < probability

    def some(self, items: list, most: int = 2) -> list:
        return self.sample(items, self.randint(1, most))

    def surroundings(self) -> list[Object]:
        objects = [resource("Namespace", "v1", name, {"labels": {"team": name}}) for name in NAMESPACES[1:]]
        objects.append(
            resource(
                "RuntimeClass",
                "node.k8s.io/v1",
                "sandbox",
                handler="sandbox",
                overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}},
            )
        )
        if "spread" in self.features:
            objects += [
                resource(
                    "Service",
                    "v1",
                    "web",
                    {"namespace": namespace},
                    spec={"clusterIP": "None", "selector": {"app": "web"}},
                )
                for namespace in NAMESPACES[:2]
            ]
        if "preemption" in self.features:
            objects += [
                resource("PriorityClass", "scheduling.k8s.io/v1", name, value=value)
                for name, value in PRIORITIES.items()
            ]
            objects.append(
                resource("PriorityClass", "scheduling.k8s.io/v1", "polite", value=500, preemptionPolicy="Never")
            )
            objects += [
                resource(
                    "PodDisruptionBudget",
                    "policy/v1",
                    app,
                    {"namespace": "default"},
                    spec={"maxUnavailable": 2, "selector": {"matchLabels": {"app": app}}},
                    status={
                        "disruptionsAllowed": self.randint(0, 2),
                        "currentHealthy": 5,
                        "desiredHealthy": 3,
                        "expectedPods": 5,
                    },
                )
                for app in self.sample(APPS, 3)
            ]
        return objects

    def node(self, name: str) -> Object:
        labels = {HOST: name}
        for key, values, probability in (
            (ZONE, ZONES, 0.9),
            (RACK, list("pqrstu"), 0.8),
            ("disk", ["ssd", "hdd"], 0.7),
            ("generation", list("3456"), 0.8),
        ):
            if self.chance(probability):
                labels[key] = self.choice(values)
        cpu = ["4", "4420m", "5"] if self.crowded else ["4", "7910m", "16", "31.5", "96"]
        size = {
            "cpu": self.choice(cpu),
            "memory": self.choice(["16Gi", "15791876Ki", "32G", "64Gi", "412316860416"]),
            "pods": self.choice(["110", "110", "110", "7" if self.crowded else "4"]),
        }
        if self.chance(0.7, "shapes"):
            size["ephemeral-storage"] = self.choice(["20Gi", "95491281146"])
        if self.chance(0.4, "shapes"):
            size[GPU] = self.choice(["0", "1", "4", "8"])
        if self.chance(0.3, "shapes"):
            size["hugepages-2Mi"] = self.choice(["0", "512Mi"])
        status = {"capacity": size} if self.chance(0.2) else {"capacity": {**size, "cpu": "128"}, "allocatable": size}
        spec: Object = {}
        if self.chance(0.4, "nodes"):
            spec["taints"] = [
                {
                    "key": key,
                    "value": self.choice(["x", "y"]),
                    "effect": self.choice(["NoSchedule", "PreferNoSchedule", "PreferNoSchedule", "NoExecute"]),
                }
                for key in self.some(["dedicated", "spot", "slow"], 3)
            ]
        if self.chance(0.08, "nodes"):
            spec["unschedulable"] = True
        if self.chance(0.5, "nodes"):
            status["images"] = [{"names": [image], "sizeBytes": IMAGES[image]} for image in self.some(list(IMAGES))]
        return resource("Node", "v1", name, {"labels": labels}, spec=spec, status=status)

    def storage(self) -> list[Object]:
        def storage_class(name: str, provisioner: str, mode: str, **more: object) -> Object:
            return resource(
                "StorageClass", "storage.k8s.io/v1", name, provisioner=provisioner, volumeBindingMode=mode, **more
            )

        def volume(name: str, storage: str, size: str, mode: str, phase: str, **more: object) -> Object:
            key, values = self.choice([(ZONE, ZONES), (HOST, self.nodes), (None, None), ("label", ZONES)])
            labels = {"labels": {ZONE: "__".join(self.some(values))}} if key == "label" else {}
            if key in (ZONE, HOST):
                more["nodeAffinity"] = {
                    "required": {
                        "nodeSelectorTerms": [
                            {"matchExpressions": [{"key": key, "operator": "In", "values": self.some(values)}]}
                        ]
                    }
                }
            return resource(
                "PersistentVolume",
                "v1",
                name,
                labels,
                status={"phase": phase},
                spec={
                    "storageClassName": storage,
                    "capacity": {"storage": size},
                    "accessModes": [mode],
                    "csi": {"driver": CSI, "volumeHandle": name},
                    **more,
                },
            )

        def claim(name: str, storage: str, size: str, mode: str, bound_to: str | None) -> Object:
            made = resource(
                "PersistentVolumeClaim",
                "v1",
                name,
                {"namespace": "default"},
                spec={"storageClassName": storage, "accessModes": [mode], "resources": {"requests": {"storage": size}}},
            )
            if bound_to:
                made["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
                made["spec"]["volumeName"], made["status"] = bound_to, {"phase": "Bound"}
            self.claims.setdefault("bound" if bound_to else "unbound", []).append(name)
            return made

        objects = [
            storage_class("now", CSI, "Immediate"),
            storage_class("local", "kubernetes.io/no-provisioner", "WaitForFirstConsumer"),
            storage_class(
                "zonal",
                CSI,
                "WaitForFirstConsumer",
                allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": self.some(ZONES)}]}],
            ),
        ]
        objects += [
            resource(
                "CSINode",
                "storage.k8s.io/v1",
                name,
                spec={"drivers": [{"name": CSI, "nodeID": name, "allocatable": {"count": self.choice([1, 2, 3, 25])}}]},
            )
            for name in self.nodes
        ]
        for i in range(30):
            mode = "ReadWriteOncePod" if self.chance(0.2) else "ReadWriteOnce"
            objects.append(
                volume(f"pv-{i}", "now", "10Gi", mode, "Bound", claimRef={"namespace": "default", "name": f"data-{i}"})
            )
            objects.append(claim(f"data-{i}", "now", "10Gi", mode, f"pv-{i}"))
        objects += [
            volume(f"free-{i}", "local", self.choice(["5Gi", "50Gi"]), "ReadWriteOnce", "Available") for i in range(4)
        ]
        objects += [
            claim(
                f"wanted-{i}",
                self.choice(["now", "local", "local", "local", "zonal", "zonal"]),
                self.choice(["1Gi", "20Gi", "1Ti"]),
                "ReadWriteOnce",
                None,
            )
            for i in range(12)
        ]
        return objects

    def container(self, name: str, probe: bool) -> Object:
        if "preemption" in self.features:
            cpu = ["1", "1500m", "2", "2500m", "3", "4200m"] if probe else ["400m", "500m", "750m", "1"]
        else:
            cpu = ["0", "50m", "0.1", "250m", ".5", "1", "1500m", "0.0015"] + (["3", "12", "100"] if probe else [])
        memory = ["0", "64Mi", "129e6", "500M", "1Gi", "1.5Gi", "123456789", "400m"] + (["14Gi"] if probe else [])
        wanted = {
            key: self.choice(values)
            for key, values in (("cpu", cpu), ("memory", memory))
            if self.crowded or self.chance(0.85)
        }
        resources = {"limits" if self.chance(0.2, "shapes") else "requests": wanted}
        if self.chance(0.15, "shapes"):
            resources.setdefault("requests", {})["ephemeral-storage"] = self.choice(["1Gi", "30G"])
        if self.chance(0.15, "shapes"):
            resources.setdefault("limits", {})[GPU] = self.choice(["1", "2", "8"] if probe else ["1"])
        if "cpu" in wanted and self.chance(0.05, "shapes"):
            resources.setdefault("limits", {})["hugepages-2Mi"] = "256Mi"
        image = self.choice([*IMAGES, "example.com/mid", "example.com/other:3"])
        return {"name": name, "image": image, "resources": resources}

    def selector(self) -> Object:
        if self.chance(0.6):
            return {"matchLabels": {"app": self.choice(APPS + ["lonely"])}}
        return {
            "matchExpressions": self.some(
                [
                    {"key": "app", "operator": self.choice(["In", "NotIn"]), "values": self.some(APPS)},
                    {"key": "tier", "operator": self.choice(["Exists", "DoesNotExist"])},
                ]
            )
        }

    def node_term(self) -> Object:
        if self.chance(0.15):
            return {
                "matchFields": [
                    {
                        "key": "metadata.name",
                        "operator": self.choice(["In", "In", "NotIn"]),
                        "values": [self.choice(self.nodes + ["gone"])],
                    }
                ]
            }
        return {
            "matchExpressions": self.some(
                [
                    {"key": ZONE, "operator": self.choice(["In", "NotIn"]), "values": self.some(ZONES)},
                    {"key": "disk", "operator": self.choice(["Exists", "DoesNotExist"])},
                    {"key": "generation", "operator": self.choice(["Gt", "Lt"]), "values": [self.choice("3456")]},
                ]
            )
        }

    def pod_term(self, keys: list[str]) -> Object:
        term: Object = {"topologyKey": self.choice(keys)}
        if self.chance(0.96):
            term["labelSelector"] = {} if self.chance(0.04) else self.selector()
            if self.chance(0.2):
                term[self.choice(["matchLabelKeys", "mismatchLabelKeys"])] = ["version"]
        if self.chance(0.2):
            term["namespaces"] = self.some(NAMESPACES)
        if self.chance(0.2):
            term["namespaceSelector"] = self.choice(
                [{}, {"matchLabels": {"team": "shop"}}, {"matchLabels": {"kubernetes.io/metadata.name": "default"}}]
            )
        return term

    def affinity(self, probe: bool) -> Object:
        required, preferred = (f"{kind}DuringSchedulingIgnoredDuringExecution" for kind in ("required", "preferred"))
        affinity: Object = {}
        if probe and self.chance(0.35, "nodes"):
            affinity.setdefault("nodeAffinity", {})[required] = {
                "nodeSelectorTerms": [self.node_term() for _ in range(self.randint(1, 2))]
            }
        if probe and self.chance(0.4, "nodes"):
            affinity.setdefault("nodeAffinity", {})[preferred] = [
                {"weight": self.randint(1, 100), "preference": self.node_term()} for _ in range(self.randint(1, 3))
            ]
        for kind in ("podAffinity", "podAntiAffinity"):
            if self.chance(0.2 if probe else 0.05, "affinity"):
                keys = [HOST, HOST, RACK] if kind == "podAntiAffinity" and not probe else [HOST, ZONE, RACK]
                affinity.setdefault(kind, {})[required] = [self.pod_term(keys) for _ in range(self.choice([1, 1, 2]))]
            if self.chance(0.3 if probe else 0.1, "affinity"):
                affinity.setdefault(kind, {})[preferred] = [
                    {"weight": self.randint(1, 100), "podAffinityTerm": self.pod_term([HOST, ZONE, RACK])}
                    for _ in range(self.randint(1, 2))
                ]
        return affinity

    def spread_constraint(self, key: str) -> Object:
        rule = {
            "maxSkew": self.choice([1, 1, 2, 3]),
            "topologyKey": key,
            "labelSelector": self.selector(),
            "whenUnsatisfiable": self.choice(["DoNotSchedule", "ScheduleAnyway"]),
        }
        if rule["whenUnsatisfiable"] == "DoNotSchedule" and self.chance(0.25):
            rule["minDomains"] = self.randint(2, 5)
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            if self.chance(0.3):
                rule[policy] = self.choice(["Honor", "Ignore"])
        if self.chance(0.2):
            rule["matchLabelKeys"] = ["version"]
        return rule

    def pod(self, name: str, probe: bool) -> Object:
        labels = {"app": self.choice(APPS + (["lonely"] if probe else []))}
        labels |= {key: self.choice(["1", "2"]) for key in ("tier", "version") if self.chance(0.6)}
        count = self.choice([1, 1, 2]) if "shapes" in self.features else 1
        spec: Object = {"containers": [self.container(f"main-{i}", probe) for i in range(count)]}
        if self.chance(0.3, "shapes"):
            spec["initContainers"] = [
                self.container(f"init-{i}", probe) | ({"restartPolicy": "Always"} if self.chance(0.5) else {})
                for i in range(self.randint(1, 3))
            ]
        elif self.chance(0.1, "shapes"):
            spec["containers"] = [{"name": "main", "image": "example.com/other:3"}]
            spec["resources"] = {"requests": {"cpu": self.choice(["300m", "2"]), "memory": "3Gi"}}
        if self.chance(0.1, "shapes"):
            spec["runtimeClassName"] = "sandbox"
        if self.chance(0.2 if probe else 0.12, "ports"):
            port = {"containerPort": self.choice([80, 53])}
            port |= {"protocol": "UDP"} if self.chance(0.3) else {}
            if self.chance(0.2):
                spec["hostNetwork"] = True
            else:
                port["hostPort"] = port["containerPort"]
                port |= {"hostIP": self.choice(["0.0.0.0", "127.0.0.1", "127.0.0.2"])} if self.chance(0.5) else {}
            spec["containers"][0]["ports"] = [port]
        if probe and self.chance(0.5, "nodes"):
            spec["tolerations"] = self.some(
                [
                    {"operator": "Exists"},
                    {"key": "dedicated", "value": "x"},
                    {"key": "spot", "operator": "Exists"},
                    {"key": "slow", "operator": "Equal", "value": "y", "effect": "PreferNoSchedule"},
                    {"operator": "Exists", "effect": "NoSchedule"},
                    {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
                ]
            )
        if probe and self.chance(0.2, "nodes"):
            spec["nodeSelector"] = dict(self.some([("disk", "ssd"), (ZONE, self.choice(ZONES))]))
        if affinity := self.affinity(probe):
            spec["affinity"] = affinity
        if probe and self.chance(0.35 if "affinity" in self.features else 0.8, "spread"):
            spec["topologySpreadConstraints"] = [self.spread_constraint(key) for key in self.some([HOST, ZONE, RACK])]
        if self.chance(0.85, "preemption"):
            spec["priorityClassName"] = self.choice(
                ["low", "mid", "high", "high", "high", "polite"] if probe else [*PRIORITIES, "low", "mid"]
            )
        namespace = self.choice(NAMESPACES + ["default"] * 4)
        if self.chance(0.95 if probe else 0.3, "volumes"):
            namespace = "default"
            claims = self.claims["bound"] + (self.claims["unbound"] * 2 + ["missing"] if probe else [])
            spec["volumes"] = [
                {"name": claim, "persistentVolumeClaim": {"claimName": claim}}
                for claim in sorted(set(self.some(claims)))
            ]
        return resource("Pod", "v1", name, {"namespace": namespace, "labels": labels}, spec=spec)

    def bound_pod(self, index: int, start: int) -> Object:
        pod = self.pod(f"running-{index:03}", probe=False)
        pod["spec"]["nodeName"] = self.nodes[index % len(self.nodes)] if self.crowded else self.choice(self.nodes)
        started = datetime(2026, 1, 1) + timedelta(seconds=start)
        pod["status"] = {"phase": "Running", "startTime": f"{started.isoformat()}Z"}
        if self.chance(0.05):
            pod["status"]["phase"] = self.choice(["Succeeded", "Failed"])
        elif "preemption" not in self.features and self.chance(0.08):
            pod["metadata"]["deletionTimestamp"] = "2026-01-03T00:00:00Z"
        return pod

    def config(self) -> Object:
        weighted = [
            {"name": name, "weight": self.randint(1, 5)} for name in ["cpu", "memory", GPU][: self.randint(2, 3)]
        ]
        strategy: Object = {
            "type": self.choice(["MostAllocated", "LeastAllocated", "RequestedToCapacityRatio"]),
            "resources": weighted,
        }
        if strategy["type"] == "RequestedToCapacityRatio":
            strategy["requestedToCapacityRatio"] = {
                "shape": [
                    {"utilization": point, "score": self.randint(0, 10)} for point in (0, self.randint(20, 80), 100)
                ]
            }
        arguments = {
            "NodeResourcesFit": {"scoringStrategy": strategy},
            "NodeResourcesBalancedAllocation": {"resources": [{"name": row["name"], "weight": 1} for row in weighted]},
            "InterPodAffinity": {
                "hardPodAffinityWeight": self.randint(0, 100),
                "ignorePreferredTermsOfExistingPods": self.chance(0.5),
            },
            "PodTopologySpread": {
                "defaultingType": "List",
                "defaultConstraints": [
                    {
                        "maxSkew": 1,
                        "topologyKey": ZONE,
                        "whenUnsatisfiable": self.choice(["DoNotSchedule", "ScheduleAnyway"]),
                    }
                ],
            },
        }
        heavier, disabled = self.sample(["NodeAffinity", "TaintToleration", "ImageLocality", "PodTopologySpread"], 2)
        return {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "profiles": [
                {
                    "schedulerName": "default-scheduler",
                    "plugins": {
                        "score": {
                            "enabled": [{"name": heavier, "weight": self.randint(4, 9)}],
                            "disabled": [{"name": disabled}],
                        }
                    },
                    "pluginConfig": [{"name": name, "args": args} for name, args in arguments.items()],
                }
            ],
        }


def write_case(folder: Path, objects: list[Object], config: Object, as_stored: bool) -> None:
    answers, stored = ask_all(objects, config)
    for obj in stored:
        obj["metadata"].pop("managedFields", None)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cluster.json").write_text(dump_list(stored if as_stored else objects))
    (folder / "expected.json").write_text(dump_lines("", "pods", answers))
    if config:
        (folder / "kube-scheduler.json").write_text(json.dumps(config, indent=2) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    out, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    for family in sys.argv[4:] or FAMILIES:
        for seed in range(first, first + count):
            write_case(out / f"{family}-{seed}", *Generator(f"{family}-{seed}").build(FAMILIES[family]), seed % 2 == 1)
            print(f"{family}-{seed}", flush=True)
