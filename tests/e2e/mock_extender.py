"""A scheduler extender on loopback. A pod says what it is to answer, with an annotation for each verb."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import container, pod

KUBE_CONFIGURATION = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
VERBS = {f"{verb}Verb": verb for verb in ("filter", "prioritize", "preempt")}


def extended(name, extenders, cpu="1", answers=None, **spec):
    """A pod that asks for the resources of these extenders, which are separated by spaces."""
    wanted = {f"example.com/{each}": "1" for each in extenders.split()}
    main = container(cpu, requests=wanted)
    main["resources"]["limits"] = wanted
    annotations = {f"mock/{verb}": answer for verb, answer in (answers or {}).items()}
    made = pod(name, metadata={"annotations": annotations}, containers=[main], **spec)
    return {key: value for key, value in made.items() if value}


def filtered(arguments, answer):
    """`answer` lists the nodes to keep."""
    nodes = (arguments["Nodes"] or {}).get("items", [])
    offered = arguments["NodeNames"] or [node["metadata"]["name"] for node in nodes]
    kept = [name for name in offered if not answer or name in answer.split()]
    reply = {"failedNodes": {name: "the mock said no" for name in offered if name not in kept}}
    if arguments["NodeNames"]:
        return reply | {"NodeNames": ["stranger"] if answer == "stranger" else kept}
    return reply | {"Nodes": {"items": [node for node in nodes if node["metadata"]["name"] in kept]}}


def revised_victims(arguments, answer):
    offered = arguments["NodeNameToMetaVictims"] or arguments["NodeNameToVictims"]
    uids = {
        name: [{"UID": victim.get("UID") or victim["metadata"]["uid"]} for victim in victims["Pods"]]
        for name, victims in offered.items()
        if not answer or name in answer.split()
    }
    return {"NodeNameToMetaVictims": {name: {"Pods": pods, "NumPDBViolations": 0} for name, pods in uids.items()}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        _, extender, verb = self.path.split("/")
        arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        metadata = arguments.get("Pod", {}).get("metadata", {})
        name = metadata.get("name") or arguments["PodName"]
        self.server.calls.append((name, extender, verb, arguments))
        answers = self.server.answers.setdefault(name, metadata.get("annotations", {}))
        answer = answers.get(f"mock/{extender}.{verb}") or answers.get(f"mock/{verb}", "")
        if answer == "slow":
            self.server.hurry.wait(30)
            answer = ""
        status, body = self.reply(verb, arguments, answer)
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    def reply(self, verb, arguments, answer):
        if answer in (
            failures := {"500": (500, "{}"), "garbage": (200, "<html>"), "error": (200, '{"error": "no luck"}')}
        ):
            return failures[answer]
        if verb == "bind":
            self.server.bind(arguments)
            return 200, "{}"
        if verb == "prioritize":
            return 200, json.dumps([{"Host": name, "Score": 10} for name in answer.split()])
        return 200, json.dumps((filtered if verb == "filter" else revised_victims)(arguments, answer))

    def log_message(self, *_):
        pass


class MockExtender(ThreadingHTTPServer):
    def __init__(self, bind=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.bind, self.calls, self.answers, self.hurry = bind, [], {}, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def entry(self, name, **fields):
        """For `extenders`. It manages the resource example.com/NAME."""
        resources = [{"name": f"example.com/{name}", "ignoredByScheduler": True}]
        return {"urlPrefix": f"{self.url}/{name}/", "weight": 1, "managedResources": resources, **VERBS, **fields}

    def __exit__(self, *_):
        self.hurry.set()
        self.shutdown()
        self.server_close()
