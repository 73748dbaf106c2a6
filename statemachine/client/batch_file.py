"""The questions of a batch: one prompt a line, or JSON Lines with options."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..errors import UsageError
from .options import Options, listed
from .plan import check_names

MOST_BYTES = 50_000_000
MOST_LINES = 2000
_LISTS = ("files", "notify")


class Line(NamedTuple):
    number: int
    prompt: str
    vendors: list[str]
    options: Options


def read(path: str) -> list[Line]:
    try:
        with open(path, "rb") as file:
            return parse(path, file.read(MOST_BYTES + 1))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def parse(name: str, raw: bytes) -> list[Line]:
    """It is JSON Lines if `name` says so, or if it starts as a JSON object does."""
    if len(raw) > MOST_BYTES:
        raise UsageError(f"{name} is over 50 MB; split it, and attach long texts as files")
    try:
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from error
    is_json = name.lower().endswith((".jsonl", ".ndjson", ".json")) or bool(re.match(r'[\s\[]*\{\s*"', text))
    return _lines(name, enumerate(re.split("\r\n|\r|\n", text), 1), is_json)


def of_items(items: Iterable[str | Mapping[str, Any]]) -> list[Line]:
    return _lines("prompts", enumerate(items, 1), False)


def _lines(name: str, numbered: Iterator[tuple[int, Any]], is_json: bool) -> list[Line]:
    lines: list[Line] = []
    for number, item in numbered:
        if isinstance(item, str) and not item.strip():
            continue
        if len(lines) == MOST_LINES:
            raise UsageError(f"{name} has over {MOST_LINES:,} prompts; split it")
        try:
            lines.append(_line(number, json.loads(item) if is_json else item))
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            example = '{"prompt": "Why?"}'
            raise UsageError(f"{name}:{number}: not JSON ({cause}); write one {example} a line") from error
        except UsageError as error:
            raise UsageError(f"{name}:{number}: {error}") from error
    if not lines:
        raise UsageError(f"{name} holds no prompt")
    return lines


def _line(number: int, item: Any) -> Line:
    given = {"prompt": item} if isinstance(item, str) else dict(item) if isinstance(item, Mapping) else {}
    prompt = given.pop("prompt", None)
    check_names(given, Options)
    if not isinstance(prompt, str):
        raise UsageError('expected an object whose "prompt" is text')
    given = {name: value for name, value in given.items() if value is not None}
    vendors = given.pop("vendor", [])
    for name, value in [
        *given.items(),
        *(("vendor", each) for each in (vendors if isinstance(vendors, list) else [vendors])),
    ]:
        try:
            _checker(name).validate_python([value] if name in _LISTS and isinstance(value, str) else value)
        except ValidationError as error:
            raise UsageError(
                f"{name}: {error.errors()[0]['msg'].replace('Input should be', 'expected')}"
            ) from error
    return Line(number, prompt, listed(vendors), cast(Options, given))


@cache
def _checker(option: str) -> TypeAdapter[Any]:
    config = ConfigDict(strict=True, arbitrary_types_allowed=True)
    return TypeAdapter(Options.__annotations__[option], config=config)
