"""The encodings that the sites' traffic is made of."""

import base64
import json
import re
import struct
from typing import Any

from .conversation import Json

# Stands for the tokens and the location in real traffic, which a listener must never store.
SECRET = "practice-secret"
# Opens the data that only the practice page and server read. page/wire.js has the same mark.
_MARK = "_pd7f3a_"
_PACKED = re.compile(rf"{_MARK}([\w-]*)\.".encode())


def compact(value: Any, *, ascii: bool = False) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=ascii)


def pack(value: Json) -> str:
    """As base64, so that none of its words can be taken for one of the site's markers."""
    return f"{_MARK}{base64.urlsafe_b64encode(compact(value, ascii=True).encode()).decode().rstrip('=')}."


def unpack(traffic: bytes) -> list[Json]:
    return [json.loads(base64.urlsafe_b64decode(found + b"==")) for found in _PACKED.findall(traffic)]


def utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def event(data: str, name: str | None = None) -> bytes:
    """One server-sent event."""
    return utf8(f"event: {name}\n" * bool(name) + f"data: {data}\n\n")


def field(number: int, *content: bytes | str | int) -> bytes:
    """One protobuf field: a number, or text and fields joined."""
    if content and isinstance(content[0], int):
        return _varint(number << 3) + _varint(content[0])
    body = b"".join(each if isinstance(each, bytes) else utf8(str(each)) for each in content)
    return _varint(number << 3 | 2) + _varint(len(body)) + body


def nested(path: str, *content: bytes | str | int) -> bytes:
    """`content` at a field path such as "1.2"."""
    first, _, rest = path.partition(".")
    return field(int(first), nested(rest, *content)) if rest else field(int(first), *content)


def read_field(message: bytes, path: str) -> bytes:
    """From a message whose fields all have a length."""
    for wanted in map(int, path.split(".")):
        at = number = size = 0
        while number != wanted:
            key, at = _read_varint(message, at + size)
            size, at = _read_varint(message, at)
            number = key >> 3
        message = message[at : at + size]
    return message


def envelope(message: bytes, flag: int = 0) -> bytes:
    return struct.pack(">BI", flag, len(message)) + message


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(message: bytes, at: int) -> tuple[int, int]:
    if message[at] < 128:
        return message[at], at + 1
    high, end = _read_varint(message, at + 1)
    return high << 7 | message[at] & 127, end
