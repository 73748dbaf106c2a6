"""What a snapshot means by a vendor's rules, taken alone."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from .observation import Observation, Request
from .reasons import Reason
from .site import Cue, Place, Site
from .snapshot import Exchange, Hits, Snapshot

_ERRORS = (Reason.RATE_LIMITED, Reason.INTERRUPTED, Reason.SITE_ERROR)
_ERROR_WORDS = r"\b(error|failed|went wrong|try again|unable to)\b"
_ERROR_CHARS = 300
_HARMLESS = "Sources 3, 1.2 s"  # A pattern that fits this takes any text, and relies on its selector.


def interpret(site: Site, shot: Snapshot) -> tuple[Observation, str | None]:
    """The observation, with the snapshot's exchange taken as ours, and the site's words for any trouble."""
    traffic = shot.traffic
    if shot.absent:
        return Observation(shot.at, shot.absent, stream_says=traffic.says), None
    rules, exchange = site.layouts[shot.layout], shot.exchange

    def found(cues: Iterable[Cue], *places: Place) -> dict[str, str]:
        usable = (cue for cue in cues if cue.place in places and not (cue.bare and shot.layout))
        texts = [(cue.name, _text(cue, shot)) for cue in usable]
        return {name: text for name, text in texts if text is not None}

    notices = found(rules.troubles, Place.PAGE)
    limit = notices.pop(Reason.RATE_LIMITED, None)
    (notice, notice_text), (wall, _) = _first(notices), _first(found(site.walls, Place.PAGE))
    loading = shot.blank or site.loading in shot.hits or shot.url.startswith(("about:", "chrome-error:"))
    language = shot.language.partition("-")[0].lower()
    seen = Observation(
        shot.at,
        "known" if shot.layout else "loading" if loading else "unknown",
        document=shot.document,
        wall=wall,
        throttled=limit is not None or (traffic.refusal == 429 and not exchange),
        outage=traffic.refusal not in (None, 429) and not exchange,
        foreign=bool(language and site.languages) and language not in site.languages,
        request=traffic.request,
        stream_says=traffic.says,
        signs=tuple(found(rules.signs, Place.PAGE, Place.ANSWER)),
        recovering=shot.recovering,
        notice=notice,
        notice_digest=notice and f"{zlib.crc32((notice_text or '').encode()):x}",
    )
    if not exchange:
        return seen, notice_text or limit
    stopped = {Reason.INTERRUPTED.value: ""} if exchange.stopped else {}
    error, error_text = _first(found(rules.troubles, Place.TURN) | stopped)
    flaw, flaw_text = _first(found(rules.troubles, Place.ANSWER, Place.REPLY))
    # Some signs stay on after an error, but Stop does not, unless the stream has closed under it.
    closed = seen.request in (Request.ENDED, Request.UNFINISHED, Request.BROKE)
    working = seen.request == Request.OPEN or ("stop button" in seen.signs and not closed)
    if not (flaw or working) and (exchange.chars or exchange.finished):
        # With no answer above them, these words may be one that the hooks have missed.
        flaw_text = " ".join(exchange.trailing)
        flaw = known_error(
            site, shot.layout, flaw_text, loosely=bool(exchange.chars) and (closed or not seen.signs)
        )
        flaw_text = flaw_text if flaw else None
    saved_as_cut = traffic.last_reply_cut and not (exchange.followed or seen.signs)
    seen = replace(
        seen,
        anchored=True,
        stream_says=traffic.says or (Reason.CUT_SHORT if saved_as_cut else None),
        finished=exchange.finished,
        confirmed=exchange.confirmed,
        own_window=rules.own_window,
        signed=rules.signed,
        misfit=shot.misfit,
        chars=exchange.chars,
        media=exchange.media,
        digest=exchange.digest,
        placeholder=_placeholder(site, exchange),
        captured=shot.captured,
        error=error,
        flaw=flaw or shot.capture_flaw,
    )
    return seen, error_text or flaw_text or notice_text or limit


def known_error(site: Site, layout: str | None, text: str, *, loosely: bool) -> Reason | None:
    """What a short text beside the answer reports, whatever its markup. `loosely`: by common words too."""
    if not 0 < len(text) < _ERROR_CHARS:
        return None
    cues = [cue for cue in site.layouts[layout].troubles if cue.name in _ERRORS]
    patterns = [(cue.name, cue.text) for cue in cues if cue.text and not re.search(cue.text, _HARMLESS, re.I)]
    patterns += [(Reason.SITE_ERROR, _ERROR_WORDS)] * loosely
    return next((Reason(name) for name, each in patterns if re.search(each, _straight(text), re.I)), None)


def _first(found: dict[str, str]) -> tuple[Reason | None, str | None]:
    return next(((Reason(name), text) for name, text in found.items()), (None, None))


def _text(cue: Cue, shot: Snapshot) -> str | None:
    """The words of what `cue` finds, or None if it finds nothing."""
    if cue.place == Place.REPLY:
        # A known sentence is an error beside the answer too, whatever markup it comes in.
        wholes = [shot.exchange.short or "", *shot.exchange.asides] if shot.exchange else []
        return next((text for text in wholes if is_whole(cue.text or "", text)), None)
    if cue.url and not re.search(cue.url, shot.url):
        return None
    hits: Hits = shot.hits if cue.place == Place.PAGE else shot.exchange.hits if shot.exchange else {}
    texts = map(_straight, hits.get(cue.selector, ())) if cue.selector else [""]
    return next((text[:300] for text in texts if not cue.text or re.search(cue.text, text, re.I)), None)


def _placeholder(site: Site, exchange: Exchange) -> Literal["yields", "outlasts"] | None:
    for kind in ("outlasts", "yields"):
        if any(is_whole(pattern, exchange.short or "") for pattern in site.placeholders.get(kind, ())):
            return kind
    return None


def is_whole(pattern: str, text: str) -> bool:
    forms = _straight(text), re.sub(r"(…|\.\.\.)$", "", _straight(text))
    return bool(text) and any(re.fullmatch(pattern, form, re.I) for form in forms)


def _straight(text: str) -> str:
    return text.replace("’", "'")
