"""A proxy on loopback between hoist and the API server, which a test tells what to delay, refuse or lose."""

import contextlib
import http.client
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    """One request. A rule gets it first, may change `path`, and returns true if it has dealt with it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    upstream = None

    @property
    def bound_pod(self):
        """The name of the pod, if this is a binding."""
        return json.loads(self.body)["metadata"]["name"] if "/binding" in self.path else None

    @property
    def watches_pods(self):
        return self.path.startswith("/api/v1/pods?") and "watch=true" in self.path

    def answer(self, status, body=b"{}", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def hang_up(self):
        self.close_connection = True
        return True

    def forward(self):
        """Passes the request on, and returns the server's reply."""
        self.upstream = self.upstream or self.server.plane.connect()
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}
        self.upstream.request(self.command, self.path, self.body, headers)
        return self.upstream.getresponse()

    def relay(self):
        reply = self.forward()
        if "watch=true" not in self.path or reply.status != 200:
            self.answer(reply.status, reply.read())
            return
        self.close_connection = True
        self.server.watches.append(self.upstream.sock)
        self.send_response(200)
        self.end_headers()
        for line in reply:
            if not (self.server.deaf and self.watches_pods):
                self.wfile.write(line)

    def handle_request(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path))
        if not (self.server.rule and self.server.rule(self)):
            self.relay()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_request

    def handle(self):
        with contextlib.suppress(OSError, http.client.HTTPException):
            super().handle()
        if self.upstream:
            self.upstream.close()

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, plane, rule):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.plane, self.rule = plane, rule
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.watches = [], []
        self.deaf = False  # while set, what the watch of pods says is lost
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def cut_watches(self):
        while self.watches:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self.watches.pop(), socket.SHUT_RDWR)

    def writes(self):
        return [(method, path) for method, path in self.requests if method != "GET" and "/leases" not in path]

    def __exit__(self, *_):
        self.shutdown()
        self.cut_watches()
        self.server_close()
