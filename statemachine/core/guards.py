"""The chart's guards. Names are the diagram's labels and docstrings its legend.

A guard returns a truth value; a string is true and also names the cause as a reason code.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .memory import Memory
from .observation import Observation
from .rules import Rules

Verdict = bool | str | None


@dataclass(frozen=True, slots=True)
class Facts:
    """All that a guard may look at. The memory already includes the observation."""

    seen: Observation
    memory: Memory
    rules: Rules

    def since(self, moment: float | None) -> float:
        return 0 if moment is None else self.seen.at - moment

    @property
    def stable_for(self) -> float:
        return self.since(self.memory.calm_since)

    @property
    def window(self) -> float:
        """How long the content must stand still, given the evidence that it has ended."""
        seen, memory, windows = self.seen, self.memory, self.rules.windows
        if not seen.finished:
            if seen.request == "open":
                return float("inf")
            usual = seen.own_window or windows.no_marker
            return max(usual, self.rules.patience.silence) if memory.request_lost else usual
        # A request that the answer long outlived was handed over, and its end proves nothing.
        ended = memory.request_ended_at
        request_agrees = ended is not None and memory.changed_at - ended <= windows.marker
        if (seen.confirmed or request_agrees) and seen.request != "open":
            return windows.confirmed
        return windows.marker

    @property
    def contradicted(self) -> bool:
        """The finished marker has stood beside an in-flight sign for long."""
        lasting = self.since(self.memory.changed_at) >= self.rules.patience.contradiction
        return self.seen.finished and bool(self.seen.signs) and lasting

    @property
    def tried_for(self) -> float:
        return self.since(self.memory.opened_at or self.memory.entered_at)


GUARDS: dict[str, Callable[[Facts], Verdict]] = {}


def guard(test: Callable[[Facts], Verdict]) -> Callable[[Facts], Verdict]:
    GUARDS[test.__name__] = test
    return test


# Readiness


@guard
def page_known(f: Facts) -> Verdict:
    """The page was read, and matches one of the vendor's layouts."""
    return f.seen.page == "known"


@guard
def right_conversation(f: Facts) -> Verdict:
    """The address names our conversation, or none. A new chat gets its id only after the click."""
    ours = f.memory.conversation
    return f.seen.conversation == ours or (ours is None and clicked(f))


@guard
def anchored(f: Facts) -> Verdict:
    """Our own user turn is mounted."""
    return f.seen.anchored


@guard
def ready(f: Facts) -> Verdict:
    """A known page, the right conversation, no wall, and our turn mounted."""
    return page_known(f) and right_conversation(f) and anchored(f) and not walled(f)


@guard
def turn_unmounted(f: Facts) -> Verdict:
    """The right page, but our turn is not mounted, or nothing at all shows below it."""
    bare = quiet(f) and settled(f) and not (f.seen.chars or f.seen.media or f.seen.finished)
    return page_known(f) and right_conversation(f) and (bare or not anchored(f))


# The streaming gate and the stability window


@guard
def has_answer(f: Facts) -> Verdict:
    """Our exchange has answer text or media, and not just a placeholder."""
    seen = f.seen
    held = seen.placeholder == "outlasts" or (seen.placeholder == "yields" and not seen.finished)
    return seen.anchored and seen.chars + seen.media > 0 and not held


@guard
def in_flight(f: Facts) -> Verdict:
    """An in-flight sign shows in our exchange or in the visible composer."""
    return bool(f.seen.signs)


@guard
def quiet(f: Facts) -> Verdict:
    """The page is ready and shows no in-flight sign. An unreadable page is never quiet."""
    return ready(f) and not in_flight(f)


@guard
def text_changed(f: Facts) -> Verdict:
    """The content or the finished marker differs from the read before."""
    return f.memory.changed


@guard
def window_elapsed(f: Facts) -> Verdict:
    """The content was the same over unbroken reads that span the stability window."""
    return f.stable_for > 0 and f.stable_for >= f.window


@guard
def captured(f: Facts) -> Verdict:
    """This read extracted the whole answer, with no gap."""
    return f.seen.captured


# Failures


@guard
def error_shown(f: Facts) -> Verdict:
    """Our exchange shows an error or a stop notice, or a step of ours failed."""
    return f.seen.error if right_conversation(f) or not anchored(f) else None


@guard
def flawed(f: Facts) -> Verdict:
    """What shows is no whole answer: a canned error, a stub, a gap, or text that may have been cut."""
    seen, memory = f.seen, f.memory
    if seen.flaw:
        return seen.flaw
    if not f.rules.continues and memory.reloaded and seen.digest != memory.whole_digest:
        return "cut-short"
    if memory.trouble and window_elapsed(f) and (not seen.finished or seen.digest == memory.broke_at):
        return memory.trouble
    if has_answer(f):
        return None
    if seen.throttled:
        return "rate-limited"
    ended = seen.finished and not seen.placeholder and seen.request != "open"
    return "empty-answer" if ended and f.stable_for >= f.rules.windows.no_marker else None


@guard
def settled(f: Facts) -> Verdict:
    """Nothing has changed, and no in-flight sign has shown, for the finished marker's window."""
    return f.stable_for >= f.rules.windows.marker


@guard
def out_of_time(f: Facts) -> Verdict:
    """The deadline has passed, and the last look is over or has nothing to wait for."""
    if f.memory.overdue_since is None:
        return None
    left = f.rules.patience.last_look - f.since(f.memory.overdue_since)
    promising = quiet(f) and has_answer(f) and f.window - f.stable_for <= left
    if left > 0 and f.memory.clicked and (promising or f.memory.missed_deadline):
        return None
    return f.seen.wall or ("stalled" if f.contradicted else "deadline")


# Walls


@guard
def walled(f: Facts) -> Verdict:
    """A sign-in page, a challenge or a consent dialog is in the way."""
    return f.seen.wall


@guard
def wall_gone(f: Facts) -> Verdict:
    """The chat is back, or the tab is gone. A page in the middle of a sign-in is neither."""
    return not walled(f) and f.seen.page in ("known", "lost", "no-browser")


@guard
def nobody_came(f: Facts) -> Verdict:
    """The wall has outlasted the time that an unsent prompt waits for a person."""
    patience = f.rules.patience
    limit = patience.challenge if f.seen.attended else patience.challenge_headless
    if f.seen.wall == "signed-out":
        limit = patience.sign_in
    over = f.since(f.memory.entered_at) >= limit and not wall_gone(f)
    return (over or bool(out_of_time(f))) and (f.seen.wall or "challenge")


@guard
def recheck_due(f: Facts) -> Verdict:
    """It is time to see from a second tab whether the wall still stands, or a silent answer has ended."""
    seen, memory, patience = f.seen, f.memory, f.rules.patience
    if not (clicked(f) and seen.reopenable):
        return False
    if not ready(f):
        return f.tried_for >= patience.recheck * min(2 ** (memory.tries // 3), 12)
    unfinished = not seen.finished and (in_flight(f) or memory.request_lost)
    silent = f.since(max(memory.changed_at, memory.opened_at or 0))
    overdue = silent >= patience.silence * 2 ** min(memory.tries, 3)
    return f.rules.continues and unfinished and seen.request != "open" and overdue


# Sending


@guard
def admitted(f: Facts) -> Verdict:
    """The vendor's cap, pace and cool-down, and earlier turns of the conversation, allow a send."""
    return f.seen.waiting_for is None


@guard
def tab_gone(f: Facts) -> Verdict:
    """There is no tab, it has been unreadable for too long, or it shows another conversation."""
    dead = f.seen.page == "unreadable" and f.since(f.memory.page_since) >= f.rules.patience.unreadable
    astray = f.seen.page in ("known", "unknown") and not right_conversation(f)
    return f.seen.page == "lost" or dead or astray


@guard
def page_unusable(f: Facts) -> Verdict:
    """The new tab shows a rate-limit notice, matches no layout, or never offers a composer."""
    seen, patience = f.seen, f.rules.patience
    if seen.throttled:
        return "rate-limited"
    if seen.page == "unknown" and f.since(f.memory.page_since) >= patience.layout:
        return "layout-unknown"
    waited = min(f.tried_for, f.since(f.memory.page_since))
    stuck = seen.page in ("known", "loading") and not (seen.composer or seen.signs)
    spent = tab_gone(f) and f.memory.tries > patience.reopen_tries
    return "not-ready" if (stuck and waited >= patience.load) or spent else None


@guard
def composer_ready(f: Facts) -> Verdict:
    """The right page offers its composer, and no earlier answer is still running there."""
    return page_known(f) and right_conversation(f) and f.seen.composer and not in_flight(f)


@guard
def draft_ready(f: Facts) -> Verdict:
    """The composer reads back as exactly our prompt, with the model and the files proven."""
    return composer_ready(f) and f.seen.draft


@guard
def clicked(f: Facts) -> Verdict:
    """Send has been, or may have been, pressed."""
    return f.memory.clicked


@guard
def committed(f: Facts) -> Verdict:
    """Our turn has been seen on the page before."""
    return f.memory.committed


@guard
def commit_overdue(f: Facts) -> Verdict:
    """Our turn has not appeared in the time allowed after the click."""
    return f.since(f.memory.entered_at) >= f.rules.patience.commit and "send-unconfirmed"


# Drift and recovery


@guard
def adrift(f: Facts) -> Verdict:
    """The tab is gone, was reloaded, shows another conversation, or has long lacked our turn."""
    if tab_gone(f) or f.seen.page == "no-browser":
        return True
    if not committed(f):  # The address can show before our turn does.
        return f.memory.reloaded and f.seen.reopenable
    return f.memory.navigated or f.since(f.memory.unmounted_since) >= f.rules.patience.ready


@guard
def reload_earned(f: Facts) -> Verdict:
    """A sign has long contradicted the finished marker (once), or the page is stale after a sleep."""
    # Both hold until a new document shows, since a runner can die before it does the reload.
    doubtful = f.memory.stale or (f.contradicted and f.memory.doubted in (None, f.seen.document))
    return ready(f) and f.rules.continues and f.memory.conversation is not None and doubtful


@guard
def reopen_due(f: Facts) -> Verdict:
    """There is an address to reopen, and the tab we have will not become ready."""
    return f.seen.reopenable and _try_failed(f)


@guard
def beyond_recovery(f: Facts) -> Verdict:
    """The tab will not become ready, and there is no address or no try left."""
    if not _try_failed(f):
        return None
    if not f.seen.reopenable:
        return "conversation-lost" if committed(f) else "send-unconfirmed"
    if f.seen.page == "lost" or f.memory.tries < f.rules.patience.reopen_tries:
        return None
    return "rate-limited" if f.seen.throttled else "not-ready" if committed(f) else "send-unconfirmed"


def _try_failed(f: Facts) -> bool:
    patience = f.rules.patience
    if f.seen.page == "no-browser":
        return False
    if f.seen.page == "unreadable" and not (f.seen.reopenable and f.rules.continues):
        return False  # This tab is all there is, and it may yet thaw.
    if f.seen.throttled:  # Reloading feeds a rate limit.
        return f.tried_for >= patience.commit
    if tab_gone(f):  # The pause keeps a page that always crashes from being reopened flat out.
        return f.memory.opened_at is None or f.tried_for >= patience.ready / 4
    return f.tried_for >= (patience.load if f.seen.page == "loading" else patience.ready)
