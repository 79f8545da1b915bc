"""Builders for the objects of dynamic resource allocation."""

from harness import node, resource

API, DRIVER = "resource.k8s.io/v1", "gpu.example.com"
GPU = f"device.attributes['{DRIVER}']"


def selectors(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def device_class(name="gpu", *expressions, **spec):
    return resource(API, "DeviceClass", name, spec={"selectors": selectors(*expressions), **spec})


def device(name, attributes=None, **fields):
    kinds = {str: "string", int: "int", bool: "bool"}
    typed = {key: {kinds[type(value)]: value} for key, value in (attributes or {}).items()}
    return {"name": name, "attributes": typed, **fields}


def resource_slice(pool, devices, *, name=None, count=1, generation=1, **spec):
    """The pool is the node of that name, unless `spec` gives the slice another reach."""
    reach = {} if spec.keys() & {"allNodes", "nodeSelector", "nodeName"} else {"nodeName": pool}
    pool_fields = {"name": pool, "generation": generation, "resourceSliceCount": count}
    fields = {"driver": DRIVER, "pool": pool_fields, "devices": devices, **reach, **spec}
    return resource(API, "ResourceSlice", name or pool, spec=fields)


def gpu_node(name, gpus, cpu="16", **fields):
    """A node and its slice."""
    return [node(name, cpu, **fields), resource_slice(name, [device(f"gpu-{i}", {"index": i}) for i in range(gpus)])]


def request(count=1, *expressions, name="gpu", of="gpu", **fields):
    amount = {"allocationMode": "All"} if count == "All" else {"count": count}
    return {"name": name, "exactly": {"deviceClassName": of, "selectors": selectors(*expressions), **amount, **fields}}


def claim(name, *requests, **devices):
    spec = {"devices": {"requests": list(requests) or [request()], **devices}}
    return resource(API, "ResourceClaim", name, {"namespace": "default"}, spec=spec)


def claim_template(name, *requests, **devices):
    spec = {"spec": claim(name, *requests, **devices)["spec"]}
    return resource(API, "ResourceClaimTemplate", name, {"namespace": "default"}, spec=spec)


def allocated(name, on, devices, *consumers):
    """A claim that holds these devices of a node, for the pods named."""
    results = [{"request": "gpu", "driver": DRIVER, "pool": on, "device": each} for each in devices]
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [on]}]}
    status = {
        "allocation": {"devices": {"results": results}, "nodeSelector": {"nodeSelectorTerms": [term]}},
        "reservedFor": [{"resource": "pods", "name": each, "uid": f"uid-{each}"} for each in consumers],
    }
    return claim(name, request(len(devices))) | {"status": status}


def uses(*names):
    """The part of a pod's spec that names these claims."""
    return {"resourceClaims": [{"name": f"c{i}", "resourceClaimName": name} for i, name in enumerate(names)]}


def uses_template(name):
    return {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": name}]}


def given(result):
    """{pod: ["pool/device"]}, from the JSON of `schedule` or a command like it."""
    return {
        row["pod"].removeprefix("default/"): [f"{each['pool']}/{each['device']}" for each in row.get("devices", [])]
        for row in result["placements"]
    }


def ranked(priority):
    """Keywords for an admitted pod of this priority, which needs no PriorityClass."""
    return {"priority": priority, "metadata": {"uid": "admitted"}}
