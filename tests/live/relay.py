"""A TCP relay on loopback in front of the API server, whose connections a test can freeze. TLS passes through it."""

import contextlib
import select
import socket
import socketserver
import threading


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay, born = self.server, self.server.epoch
        with contextlib.suppress(OSError):
            if relay.socks:
                self.accept_socks()
            with socket.create_connection(("127.0.0.1", relay.target)) as upstream:
                peers = {self.request: upstream, upstream: self.request}
                for end in peers:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while not relay.closed and self.pass_on(peers, born):
                    pass

    def pass_on(self, peers, born):
        """A frozen connection is still read, so TCP sees nothing wrong, and only the client can end it."""
        for source in select.select(list(peers), [], [], 0.2)[0]:
            data = source.recv(1 << 16)
            frozen = born != self.server.epoch
            if not data and frozen and source is not self.request:
                del peers[source]
            elif not data:
                return False
            elif not frozen:
                peers[source].sendall(data)
        return True

    def accept_socks(self):
        """Notes the destination that the client names. The connection goes to the API server whatever that is."""

        def read(count):
            return self.request.recv(count, socket.MSG_WAITALL)

        read(read(2)[1])
        self.request.sendall(b"\5\0")
        form = read(4)[3]
        self.server.destinations.append(read(read(1)[0]).decode() if form == 3 else read(4 if form == 1 else 16))
        read(2)
        self.request.sendall(b"\5\0\0\1" + bytes(6))


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, plane, socks=False):
        super().__init__(("127.0.0.1", 0), Connection)
        self.target, self.socks, self.port = plane.port, socks, self.server_address[1]
        self.cluster = plane.cluster | {"server": f"https://127.0.0.1:{self.port}"}
        self.epoch, self.closed, self.destinations = 0, False, []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def freeze(self):
        """The connections that exist now stay open, and carry nothing any more. New ones work."""
        self.epoch += 1

    def __exit__(self, *_):
        self.closed = True
        self.shutdown()
        self.server_close()
