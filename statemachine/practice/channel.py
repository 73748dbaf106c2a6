"""A minimal WebSocket to one open page: options go down it, and the page's reports come up.

It is silent when idle, and does not count towards the browser's six connections a host.
"""

import base64
import hashlib
import json
import selectors
import socket
import struct
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle

from .conversation import Json

_TEXT, _CLOSE = 1, 8


def accept_key(key: str) -> str:
    digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode(), usedforsecurity=False)
    return base64.b64encode(digest.digest()).decode()


class Channel:
    """Only the thread in `messages` touches the connection, because a TLS socket cannot be shared."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._outbox: deque[Json] = deque()
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._received = b""

    def push(self, message: Json) -> None:
        self._outbox.append(message)
        with suppress(OSError):  # The page has gone, or the bell is ringing already.
            self._ringer.send(b"!")

    def messages(self) -> Iterator[Json]:
        with self._bell, self._ringer, selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ)
            selector.register(self._connection, selectors.EVENT_READ)
            while True:
                if not self._received and selector.select()[0][0].fileobj is self._bell:
                    self._bell.recv(4096)
                    while self._outbox:
                        self._write(json.dumps(self._outbox.popleft()).encode())
                    continue
                opcode, payload = self._read()
                if opcode == _CLOSE:
                    return
                if opcode == _TEXT:
                    yield json.loads(payload)

    def _write(self, payload: bytes) -> None:
        size = len(payload)
        if size < 126:
            length = bytes([size])
        else:
            length = struct.pack(">BH", 126, size) if size < 1 << 16 else struct.pack(">BQ", 127, size)
        self._connection.sendall(bytes([0x80 | _TEXT]) + length + payload)

    def _read(self) -> tuple[int, bytes]:
        head, size = self._take(2)
        size &= 0x7F
        if size >= 126:
            size = int.from_bytes(self._take(2 if size == 126 else 8))
        mask = self._take(4)
        return head & 0x0F, bytes(byte ^ key for byte, key in zip(self._take(size), cycle(mask)))

    def _take(self, count: int) -> bytes:
        while len(self._received) < count:
            if not (more := self._connection.recv(65536)):
                raise ConnectionResetError
            self._received += more
        taken, self._received = self._received[:count], self._received[count:]
        return taken
