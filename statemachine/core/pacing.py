"""When to read next, and whose turn it is to send."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from .guards import quiet, ready
from .machine import Step
from .memory import READING
from .rules import Pace

_IN_LINE = "earlier sessions go first"
_PACED = "vendor's pace or cool-down"


def next_read(step: Step, pace: Pace) -> float:
    """Seconds until the next read, if nothing wakes the reader first."""
    facts = step.facts
    until_deadline = facts.memory.deadline - facts.seen.at
    return min(_delay(step, pace), max(until_deadline, pace.fastest))


def _delay(step: Step, pace: Pace) -> float:
    facts, seen, memory = step.facts, step.facts.seen, step.facts.memory
    if step.action == "capture":
        return pace.fastest if memory.whole_digest == seen.digest else 0  # Only a repeat waits.
    if step.action == "reopen" and not step.moved and ready(facts):
        return pace.streaming  # The last reload may have done nothing.
    if step.moved or step.action not in (None, "scroll"):
        return 0
    if step.state == "blocked" or seen.page == "no-browser":
        return pace.streaming
    if step.state == "queued" and seen.page == "lost" and seen.waiting_for:
        # The runner wakes it when a slot frees; nothing announces the end of the other waits.
        return pace.fastest if seen.waiting_for.startswith((_IN_LINE, _PACED)) else pace.slowest
    if step.state not in READING or not seen.anchored or seen.flaw:
        return pace.fastest
    if step.state == "streaming" and quiet(facts):
        return pace.fastest
    if step.state == "stable" and isfinite(facts.window):
        left = facts.window - facts.stable_for
        return min(left, pace.streaming) if left > 0 else pace.fastest
    # A placeholder that keeps changing is no progress.
    idle = facts.since(memory.entered_at if step.state == "polling" else memory.changed_at)
    return min(max(pace.streaming, idle / 2), pace.slowest)


@dataclass(frozen=True, slots=True)
class Claim:
    """A live session, as the queue sees it."""

    id: str
    conversation: str | None
    parent: str | None
    has_slot: bool


def waiting_for(me: Claim, live: Sequence[Claim], cap: int, not_before: float, now: float) -> str | None:
    """Why `me` may not go ahead. `live` holds its vendor's sessions, oldest first."""
    if not me.has_slot:
        if _behind_its_conversation(me, live):
            return "an earlier turn of the conversation"
        ahead = live[: live.index(me)]
        due = sum(not each.has_slot and not _behind_its_conversation(each, live) for each in ahead)
        if sum(each.has_slot for each in live) + due >= cap:
            return f"{cap} running, the vendor's cap"
        if due:
            return _IN_LINE
    if now < not_before:
        return f"{_PACED}: {not_before - now:.0f} s"
    return None


def _behind_its_conversation(me: Claim, live: Sequence[Claim]) -> bool:
    if me.parent is None and me.conversation is None:
        return False
    older = live[: live.index(me)]
    rivals = [each for each in live if each != me and (each.has_slot or each in older)]
    return any(
        each.id == me.parent or (me.conversation is not None and each.conversation == me.conversation)
        for each in rivals
    )
