"""A loopback relay in front of a real app, whose connections a test can reset."""

import socket
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), None)
        self.url, self._port, self.connections = (
            f"http://127.0.0.1:{self.server_address[1]}",
            urlsplit(url).port,
            set(),
        )

    def finish_request(self, browser, _):
        def pump(source, sink):
            with suppress(OSError):
                while data := source.recv(1 << 16):
                    sink.sendall(data)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RD)

        self.connections.add(browser)
        with socket.create_connection(("127.0.0.1", self._port)) as app:
            threading.Thread(target=pump, args=[browser, app], daemon=True).start()
            pump(app, browser)
        self.connections.discard(browser)

    def shutdown_request(self, browser):
        browser.close()

    def reset(self):
        """Ends every open connection with a TCP reset. New ones are served."""
        for browser in list(self.connections):
            with suppress(OSError):
                browser.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                browser.shutdown(socket.SHUT_RD)


@contextmanager
def relayed(url):
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.05], daemon=True).start()
        yield relay
        relay.shutdown()
