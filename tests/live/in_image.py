"""Runs hoist from the files of the image in $HOIST_IMAGE, as a pod would. tests/slow/image builds that first."""

import json
import os
import subprocess
from pathlib import Path

from harness import node
from rig import LiveTest, pod


class Image(LiveTest):
    def unpack(self):
        """Returns the root folder, and the process that the image describes."""
        layout, bundle = self.dir / "layout", self.dir / "bundle"
        layout.mkdir()
        subprocess.run(["tar", "-xf", os.environ["HOIST_IMAGE"], "-C", layout], check=True)
        tag = subprocess.check_output(["umoci", "list", "--layout", layout], text=True).strip()
        subprocess.run(["umoci", "unpack", "--rootless", "--image", f"{layout}:{tag}", bundle], check=True)
        for folder in self.dir, bundle:
            folder.chmod(0o755)
        return bundle / "rootfs", json.loads((bundle / "config.json").read_text())["process"]

    def test_binds_a_pod_unprivileged_with_a_service_account_and_a_plugin(self):
        root, process = self.unpack()
        user, group = process["user"]["uid"], process["user"]["gid"]
        self.assertEqual(user, 65532)
        self.write("account/token", self.plane.token)
        self.write("account/ca.crt", Path(self.plane.cluster["certificate-authority"]).read_text())
        plugin = {"name": "MinGeneration", "library": "min_generation"}
        self.write("account/profile.json", {"name": "hoist", "extends": "default", "plugins": [plugin]})
        account = "/var/run/secrets/kubernetes.io/serviceaccount"

        # Root would own the image's files inside the sandbox, and so could read one that the image's user cannot.
        command = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"] if os.geteuid() == 0 else []
        command += ["bwrap", "--die-with-parent", "--unshare-user", "--uid", str(user), "--gid", str(group)]
        command += ["--ro-bind", root, "/", "--ro-bind", "/proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        command += ["--tmpfs", "/var/run", "--ro-bind", self.dir / "account", account, "--chdir", "/", "--clearenv"]
        in_cluster = ["KUBERNETES_SERVICE_HOST=127.0.0.1", f"KUBERNETES_SERVICE_PORT={self.plane.port}"]
        for setting in process["env"] + in_cluster:
            command += ["--setenv", *setting.split("=", 1)]

        key = "example.com/generation"
        self.create(node("new", "2", labels={key: "5"}), node("old", "64", labels={key: "1"}))
        self.create(pod("web", metadata={"annotations": {"example.com/min-generation": "3"}}))
        arguments = f"--profile={account}/profile.json", "--leader-elect", "--listen=0"
        replica = self.serve(*arguments, command=command + process["args"])
        self.assertEqual(self.node_of("web"), "new")
        self.wait_until_ready(replica)
        self.assertNotRegex(replica.log, "warning|error")
