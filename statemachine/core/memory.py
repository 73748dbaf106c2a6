"""What a session remembers: a pure fold over its observations and its moves."""

from dataclasses import dataclass, replace

from .observation import Observation
from .rules import Rules

READING = ("polling", "streaming", "stable")


@dataclass(frozen=True, slots=True)
class Memory:
    deadline: float
    conversation: str | None = None
    clicked: bool = False
    committed: bool = False  # our turn has been seen

    read_at: float | None = None
    stale: bool = False  # this document went long unread, and may have lost its stream
    entered_at: float = 0  # the current state
    page: str = "lost"
    page_since: float = 0
    document: str | None = None
    navigated: bool = False  # the last read found a new document
    unmounted_since: float | None = None

    digest: str = ""
    finished: bool = False
    changed: bool = False  # the last read found other content than the one before
    changed_at: float = 0
    calm_since: float | None = None  # the same content and no sign, on every read since
    request: str | None = None
    request_ended_at: float | None = None
    request_lost: bool = False  # it was open in this document, and broke or outlived its runner
    trouble: str | None = None  # an error or limit that the answer has not been seen to outlive
    broke_at: str | None = None  # the digest beside that error

    opened_at: float | None = None  # the latest open, reopen or recheck
    tries: int = 0  # of those, in this spell of trouble
    doubted: str | None = None  # the document that earned the one reload for a contradiction
    reloaded: bool = False  # the document that sent the prompt is gone
    whole_digest: str | None = None  # what that document showed for a whole window

    overdue_since: float | None = None
    missed_deadline: bool = False  # it passed while the page was not being read


def after_read(memory: Memory, seen: Observation, state: str, rules: Rules) -> Memory:
    now = seen.at
    gap = 0 if memory.read_at is None else now - memory.read_at - seen.recovering
    away = not 0 <= gap <= rules.patience.read_gap  # A clock set back counts as time away.
    slept = gap >= rules.patience.sleep
    if slept:  # A sleep uses up the deadline, but no patience.
        opened_at = None if memory.opened_at is None else now
        memory = replace(memory, entered_at=now, page_since=now, opened_at=opened_at)
    navigated = None not in (seen.document, memory.document) and seen.document != memory.document
    ours = seen.anchored and memory.conversation in (None, seen.conversation)
    reloaded = memory.reloaded or (memory.clicked and navigated)

    changed = ours and (seen.digest, seen.finished) != (memory.digest, memory.finished)
    calm = seen.page == "known" and not seen.signs and ((ours and state in READING) or state == "sending")
    # A request ends before its last chunk is drawn, so the silence before that proves nothing.
    broken = changed or away or navigated or seen.request != memory.request
    went_on = ours and not reloaded and (changed or bool(seen.signs))
    newly_overdue = memory.overdue_since is None and now >= memory.deadline
    maybe_open = (memory.request == "open" or memory.request_lost) and not navigated
    if ours and (seen.error or seen.throttled):  # Toasts fade, and a reload clears an alert.
        broke_at = seen.digest if seen.error else memory.broke_at
        memory = replace(memory, trouble=seen.error or "rate-limited", broke_at=broke_at)
    elif changed and seen.signs:
        memory = replace(memory, trouble=None, broke_at=None)

    return replace(
        memory,
        conversation=memory.conversation or (seen.conversation if ours and memory.clicked else None),
        read_at=now,
        stale=memory.clicked and (slept or (memory.stale and not navigated)),
        page=seen.page,
        page_since=now if seen.page != memory.page or navigated else memory.page_since,
        document=seen.document or memory.document,
        navigated=navigated,
        unmounted_since=None if ours else _since(None if away else memory.unmounted_since, now),
        digest=seen.digest if ours else memory.digest,
        finished=seen.finished if ours else memory.finished,
        changed=changed,
        changed_at=now if changed or away or navigated else memory.changed_at,
        calm_since=_since(None if broken else memory.calm_since, now) if calm else None,
        request=seen.request,
        request_ended_at=_since(memory.request_ended_at, now) if seen.request == "ended" else None,
        request_lost=maybe_open and seen.request is None,
        reloaded=reloaded,
        whole_digest=None if went_on else memory.whole_digest,
        overdue_since=now if newly_overdue else memory.overdue_since,
        missed_deadline=away if newly_overdue else memory.missed_deadline,
    )


def after_move(memory: Memory, source: str, dest: str, action: str | None, seen: Observation) -> Memory:
    now = seen.at
    if dest != source:
        memory = replace(memory, entered_at=now)
        if dest == "sending":
            memory = replace(memory, clicked=True, changed_at=now)
        if dest == "sent":
            memory = replace(memory, committed=True)
        if dest in ("sending", "polling", "blocked") or source in ("blocked", *READING):
            memory = replace(memory, tries=0, opened_at=None)
    if action in ("open", "reopen", "recheck"):
        # A tab that someone closed says nothing against the conversation, so it costs no try.
        spent = seen.page != "lost" or memory.tries == 0 or action == "open"
        memory = replace(memory, opened_at=now, tries=memory.tries + spent)
    if action in ("open", "reopen"):
        doubted = memory.doubted or (seen.document if seen.finished and seen.signs else None)
        memory = replace(memory, page_since=now, doubted=doubted)
    if action == "capture":
        memory = replace(memory, whole_digest=seen.digest)
    return memory


def with_deadline(memory: Memory, deadline: float) -> Memory:
    """A fresh start for `resume`: new time, and new tries."""
    return replace(
        memory, deadline=deadline, overdue_since=None, missed_deadline=False, tries=0, opened_at=None
    )


def _since(start: float | None, now: float) -> float:
    return now if start is None else start
