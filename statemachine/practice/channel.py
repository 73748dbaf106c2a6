"""A minimal WebSocket to one open page.

It is silent when idle, and does not count towards the browser's six connections a host.
"""

import base64
import hashlib
import selectors
import socket
import struct
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle

from .lines import Break, reset

_MORE, _TEXT, _CLOSE = 0, 1, 8
_NORMAL = (1000).to_bytes(2)


def accept_key(key: str) -> str:
    digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode(), usedforsecurity=False)
    return base64.b64encode(digest.digest()).decode()


class Channel:
    """Only the thread in `messages` touches the connection, because a TLS socket cannot be shared."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._outbox: deque[bytes | Break] = deque()
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._received = b""

    def push(self, message: bytes | Break) -> None:
        self._outbox.append(message)
        with suppress(OSError):  # The page has gone, or the bell is ringing already.
            self._ringer.send(b"!")

    def messages(self) -> Iterator[bytes]:
        pieces: list[bytes] = []  # The browser splits a long message.
        with self._bell, self._ringer, selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ)
            selector.register(self._connection, selectors.EVENT_READ)
            while True:
                if not self._received and selector.select()[0][0].fileobj is self._bell:
                    self._bell.recv(4096)
                    while self._outbox:
                        message = self._outbox.popleft()
                        if message == "reset":
                            return reset(self._connection)
                        if message == "drop":
                            return self._write(_NORMAL, _CLOSE)
                        self._write(message)
                    continue
                final, opcode, payload = self._read()
                if opcode == _CLOSE:
                    return self._write(_NORMAL, _CLOSE)
                if opcode in (_TEXT, _MORE):
                    pieces.append(payload)
                    if final:
                        yield b"".join(pieces)
                        pieces.clear()

    def _write(self, payload: bytes, opcode: int = _TEXT) -> None:
        size = len(payload)
        if size < 126:
            length = bytes([size])
        else:
            length = struct.pack(">BH", 126, size) if size < 1 << 16 else struct.pack(">BQ", 127, size)
        self._connection.sendall(bytes([0x80 | opcode]) + length + payload)

    def _read(self) -> tuple[bool, int, bytes]:
        head, size = self._take(2)
        size &= 0x7F
        if size >= 126:
            size = int.from_bytes(self._take(2 if size == 126 else 8))
        mask = self._take(4)
        payload = bytes(byte ^ key for byte, key in zip(self._take(size), cycle(mask)))
        return head >= 0x80, head & 0x0F, payload

    def _take(self, count: int) -> bytes:
        while len(self._received) < count:
            if not (more := self._connection.recv(65536)):
                raise ConnectionResetError
            self._received += more
        taken, self._received = self._received[:count], self._received[count:]
        return taken
