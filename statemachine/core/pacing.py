"""When to read next, and whose turn it is to send."""

from collections.abc import Sequence
from dataclasses import dataclass

from .machine import Step


@dataclass(frozen=True, slots=True)
class Pace:
    fastest: float
    streaming: float
    slowest: float


def next_read(step: Step, pace: Pace) -> float:
    """Seconds until the next read, if nothing wakes the reader first."""
    facts, seen = step.facts, step.facts.seen
    if step.moved or step.action not in (None, "scroll", "capture"):
        return 0
    if step.state == "stable":
        left = facts.window - facts.stable_for
        return min(left, pace.streaming) if left > 0 else pace.fastest
    if step.state == "blocked" or seen.page == "no-browser":
        return pace.streaming
    if step.state not in ("polling", "streaming") or not seen.anchored or seen.flaw:
        return pace.fastest
    idle = facts.since(max(facts.memory.changed_at, facts.memory.entered_at))
    delay = min(max(pace.streaming, idle / 2), pace.slowest)
    until_deadline = facts.memory.deadline - seen.at
    return min(delay, max(until_deadline, pace.fastest))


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
            return "earlier sessions go first"
    if now < not_before:
        return f"vendor's pace or cool-down: {not_before - now:.0f} s"
    return None


def _behind_its_conversation(me: Claim, live: Sequence[Claim]) -> bool:
    older = live[: live.index(me)]
    rivals = [each for each in live if each != me and (each.has_slot or each in older)]
    return any(
        each.id == me.parent or (me.conversation is not None and each.conversation == me.conversation)
        for each in rivals
    )
