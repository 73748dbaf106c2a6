"""What a session remembers: a pure fold over its observations and its moves.

It records facts, and the guards draw conclusions. It is stored: see formats.py before changing a field.
"""

from dataclasses import dataclass, field, replace

from .names import READING, Action, State
from .observation import Observation, Request
from .reasons import Reason
from .rules import Rules

_OUTSTAYS = 8  # Seconds for which a sign may outlast an answer that has ended.
# Flaws that can vanish from the page, on a reload or by themselves, while the answer stays as bad.
_LASTING = {
    Reason.NEEDS_CONTINUE,
    Reason.WRONG_MODEL,
    Reason.SITE_ERROR,
    Reason.RATE_LIMITED,
    Reason.INTERRUPTED,
}


@dataclass(frozen=True, slots=True)
class Deadline:
    at: float
    overdue_since: float | None = None
    missed: bool = False  # it passed while the page was not being read


@dataclass(frozen=True, slots=True)
class Sending:
    conversation: str | None = None
    clicked: bool = False
    committed: bool = False  # our turn has been seen
    plan_started_at: float | None = None  # its button has been, or may have been, pressed


@dataclass(frozen=True, slots=True)
class PageMemory:
    read_at: float | None = None
    kind: str = "lost"
    since: float = 0
    document: str | None = None
    navigated: bool = False  # the last read found a new document
    reloaded: bool = False  # the document that sent the prompt is gone
    slept: bool = False  # this document went long unread, and may have lost its stream
    unmounted_since: float | None = None


@dataclass(frozen=True, slots=True)
class Content:
    digest: str = ""
    finished: bool = False
    changed: bool = False  # the last read found other content than the one before
    changed_at: float = 0
    calm_since: float | None = None  # the same content and no sign, on every read since
    whole_digest: str | None = None  # what the sending document showed for a whole window
    sign_seen: bool = False
    chars: int = 0
    bare: bool = False  # there was text and no sign
    signed: bool = False  # a sign has shown beside text
    bare_growth: int = 0  # times that the text grew between two reads with no sign
    marked_growth: int = 0  # those of them with the finished marker showing


@dataclass(frozen=True, slots=True)
class Stream:
    state: Request | None = None
    ended_at: float | None = None
    closed_at: float | None = None  # it broke, or gave no word of a good end
    outlived: bool = False  # the answer was still being written long after that, so it has another way
    gap: bool = False  # this document's stream broke, or went unheard before it ended
    reloads: int = 0  # made for that cause, with the searches for an address to load
    reloaded_at: float | None = None
    most_chars: int = 0  # that any document has shown
    in_vain: int = 0  # reloads since that grew
    closed_with: int = 0  # the characters on a page that was given up because its stream had closed


@dataclass(frozen=True, slots=True)
class Trouble:
    """The last thing that went wrong, kept until the answer is seen to go on past it."""

    reason: Reason | None = None
    digest: str = ""  # of the content beside it
    chars: int = 0
    firm: bool = False  # the stream itself said so, and the page may still be drawing what came before
    limited: bool = False  # a rate-limit notice showed
    old_notice: str | None = None  # one that was there before the click


@dataclass(frozen=True, slots=True)
class Recovery:
    entered_at: float = 0  # the current state
    tried_at: float | None = None  # the latest open, reopen, recheck or search
    attempts: int = 0  # of those, since the session last read its page
    tries: int = 0  # the attempts that count towards giving up
    doubted: str | None = None  # the document that earned the one reload for a contradiction


@dataclass(frozen=True, slots=True)
class Drift:
    hook: str | None = None  # that is missing
    since: float = 0
    looks: int = 0  # for it
    looked_at: float | None = None
    broken_since: float | None = None  # every look has found its part, and no remedy
    asked: str | None = None  # the sight that the last look was ordered for
    checked: str | None = None  # the last one in which a look found nothing broken


@dataclass(frozen=True, slots=True)
class Memory:
    deadline: Deadline
    sending: Sending = field(default_factory=Sending)
    page: PageMemory = field(default_factory=PageMemory)
    content: Content = field(default_factory=Content)
    stream: Stream = field(default_factory=Stream)
    trouble: Trouble = field(default_factory=Trouble)
    recovery: Recovery = field(default_factory=Recovery)
    drift: Drift = field(default_factory=Drift)


def after_read(memory: Memory, seen: Observation, state: State, rules: Rules) -> Memory:
    now, deadline, sending, recovery = seen.at, memory.deadline, memory.sending, memory.recovery
    gap = 0 if memory.page.read_at is None else now - memory.page.read_at - seen.recovering
    away = not 0 <= gap <= rules.patience.read_gap  # A clock set back counts as time away.
    slept = gap >= rules.patience.sleep
    ours = seen.anchored and sending.conversation in (None, seen.conversation)
    page = _page(memory, seen, ours=ours, away=away, slept=slept)
    content = _content(memory, seen, state, page, ours=ours, away=away)
    if deadline.overdue_since is None and now >= deadline.at:
        deadline = Deadline(deadline.at, now, missed=away)
    if ours and sending.clicked:
        sending = replace(sending, conversation=seen.conversation)
    if slept:  # A sleep uses up the deadline, but no patience.
        recovery = replace(recovery, entered_at=now, tried_at=None if recovery.tried_at is None else now)
    stream = _stream(memory, seen, page, content, rules)
    trouble = _trouble(memory, seen, page, stream, rules, ours=ours)
    drift = _drift(memory.drift, seen, restarted=content.changed or page.navigated or slept)
    return Memory(deadline, sending, page, content, stream, trouble, recovery, drift)


def _drift(old: Drift, seen: Observation, *, restarted: bool) -> Drift:
    if seen.surveyed and seen.step_failed:
        old = replace(old, broken_since=_since(old.broken_since, seen.at))
    elif seen.surveyed:
        old = replace(old, broken_since=None, checked=old.asked)
    if restarted or seen.missing != old.hook:
        return Drift(seen.missing, seen.at, checked=old.checked)
    return old


def _page(memory: Memory, seen: Observation, *, ours: bool, away: bool, slept: bool) -> PageMemory:
    old, now, clicked = memory.page, seen.at, memory.sending.clicked
    navigated = None not in (seen.document, old.document) and seen.document != old.document
    return PageMemory(
        read_at=now,
        kind=seen.page,
        since=now if seen.page != old.kind or navigated or slept else old.since,
        document=seen.document or old.document,
        navigated=navigated,
        reloaded=old.reloaded or (clicked and navigated),
        slept=clicked and (slept or (old.slept and not navigated)),
        unmounted_since=None if ours else _since(None if away else old.unmounted_since, now),
    )


def _content(
    memory: Memory, seen: Observation, state: State, page: PageMemory, *, ours: bool, away: bool
) -> Content:
    old, now = memory.content, seen.at
    changed = ours and (seen.digest, seen.finished) != (old.digest, old.finished)
    calm = seen.page == "known" and not seen.signs and ((ours and state in READING) or state == State.SENDING)
    restarted = changed or away or page.navigated
    # A request ends before its last chunk is drawn, so the calm before that proves nothing.
    calm_since = None if restarted or seen.request != memory.stream.state else old.calm_since
    went_on = ours and not page.reloaded and (changed or bool(seen.signs))
    text = ours and seen.chars > 0 and not seen.held
    grew = text and old.bare and not (seen.signs or page.navigated) and seen.chars > old.chars
    return Content(
        digest=seen.digest if ours else old.digest,
        finished=seen.finished if ours else old.finished,
        changed=changed,
        changed_at=now if restarted else old.changed_at,
        calm_since=_since(calm_since, now) if calm else None,
        whole_digest=None if went_on else old.whole_digest,
        sign_seen=old.sign_seen or (memory.sending.clicked and bool(seen.signs)),
        chars=seen.chars if ours else old.chars,
        bare=text and not seen.signs,
        signed=old.signed or (text and bool(seen.signs)),
        bare_growth=old.bare_growth + grew,
        marked_growth=old.marked_growth + (grew and old.finished),
    )


def _stream(memory: Memory, seen: Observation, page: PageMemory, content: Content, rules: Rules) -> Stream:
    old, went_on = memory.stream, content.changed and bool(seen.signs)
    if page.navigated:
        old = replace(old, state=None, ended_at=None, closed_at=None, outlived=False, gap=False)
    if content.chars > old.most_chars:
        old = replace(old, most_chars=content.chars, in_vain=0)
    if seen.page != "known":
        return replace(old, state=seen.request)
    if seen.request == Request.UNHEARD:
        # An earlier runner may have heard the end of a request that only started the answer.
        at_rest = memory.content.calm_since is not None and not content.changed
        ended_at = old.ended_at if at_rest else None
        return replace(old, state=seen.request, ended_at=ended_at, gap=old.gap or ended_at is None)
    # A hand-off closes its request too, and loses nothing.
    handed_off = old.state == Request.UNFINISHED and seen.request in (Request.OPEN, Request.ENDED)
    mended = handed_off or (seen.request is not None and went_on)
    closed = seen.request in (Request.BROKE, Request.UNFINISHED)
    closed_at = _since(old.closed_at, seen.at) if closed else None
    late = closed_at is not None and seen.at - closed_at > rules.patience.read_gap
    return replace(
        old,
        state=seen.request,
        ended_at=_since(old.ended_at, seen.at) if seen.request == Request.ENDED else None,
        closed_at=closed_at,
        outlived=late and (old.outlived or went_on),
        gap=closed or seen.request == Request.RESUMED or (old.gap and not mended),
    )


def _trouble(
    memory: Memory, seen: Observation, page: PageMemory, stream: Stream, rules: Rules, *, ours: bool
) -> Trouble:
    old, content = memory.trouble, memory.content
    if not memory.sending.clicked:
        return Trouble(old_notice=seen.notice_digest)
    if seen.page == "known" and not seen.notice:
        old = replace(old, old_notice=None)
    digest, chars = (seen.digest, seen.chars) if ours else (old.digest, old.chars)
    shown = None
    if ours or not page.reloaded:  # Before our turn shows, only the sending document can be about us.
        flaw = seen.flaw if seen.flaw in _LASTING and not seen.signs else None
        shown = seen.error or flaw or (seen.notice if seen.notice_digest != old.old_notice else None)
    # A connection that drops once the page has been seen finished and calm only calls for a fresh load.
    late = content.finished and content.calm_since is not None and old.reason != Reason.STREAM_BROKE
    # A page can go on typing what it already has, so outliving a break counts only where a load can check it.
    outlived = stream.outlived and rules.continues and seen.reopenable
    broke = Reason.STREAM_BROKE if seen.request == Request.BROKE and not (late or outlived) else None
    if seen.request not in (None, Request.UNHEARD) and not page.reloaded:
        old = replace(old, firm=False)  # The witness that said it still speaks, and knows of any retry.
    if firm := seen.stream_says or (old.reason if old.firm else None):
        return replace(old, reason=firm, digest=digest, chars=chars, firm=True)
    went_on = ours and bool(seen.signs) and seen.digest != content.digest
    old = replace(old, limited=(ours and seen.throttled) or (old.limited and not went_on))
    if shown:
        return replace(old, reason=shown, digest=digest, chars=chars)
    if broke:
        most = max(0 if seen.held else chars, old.chars if page.reloaded else 0)
        return replace(old, reason=broke, digest=digest, chars=most)
    if _is_past(old, seen, page, ours=ours):
        return replace(old, reason=None, digest="", chars=0)
    return old


def _is_past(trouble: Trouble, seen: Observation, page: PageMemory, *, ours: bool) -> bool:
    """Whether the answer has gone on beyond its trouble."""
    changed = ours and seen.digest != trouble.digest
    longer = changed and seen.chars > trouble.chars and bool(seen.signs or seen.finished or seen.own_window)
    if trouble.reason != Reason.STREAM_BROKE:  # A retry starts again with less.
        return longer or (changed and bool(seen.signs) and seen.chars != trouble.chars)
    # A reopened page shows signs while it tries to rejoin, also an answer that has died.
    if page.reloaded:
        return longer or seen.request == Request.ENDED
    # The page has reconnected to the answer, and a fresh load will check it.
    return longer or (seen.request in (Request.OPEN, Request.ENDED) and seen.reopenable)


def after_move(
    memory: Memory, source: State, dest: State, action: Action | None, seen: Observation
) -> Memory:
    now, sending, recovery = seen.at, memory.sending, memory.recovery
    if dest != source:
        recovery = replace(recovery, entered_at=now)
        if source == State.QUEUED and dest in (State.SENDING, State.REATTACH):
            sending = replace(sending, clicked=True)
            memory = replace(memory, content=replace(memory.content, changed_at=now))
        if dest == State.SENT:
            sending = replace(sending, committed=True)
        if dest in (State.SENDING, State.POLLING, State.BLOCKED) or source in (State.BLOCKED, *READING):
            recovery = Recovery(now, doubted=recovery.doubted)
    if action in (Action.OPEN, Action.REOPEN, Action.RECHECK, Action.SEARCH):
        # A closed tab or an outage says nothing against the conversation, so it costs no try.
        counts = (seen.page != "lost" and not seen.outage) or recovery.tries == 0 or action == Action.OPEN
        tries = recovery.tries + (counts and action != Action.SEARCH)
        recovery = replace(recovery, tried_at=now, attempts=recovery.attempts + 1, tries=tries)
    if action in (Action.OPEN, Action.REOPEN):
        contradicted = seen.document if seen.finished and seen.signs else None
        recovery = replace(recovery, doubted=recovery.doubted or contradicted)
        memory = replace(memory, page=replace(memory.page, since=now))
    reloads = action == Action.REOPEN and seen.anchored
    if source in READING and (reloads or action == Action.SEARCH):
        old = memory.stream
        stream = replace(old, reloads=old.reloads + 1, reloaded_at=now, in_vain=old.in_vain + reloads)
        if old.closed_at is not None and not seen.held:
            stream = replace(stream, closed_with=max(old.closed_with, seen.chars))
        memory = replace(memory, stream=stream)
    if action == Action.START:
        sending = replace(sending, plan_started_at=now)
    if action == Action.MEND:
        drift = replace(memory.drift, looks=memory.drift.looks + 1, looked_at=now, asked=sight(memory, seen))
        memory = replace(memory, drift=drift)
    if action == Action.CAPTURE:
        memory = replace(memory, content=replace(memory.content, whole_digest=seen.digest))
    return replace(memory, sending=sending, recovery=recovery)


def sight(memory: Memory, seen: Observation) -> str:
    """What a look at mended hooks would see. Each is checked once: Send, Stop, and every answer at rest."""
    if not seen.anchored:
        return "draft" if seen.draft else "page"
    over = seen.request == Request.ENDED or seen.finished
    outstayed = over and seen.at - memory.content.changed_at >= _OUTSTAYS
    return seen.digest if not seen.signs else "outstayed" if outstayed else "flight"


def resumed(memory: Memory, deadline: float, *, elsewhere: bool) -> Memory:
    """New time and new tries. `elsewhere`: a person has named the conversation's address."""
    return replace(
        memory,
        deadline=Deadline(deadline),
        sending=replace(memory.sending, conversation=None) if elsewhere else memory.sending,
        stream=replace(memory.stream, reloads=0, reloaded_at=None, in_vain=0),
        trouble=replace(memory.trouble, firm=False),
        recovery=replace(memory.recovery, tried_at=None, attempts=0, tries=0),
        drift=Drift(),
    )


def _since(start: float | None, now: float) -> float:
    return now if start is None else start
