"""From a snapshot and what a session knows of its turn, to the observation that its machine is fed."""

import re
from dataclasses import replace
from typing import NamedTuple

from .anchor import Anchor, Question, conversation_at, is_kept, with_baseline, with_turn
from .echo import resembles
from .memory import Memory
from .observation import Observation, Request
from .reading import interpret
from .reasons import Reason
from .research import with_report
from .rules import Patience
from .site import Site
from .snapshot import Snapshot

_HISTORY_SETTLES = 1.5  # Seconds for which a conversation's old turns must stay the same.


class Perceived(NamedTuple):
    seen: Observation
    anchor: Anchor
    detail: str | None  # the site's own words for any trouble


def before_click(question: Question, anchor: Anchor, shot: Snapshot, patience: Patience) -> Perceived:
    site = question.site
    seen, detail = interpret(site, shot)
    if shot.absent:
        return Perceived(
            replace(seen, forgotten=bool(anchor.follows) and shot.absent == "lost"), anchor, detail
        )
    anchor = with_baseline(site, anchor, shot)
    here, wanted = (conversation_at(site, anchor, url) for url in (shot.url, anchor.start))
    steady = shot.at - anchor.steady_since
    # Sites pass through other addresses as they load, and some give a new chat its id at once.
    if here != wanted and (wanted or shot.turns):
        astray = shot.editor and steady >= _HISTORY_SETTLES
        return Perceived(replace(seen, conversation=here if astray else wanted), anchor, detail)
    if question.fetch:
        history = bool(shot.turns) and steady >= 2 * _HISTORY_SETTLES
        return Perceived(replace(seen, conversation=wanted, history=history), anchor, detail)
    if anchor.follows and not (shot.turns and resembles(shot.turns[-1].text, anchor.follows)):
        forgotten = shot.editor and steady >= _HISTORY_SETTLES
        return Perceived(replace(seen, forgotten=forgotten), anchor, detail)
    needed = 0.0
    if here:  # A conversation fills in gradually, and its old turns must all be in the baseline.
        latest = question.claims.get(here, ())[-1:]
        if not (latest and latest[0] in anchor.before):
            needed = patience.ready if wanted and (latest or not shot.turns) else _HISTORY_SETTLES
    composer = shot.editor and steady >= needed
    seen = replace(seen, conversation=wanted, composer=composer, draft=composer and shot.draft)
    return Perceived(seen, anchor, detail)


def needs_exact(site: Site, memory: Memory, shot: Snapshot) -> bool:
    """Whether there is trouble about, so that the content must be known exactly, to tell if it goes on."""
    seen = interpret(site, shot)[0]
    return (
        bool(memory.trouble.reason or seen.notice or seen.error or seen.stream_says)
        or seen.request == Request.BROKE
    )


def after_click(question: Question, anchor: Anchor, shot: Snapshot) -> Perceived:
    site, exchange = question.site, shot.exchange
    seen, detail = interpret(site, shot)
    # While our own request is still open, a turn that has already finished is an older one.
    ended = seen.finished and not seen.signs
    older = anchor.count and not (anchor.seen or question.fetch) and seen.request == Request.OPEN and ended
    taken = None if older or not exchange else with_turn(site, anchor, shot)
    if exchange and not taken:
        seen, detail = interpret(site, replace(shot, exchange=None))
    served = exchange.served if exchange and taken else None
    if served and not seen.flaw and not all(re.search(pattern, served) for pattern in question.served):
        seen, detail = replace(seen, flaw=Reason.WRONG_MODEL), f"served {served}"
    anchor = taken or anchor
    launched = anchor.launched or shot.traffic.launched
    if taken:
        seen, launched = with_report(site, shot, seen, asked=question.research, launched=launched)
    anchor = replace(anchor, launched=launched, end_heard=anchor.end_heard or shot.traffic.end_heard)
    listed = site.continues and site.conversation and is_kept(site, anchor)
    seen = replace(
        seen,
        conversation=conversation_at(site, anchor, shot.url),
        end_unheard=site.stream_tells and not (anchor.end_heard or question.fetch),
        reopenable=anchor.address is not None,
        searches=anchor.searches if listed and not anchor.address else None,
        rivals=len(anchor.fitting) > 1 and anchor.searches > 1 and not anchor.address,
    )
    return Perceived(seen, anchor, detail)
