"""From a vendor to the probe's selectors, and from the probe's findings to what they mean. No I/O."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, TypeVar

from ..schema.layout import Layout
from ..schema.match import Match
from ..schema.vendor import Vendor

K = TypeVar("K")
Hits = Mapping[str, Sequence[str]]  # The text of each visible match, by selector.
STOP = "stop button"


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    layout: Layout | None
    page: Literal["known", "unknown", "loading"]
    wall: str | None
    throttled: bool
    notice: str | None
    signs: tuple[str, ...]
    placeholder: Literal["yields", "outlasts"] | None = None
    error: str | None = None
    flaw: str | None = None
    detail: str | None = None  # the site's own words for the error, the flaw or the limit


def probe_spec(vendor: Vendor) -> dict[str, Any]:
    everywhere = [*chain(*vendor.walls.values()), *vendor.throttled, *vendor.notices]

    def describe(name: str, layout: Layout) -> dict[str, Any]:
        page_signs = list(chain(*_page_signs(layout).values()))
        signs, flaws = list(chain(*layout.signs.values())), list(chain(*layout.flaws.values()))
        return {
            **layout.model_dump(include={"detect", "ignore", "composer", "uploads", "turns", "answer"}),
            **layout.model_dump(include={"finished", "confirmed", "markdown"}),
            "name": name,
            "page": _selectors(match for match in [*everywhere, *page_signs] if not match.bare),
            "exchange": _selectors([*signs, *flaws, *chain(*layout.errors.values())]),
            # Words in an answer prove nothing, so only structure is looked for there.
            "inside": _selectors(match for match in [*signs, *flaws] if not match.text),
            "signs": _selectors(match for match in signs if not match.text),
            "page_signs": _selectors(match for match in page_signs if not match.text),
        }

    return {
        "layouts": [describe(name, layout) for name, layout in vendor.layouts.items()],
        "bare": _selectors(everywhere) + ([vendor.loading] if vendor.loading else []),
    }


def interpret(vendor: Vendor, seen: Mapping[str, Any]) -> Reading:
    layout = vendor.layouts.get(seen["layout"])

    def found(matches: Iterable[Match], hits: Hits) -> str | None:
        usable = (match for match in matches if not (match.bare and layout))
        return next((text for match in usable if (text := _text(match, hits, seen["url"])) is not None), None)

    def every(named: Mapping[K, Sequence[Match]], hits: Hits) -> dict[K, str]:
        return {name: text for name, matches in named.items() if (text := found(matches, hits)) is not None}

    page, limit = seen["hits"], found(vendor.throttled, seen["hits"])
    loading = seen["blank"] or vendor.loading in page or seen["url"].startswith(("about:", "chrome-error:"))
    fields: dict[str, Any] = {
        "layout": layout,
        "page": "known" if layout else "loading" if loading else "unknown",
        "wall": next(iter(every(vendor.walls, page)), None),
        "throttled": limit is not None,
        "notice": found(vendor.notices, page),
        "signs": tuple(every(_page_signs(layout), page)) if layout else (),
        "detail": limit,
    }
    if layout and (exchange := seen.get("exchange")):
        hits, short = exchange["hits"], _straight(exchange["short"] or "")
        errors = every(layout.errors, hits) | ({"interrupted": ""} if exchange["stopped"] else {})
        canned = {reason: short for reason, patterns in vendor.canned.items() if _whole(patterns, short)}
        flaws = every(layout.flaws, hits) | canned
        holders = {"outlasts": vendor.placeholders.outlasts, "yields": vendor.placeholders.yields}
        fields |= {
            "signs": (*fields["signs"], *every(layout.signs, hits)),
            "placeholder": next((kind for kind, known in holders.items() if _whole(known, short)), None),
            "error": next(iter(errors), None),
            "flaw": next(iter(flaws), None),
            "detail": next(chain(errors.values(), flaws.values()), None) or limit,
        }
    return Reading(**fields)


def _page_signs(layout: Layout) -> dict[str, Sequence[Match]]:
    stop = {STOP: [Match.model_construct(selector=layout.composer.stop)]} if layout.composer.stop else {}
    return {**stop, **layout.page_signs}


def _selectors(matches: Iterable[Match]) -> list[str]:
    return list(dict.fromkeys(match.selector for match in matches if match.selector))


def _text(match: Match, hits: Hits, url: str) -> str | None:
    if match.url and not re.search(match.url, url):
        return None
    texts = map(_straight, hits.get(match.selector, ())) if match.selector else [""]
    return next((text[:300] for text in texts if not match.text or re.search(match.text, text, re.I)), None)


def _whole(patterns: Iterable[str], text: str) -> bool:
    bare = re.sub(r"(…|\.\.\.)$", "", text)
    return bool(text) and any(
        re.fullmatch(pattern, each, re.I) for pattern in patterns for each in (text, bare)
    )


def _straight(text: str) -> str:
    return text.replace("’", "'")
