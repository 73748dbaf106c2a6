"""Vendor files of format 1, read as format 2."""

from collections.abc import Iterator
from typing import Any, get_args

from .document import Document, Key
from .layout import Trouble


def upgrade(document: Document) -> None:
    """Moves each old key to its new place. Complaints still name the key and line as written."""
    for old, new in list(_moves(document.data)):
        source: Any = document.data
        for name in old[:-1]:
            source = source[name]
        value = source.pop(old[-1])
        if new[-2] != "*":
            places = {new: (old, value)}
        elif isinstance(value, dict):
            places = {(*new[:-2], reason, new[-1]): ((*old, reason), each) for reason, each in value.items()}
        elif value is None:
            places = {(*new[:-2], reason, new[-1]): (old, None) for reason in get_args(Trouble)}
        else:
            raise document.complaint(old, "expected indented lines of `key: value`")
        for place, (written, each) in places.items():
            target: Any = document.data
            for name in place[:-1]:
                target = target.setdefault(name, {})
            target[place[-1]], document.written[place] = each, written


def _moves(data: dict[str, Any]) -> Iterator[tuple[Key, Key]]:
    """`*` stands for each reason under the old key."""
    top = {"throttled": ("rate-limited", "page"), "notices": ("site-error", "page"), "canned": ("*", "reply")}
    yield from (((old,), ("trouble", *new)) for old, new in top.items() if old in data)
    if "request" in data:
        yield ("request",), ("traffic", "request")
    layouts = data.get("layouts")
    for name, layout in layouts.items() if isinstance(layouts, dict) else ():
        for old, place in {"errors": "turn", "flaws": "answer"}.items():
            if isinstance(layout, dict) and old in layout:
                yield ("layouts", name, old), ("layouts", name, "trouble", "*", place)
