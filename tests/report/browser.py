"""Headless Chromium, driven through the DevTools protocol on a pipe. It opens files, and resolves no host."""

import base64
import json
import os
import select
import subprocess
import tempfile

OPTIONS = [
    "--headless",
    "--no-sandbox",  # which containers cannot give it
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
PATIENCE_SECONDS = 60


class Browser:
    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory(prefix="hoist-chromium-", ignore_cleanup_errors=True)
        # It reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*shell, *OPTIONS, f"--user-data-dir={self.folder.name}"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.received, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.received:
            ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)
            more = ready and os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.received += more
        text, _, self.received = self.received.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            pass
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["result"]

    def heard(self, *methods):
        """The parameters of such events, since the page was opened."""
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, width=1280, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def screenshot(self):
        """The whole page, as PNG."""
        width, height = self.evaluate("[innerWidth, document.body.offsetHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        return base64.b64decode(self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])
