"""The chart's guards. Names are the diagram's labels and docstrings its legend.

A guard returns a truth value. A Reason is true, and also names the cause of the move.
"""

from collections.abc import Callable

from .facts import Facts
from .memory import sight
from .observation import Report, Request
from .reasons import Reason

Verdict = bool | Reason | None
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
    ours = f.memory.sending.conversation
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
    bare = quiet(f) and settled(f) and not (has_answer(f) or f.seen.placeholder or f.seen.held)
    return page_known(f) and right_conversation(f) and (bare or not anchored(f))


# The streaming gate and the stability window


@guard
def has_answer(f: Facts) -> Verdict:
    """Our exchange has text or media, and not just a placeholder. A blank one that has ended may yet copy."""
    seen = f.seen
    return seen.anchored and not seen.held and (not seen.blank or (seen.finished and not seen.signs))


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
    return f.memory.content.changed


@guard
def window_elapsed(f: Facts) -> Verdict:
    """The content was the same over unbroken reads that span the stability window."""
    return f.stable_for > 0 and f.stable_for >= f.window


@guard
def captured(f: Facts) -> Verdict:
    """This read extracted the whole answer, with no gap."""
    return f.seen.captured


# Research


@guard
def plan_waiting(f: Facts) -> Verdict:
    """Research was asked for, and its plan waits for a click."""
    return f.seen.report == Report.PLAN


@guard
def plan_started(f: Facts) -> Verdict:
    """The plan's button has been, or may have been, pressed."""
    return f.memory.sending.plan_started_at is not None


@guard
def plan_stuck(f: Facts) -> Verdict:
    """Nothing has followed our click on the plan, or the plan is not ours to start."""
    patience, started = f.rules.patience, f.memory.sending.plan_started_at
    if started is None:
        return f.seen.report == Report.STUCK and f.stable_for >= patience.ready
    return f.seen.report in (Report.PLAN, Report.STUCK) and f.since(started) >= patience.commit


@guard
def report_missing(f: Facts) -> Verdict:
    """A report is due, and the reply is questions or an ordinary answer."""
    report = f.seen.report
    return Reason.NEEDS_INPUT if report == Report.QUESTIONS else report == Report.MISSING and Reason.NO_REPORT


# Failures


@guard
def error_shown(f: Facts) -> Verdict:
    """Our exchange shows an error or a stop notice."""
    return f.seen.error if right_conversation(f) or not anchored(f) else None


@guard
def flaw_shown(f: Facts) -> Verdict:
    """What shows is no whole answer: a canned error, a stub, a gap, or an offer to continue."""
    return f.seen.flaw


@guard
def trouble_outstanding(f: Facts) -> Verdict:
    """An error, a cut or a broken stream was seen, and the answer has not gone on past it."""
    return f.memory.trouble.reason


@guard
def stuck_in_flight(f: Facts) -> Verdict:
    """An error is known, and the page has long stood still with its in-flight signs left on."""
    trouble = f.memory.trouble
    known = f.seen.flaw == Reason.SITE_ERROR or trouble.firm or (trouble.reason and not f.reloadable)
    stuck = in_flight(f) and f.seen.request != Request.OPEN and f.still_for >= f.rules.patience.contradiction
    return (f.seen.flaw or trouble.reason) if known and stuck else None


@guard
def prompt_withdrawn(f: Facts) -> Verdict:
    """The sending page showed an error, and took our turn away."""
    gone = page_known(f) and committed(f) and not (anchored(f) or in_flight(f) or f.memory.page.reloaded)
    return f.memory.trouble.reason if gone and f.seen.notice else None


@guard
def cut_by_reload(f: Facts) -> Verdict:
    """The site stops generating without its tab, and the sending page went before the answer was whole."""
    return not f.rules.continues and f.memory.page.reloaded and f.seen.digest != f.memory.content.whole_digest


@guard
def stopped_at_limit(f: Facts) -> Verdict:
    """A rate-limit notice showed, and there is no answer, or one that stopped with no finished marker."""
    if f.seen.blank or not has_answer(f):
        return f.seen.throttled
    return f.memory.trouble.limited and window_elapsed(f) and not f.seen.finished


@guard
def settled(f: Facts) -> Verdict:
    """Nothing has changed, and no in-flight sign has shown, for the finished marker's window."""
    return f.stable_for >= f.rules.windows.marker


@guard
def out_of_time(f: Facts) -> Verdict:
    """The deadline has passed, and the last look is over or has nothing to wait for."""
    if f.memory.deadline.overdue_since is None:
        return None
    left = f.rules.patience.last_look - f.since(f.memory.deadline.overdue_since)
    promising = quiet(f) and has_answer(f) and (stream_in_doubt(f) or f.window - f.stable_for <= left)
    promising = promising or (f.memory.stream.reloaded_at or 0) >= f.memory.deadline.overdue_since
    if left > 0 and f.memory.sending.clicked and (promising or f.memory.deadline.missed):
        return None
    return f.seen.wall or (Reason.STALLED if f.contradicted else Reason.DEADLINE)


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
    if f.seen.wall == Reason.SIGNED_OUT:
        limit = patience.sign_in
    over = f.since(f.memory.recovery.entered_at) >= limit and not wall_gone(f)
    return (over or bool(out_of_time(f))) and (f.seen.wall or Reason.CHALLENGE)


@guard
def recheck_due(f: Facts) -> Verdict:
    """It is time to see from a second tab whether the wall still stands, or a silent answer has ended."""
    seen, memory, recovery = f.seen, f.memory, f.memory.recovery
    if not (clicked(f) and seen.reopenable):
        return False
    if not ready(f):
        return f.tried_for >= f.back_off(1 + recovery.attempts // 3)
    silent = f.since(max(memory.content.changed_at, recovery.tried_at or 0))
    # An open request is a sign of life, but a proxy can drop a connection without a word.
    doublings = recovery.attempts + 2 * (seen.request == Request.OPEN)
    overdue = silent >= f.rules.patience.silence * 2 ** min(doublings, 3)
    unfinished = seen.report == Report.COMING or (in_flight(f) and not seen.finished)
    return f.reloadable and unfinished and overdue


# Sending


@guard
def admitted(f: Facts) -> Verdict:
    """The vendor's cap, pace and cool-down, and earlier turns of the conversation, allow a send."""
    return f.seen.waiting_for is None


@guard
def tab_gone(f: Facts) -> Verdict:
    """The tab is gone, long unreadable, at another conversation, or hit an error as it started."""
    # A conversation that kept one tab busy, as a huge prompt can, will keep the next one busy too.
    patience, reopened = f.rules.patience, f.memory.recovery.tries if clicked(f) else 0
    limit = max(patience.unreadable, patience.load * reopened)
    dead = f.seen.page == "unreadable" and f.since(f.memory.page.since) >= limit
    astray = f.seen.page in ("known", "unknown") and not right_conversation(f)
    failed_to_start = f.seen.page == "loading" and bool(f.seen.notice) and not clicked(f)
    return f.seen.page == "lost" or dead or astray or failed_to_start


@guard
def step_failed(f: Facts) -> Verdict:
    """Writing the prompt failed, and not because the page was reloaded or throttled meanwhile."""
    late = f.seen.surveyed and f.seen.missing  # `unmended` gives a missing editor its time.
    return None if f.memory.page.navigated or f.seen.throttled or late else f.seen.step_failed


@guard
def page_unusable(f: Facts) -> Verdict:
    """The new tab shows a rate-limit notice, matches no layout, or never offers a composer."""
    seen, patience, lasted = f.seen, f.rules.patience, f.since(f.memory.page.since)
    if seen.throttled:
        return Reason.RATE_LIMITED
    if seen.page == "unknown" and lasted >= patience.layout:
        return Reason.SITE_UNREACHABLE if seen.outage else Reason.LAYOUT_UNKNOWN
    stuck = seen.page in ("known", "loading") and not (seen.composer or seen.signs)
    spent = tab_gone(f) and f.memory.recovery.tries > patience.reopen_tries
    return Reason.NOT_READY if (stuck and min(f.tried_for, lasted) >= patience.load) or spent else None


@guard
def chat_forgotten(f: Facts) -> Verdict:
    """The chat to follow up lived only in a tab, which has gone or shows it no more."""
    return f.seen.forgotten


@guard
def history_to_fetch(f: Facts) -> Verdict:
    """The session sends nothing, and the conversation whose last answer it wants has loaded."""
    return f.seen.history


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
    """Send has been, or may have been, pressed. For a fetch, somebody else pressed it."""
    return f.memory.sending.clicked


@guard
def committed(f: Facts) -> Verdict:
    """Our turn has been seen on the page before."""
    return f.memory.sending.committed


@guard
def commit_overdue(f: Facts) -> Verdict:
    """Our turn has not appeared in the time allowed after the click."""
    return f.since(f.memory.recovery.entered_at) >= f.rules.patience.commit


# The answer's stream


@guard
def stream_in_doubt(f: Facts) -> Verdict:
    """The stream broke or went unheard, and no fresh load has yet shown what the site has."""
    seen, stream, trouble, tries = f.seen, f.memory.stream, f.memory.trouble, f.rules.patience.reopen_tries
    broke = trouble.reason == Reason.STREAM_BROKE or f.shrunk
    # A site that shows no end to the turn may still be writing it, so that is worth more loads.
    closed = broke and not stream.gap and (seen.finished or seen.own_window or seen.error or seen.flaw)
    left = stream.in_vain <= (tries if closed else 3 * tries)
    return f.checkable and not trouble.firm and (broke or stream.gap) and left


@guard
def ended_with_stream(f: Facts) -> Verdict:
    """The stream closed with no good end, the text stopped with it, and no fresh load can show it whole."""
    stream = f.memory.stream
    closed = stream.closed_at is not None and stream.state != Request.BROKE  # A break is trouble.
    lost = f.shrunk and not stream_in_doubt(f) if f.checkable else closed and not stream.outlived
    return lost and has_answer(f)


@guard
def reload_due(f: Facts) -> Verdict:
    """The page has come to rest or shows an error, and the pause since the last such load is over."""
    stream = f.memory.stream
    return (settled(f) or bool(f.seen.error)) and f.since(stream.reloaded_at) >= f.back_off(stream.reloads)


@guard
def throttled(f: Facts) -> Verdict:
    """The site shows a rate limit, which every further load would feed."""
    return f.seen.throttled


# A redesign


@guard
def unchecked(f: Facts) -> Verdict:
    """The hooks are mended, let chrome through or have shown no sign, and this sight has had no look."""
    seen = f.seen
    if sight(f.memory, seen) == f.memory.drift.checked:
        return False
    if not clicked(f):
        return seen.mended and seen.draft
    signs_unproven = seen.signed and not (f.memory.content.signed or seen.confirmed or f.stream_ended)
    doubt = seen.mended if seen.signs else has_answer(f) and (seen.mended or seen.misfit or signs_unproven)
    return ready(f) and doubt and not (seen.error or seen.flaw)


@guard
def mend_due(f: Facts) -> Verdict:
    """A hook has been missing for too long to be late, or the hooks are unchecked on a page at rest."""
    seen, drift = f.seen, f.memory.drift
    rested = drift.looked_at is None or f.since(drift.looked_at) >= f.lateness * min(drift.looks, 4)
    if seen.step_failed == Reason.LAYOUT_CHANGED and not seen.surveyed:
        return True  # The draft is written, and there is no Send.
    if seen.missing and f.since(drift.since) >= f.lateness and rested and right_conversation(f):
        return True
    still = bool(seen.signs) or not clicked(f) or f.stable_for >= f.rules.windows.confirmed
    return unchecked(f) and still and (rested or drift.broken_since is None)


@guard
def unmended(f: Facts) -> Verdict:
    """Look after look has found a part that the hooks miss, and no remedy that the witnesses agree on."""
    return f.seen.surveyed and f.since(f.memory.drift.broken_since) >= 2 * f.lateness


@guard
def address_unknown(f: Facts) -> Verdict:
    """The sending page took an address that looks like a conversation's, and fits no known pattern."""
    return f.seen.spare


# Drift and recovery


@guard
def adrift(f: Facts) -> Verdict:
    """The tab is gone, was reloaded, shows another conversation, or has long lacked our turn."""
    if tab_gone(f) or f.seen.page == "no-browser":
        return True
    if not committed(f):  # The address can show before our turn does.
        return f.memory.page.reloaded and findable(f)
    return f.memory.page.navigated or f.since(f.memory.page.unmounted_since) >= f.rules.patience.ready


@guard
def findable(f: Facts) -> Verdict:
    """The conversation has an address, or the site's chat list may give it."""
    return f.seen.reopenable or f.seen.searches is not None


@guard
def reload_earned(f: Facts) -> Verdict:
    """A sign has long contradicted the finished marker (once), or the page is stale after a sleep."""
    # Both hold until a new document shows, since a runner can die before it does the reload.
    contradicted = f.contradicted and f.memory.recovery.doubted in (None, f.seen.document)
    addressed = f.memory.sending.conversation is not None
    return ready(f) and f.rules.continues and addressed and (f.memory.page.slept or contradicted)


@guard
def try_failed(f: Facts) -> Verdict:
    """The tab that we have will not become ready, and the pause after the last attempt is over."""
    seen, patience, recovery = f.seen, f.rules.patience, f.memory.recovery
    if seen.page == "no-browser":
        return False
    if seen.page == "unreadable" and not (findable(f) and f.rules.continues):
        return False  # This tab is all there is, and it may yet thaw.
    if seen.page == "unreadable" and not (seen.reopenable and tab_gone(f)):
        busy_for = f.since(f.memory.page.since)
        return not seen.reopenable and busy_for >= 2 * patience.load and f.tried_for >= patience.load
    if seen.outage or (recovery.attempts and not seen.reopenable):
        return f.tried_for >= f.back_off(max(1, recovery.attempts))
    if tab_gone(f):  # The pause keeps a page that always crashes from being reopened flat out.
        return recovery.tried_at is None or f.tried_for >= patience.ready / 4
    return f.tried_for >= (patience.load if seen.page == "loading" else patience.ready)


@guard
def reopenable(f: Facts) -> Verdict:
    """There is an address at which our turn may be found."""
    return f.seen.reopenable


@guard
def tries_spent(f: Facts) -> Verdict:
    """The site is up, and every reopening allowed has failed to show our turn."""
    up = f.seen.page not in ("lost", "loading") and not f.seen.outage
    spent = up and f.memory.recovery.tries >= f.rules.patience.reopen_tries
    return spent and (Reason.NOT_READY if committed(f) else Reason.SEND_UNCONFIRMED)


@guard
def search_over(f: Facts) -> Verdict:
    """The chat list cannot help, nominates several chats, or has been searched enough."""
    seen = f.seen
    if seen.rivals:
        return Reason.TWO_CHATS
    # A site can take a while to list a chat, so one that is known to exist gets more searches.
    allowed = f.rules.patience.reopen_tries + 2 * f.memory.sending.committed
    over = seen.searches is None or (seen.searches >= allowed and seen.page != "unreadable")
    return over and (Reason.CONVERSATION_LOST if committed(f) else Reason.SEND_UNCONFIRMED)
