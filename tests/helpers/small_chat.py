"""Serves small_chat.html. It repeats each prompt, unless that asks for one of the kinds in learnt.py."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from helpers import learnt

_SCRIPTS = {
    "a short answer": [learnt.SHORT],
    "a paused answer": [learnt.HALVES[0], 5, learnt.HALVES[1]],
    "a broken answer": [learnt.BROKEN, 0.3, "\0"],
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(Path(__file__).with_suffix(".html").read_bytes())

    def do_POST(self):
        prompt = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.posts.append(prompt if self.path == "/ask" else self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        repeated = [step for at in range(0, len(prompt), 12) for step in (0.1, prompt[at : at + 12])]
        with suppress(ConnectionError):
            for step in next(
                (steps for words, steps in self.server.scripts.items() if words in prompt), repeated
            ):
                self.wfile.write(step.encode()) if isinstance(step, str) else time.sleep(step)


@contextmanager
def small_chat(**scripts):
    """Yields the address, and the live list of what the page has posted."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.posts, server.scripts = [], _SCRIPTS | scripts
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", server.posts
        finally:
            server.shutdown()
