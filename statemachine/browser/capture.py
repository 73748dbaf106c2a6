"""Taking the finished answer off the page: its Markdown, and the images and files it made."""

import asyncio
import mimetypes
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ..schema.settings import Settings
from ..schema.vendor import Vendor
from .markdown import to_markdown
from .tab import Tab, Unreadable

_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Capture:
    text: str
    method: str  # "dom", with "+copy" or "+scroll" if long code or a diagram needed that
    flaw: str | None = None  # the reason code, if this is not the whole answer
    detail: str | None = None  # what is missing
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


async def extract(tab: Tab, anchor: Mapping[str, Any], *, recover: bool) -> dict[str, Any]:
    """A probe that carries the answer too."""
    recovering = 0.0
    if recover and (await tab.call("prepare", anchor))["gaps"]:
        began = time.monotonic()
        await tab.intercept()
        await tab.call("recover", _SECONDS, limit=_SECONDS + tab.limit)
        recovering = time.monotonic() - began
    return {**await tab.call("extract", anchor, limit=_SECONDS), "recovering": recovering}


async def convert(answer: Mapping[str, Any]) -> Capture:
    text = await asyncio.to_thread(to_markdown, answer["html"], answer["tokens"])
    helps = sorted({token["method"] for token in answer["tokens"] if token.get("method")})
    return Capture(text, "+".join(["dom", *helps]), flaw="answer-has-gap" if answer["gaps"] else None)


async def take(
    tab: Tab, seen: Mapping[str, Any], vendor: Vendor, settings: Settings, folder: Path
) -> Capture:
    """The answer of an `extract`, with its generated files saved in `folder`."""
    answer, media = await convert(seen["answer"]), seen["exchange"]["media"]
    if answer.flaw:
        return answer
    files = await _save_media(tab, media, folder) if media else ()
    if files is None:
        return replace(answer, flaw="answer-elsewhere", detail="a generated file could not be saved")
    return replace(answer, files=files, flaw=None if answer.text or files else "empty-answer")


async def _save_media(tab: Tab, count: int, folder: Path) -> tuple[str, ...] | None:
    """The saved paths, or None if any could not be fetched."""
    await tab.intercept()
    saved: dict[str, Path] = {}
    for index in range(count):
        source = await tab.call("mediaSource", index, limit=2 * tab.limit)
        if not source or not source.get("url", "").startswith(("http:", "https:", "blob:", "data:")):
            return None
        if source["url"] in saved:
            continue
        try:
            content, kind = await tab.download(source["url"], _SECONDS)
        except Unreadable:
            return None
        path = folder / _file_name(source, kind, len(saved) + 1)
        if path in saved.values():
            path = path.with_name(f"{len(saved) + 1}-{path.name}")
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        saved[source["url"]] = path
    return tuple(map(str, saved.values()))


def _file_name(source: Mapping[str, str], kind: str, number: int) -> str:
    """The page chooses the name, so it is reduced to a plain one."""
    tail = unquote(urlsplit(source["url"]).path) if source["url"].startswith("http") else ""
    given = re.split(r"[/\\]", source["name"] or tail)[-1]
    name = re.sub(r"[^\w. -]", "_", given).strip(". ")[-60:]
    if "." in name or (name and source["name"]):
        return name
    return (
        f"{'image' if kind.startswith('image/') else 'file'}-{number}{mimetypes.guess_extension(kind) or ''}"
    )
