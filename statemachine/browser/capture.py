"""Taking the finished answer off the page: its Markdown, its files, and what could not be read."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..schema.settings import Settings
from ..schema.vendor import Vendor
from . import downloads
from .markdown import Token, to_markdown
from .tab import Tab

_SECONDS = 60
# By the kind of a missing token or of a finding of scripts/survey.js, gravest first.
_FLAWS = {
    "frame": ("answer-elsewhere", "an embedded frame or player"),
    "document": ("answer-elsewhere", "a document that the page does not hold"),
    "lines": ("answer-has-gap", "lines of a code block"),
    "section": ("answer-has-gap", "a section that did not open"),
    "diagram": ("answer-has-gap", "a diagram with no source"),
    "drawing": ("answer-has-gap", "a drawing beside the text"),
    "formula": ("answer-has-gap", "a formula with no source"),
}
_WARNINGS = {
    "text": ("unread-text", "text beside the answer"),
    "folded": ("unread-text", "a folded section"),
    "image": ("unread-image", "an image"),
}
_IN_COPY = {"diagram", "formula", "folded", "blank"}


@dataclass(frozen=True, slots=True)
class Capture:
    text: str
    method: str  # "dom", with "+copy" or "+scroll" if a part needed that; "copy" if the page was blank
    flaw: str | None = None  # the reason code, if this is not the whole answer
    detail: str | None = None  # what was not read
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


async def extract(tab: Tab, target: Mapping[str, Any], *, recover: bool) -> dict[str, Any]:
    """A probe that carries the answer too."""
    seen = await tab.call("extract", target, recover, limit=_SECONDS)
    doubts = _doubts(seen["answer"]) if recover and "answer" in seen else set()
    if not doubts:
        return {**seen, "recovering": 0.0}
    began = time.monotonic()
    await tab.intercept()
    seen = await tab.call("recover", target, bool(doubts & _IN_COPY), _SECONDS, limit=2 * _SECONDS)
    return {**seen, "recovering": time.monotonic() - began}


async def convert(answer: Mapping[str, Any]) -> Capture:
    return await asyncio.to_thread(_convert, answer)


async def take(
    tab: Tab, seen: Mapping[str, Any], vendor: Vendor, settings: Settings, folder: Path
) -> Capture:
    """The answer of an `extract`, with its generated files saved in `folder`."""
    answer, files = await convert(seen["answer"]), seen["answer"]["files"]
    if answer.flaw or not files["count"]:
        return answer if answer.flaw or answer.text else replace(answer, flaw="empty-answer")
    hosts = downloads.Hosts(files["origin"], [*vendor.hosts, *files["hosts"]])
    try:
        found = await downloads.sources(tab, files["count"])
        # A link to another site only looks like a generated file, and the text keeps it.
        wanted = [each for each in found if hosts.allow(each["url"]) or each["url"] not in answer.text]
        saved = await downloads.save(tab, wanted, hosts, settings.limits, folder)
    except downloads.NotSaved as error:
        return replace(answer, flaw="answer-elsewhere", detail=f"a generated file was not saved: {error}")
    return replace(answer, files=saved, warnings=answer.warnings + ("file-not-fetched",) * (wanted != found))


def _doubts(answer: Mapping[str, Any]) -> set[str]:
    missing = {token["missing"] for token in answer["tokens"] if token.get("missing")}
    return missing | {"blank"} if _is_blank(answer) else missing


def _is_blank(answer: Mapping[str, Any]) -> bool:
    shows = re.sub(r"<(?!img|hr)[^>]*>|[\s\u200b-\u200d\u2060\ufeff]+", "", answer["html"])
    return not (shows or answer["files"]["count"])


def _convert(answer: Mapping[str, Any]) -> Capture:
    tokens, copied, blank = answer["tokens"], (answer["copied"] or "").strip(), _is_blank(answer)
    if copied and not blank:
        from .copied import fill  # Its Markdown parser is slow to import.

        tokens = fill(answer["html"], tokens, copied)
    unread = [*answer["unread"], *_missing(tokens)]
    flaw = next(iter(_named(unread, _FLAWS)), None)
    warnings = _named(unread, _WARNINGS)
    helps = sorted({token["method"] for token in tokens if token.get("method")})
    return Capture(
        copied if blank else to_markdown(answer["html"], tokens),
        "copy" if blank and copied else "+".join(["dom", *helps]),
        flaw=flaw and flaw[0],
        detail=next((f"not read: {what}" for _, what in filter(None, [flaw, *warnings])), None),
        warnings=tuple(dict.fromkeys(code for code, _ in warnings)),
    )


def _missing(tokens: Sequence[Token]) -> list[dict[str, str]]:
    """What is missing inside a section that stays folded is no part of the answer."""
    folded = "".join(token["html"] for token in tokens if token.get("missing") == "folded")
    return [
        {"kind": token["missing"], "text": token["text"] if token["missing"] == "formula" else ""}
        for index, token in enumerate(tokens)
        if token.get("missing") and f"\ufdd0{index}\ufdd1" not in folded
    ]


def _named(
    unread: Sequence[Mapping[str, str]], kinds: Mapping[str, tuple[str, str]]
) -> list[tuple[str, str]]:
    """The code and a description, for each of `kinds` that was found."""
    named = []
    for kind, (code, what) in kinds.items():
        if texts := [each["text"] for each in unread if each["kind"] == kind]:
            quoted = " ".join(" ".join(dict.fromkeys(texts)).split())[:200]
            named.append((code, f"{what} ({quoted})" if quoted else what))
    return named
