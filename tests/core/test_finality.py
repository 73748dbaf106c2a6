"""When an answer is final. Ids are rows of the acceptance list and of the field failures."""

from dataclasses import replace

import pytest
from helpers.plain_session import (
    EMPTY,
    FINISHED,
    RELOADED,
    RULES,
    STOP,
    STREAMING,
    TEXT,
    THINKING,
    UNREADABLE,
    Session,
)

from lastword.core.rules import Windows

LATE = "response-recovered-after-timeout"


@pytest.mark.parametrize(
    ("page", "window", "warnings"),
    [
        pytest.param(FINISHED, 2, (), id="U8 marker"),
        pytest.param(FINISHED | {"confirmed": True}, 0.3, (), id="marker and turn state"),
        pytest.param(FINISHED | {"request": "ended"}, 0.3, (), id="marker and ended request"),
        pytest.param(FINISHED | {"confirmed": True, "request": "open"}, 2, (), id="open request"),
        pytest.param(FINISHED | {"chars": 1}, 2, (), id="U14 one character"),
        pytest.param(FINISHED | {"chars": 0, "media": 1}, 2, (), id="only an image"),
        pytest.param(FINISHED | {"placeholder": "yields"}, 2, (), id="a placeholder's words"),
        pytest.param(TEXT, 30, ("no-finished-marker",), id="U13 no marker"),
        pytest.param(TEXT | {"confirmed": True}, 30, ("no-finished-marker",), id="turn state alone"),
        pytest.param(TEXT | {"own_window": 5}, 5, (), id="a layout with no marker"),
    ],
)
def test_the_evidence_picks_the_window_and_no_time_is_wasted(page, window, warnings):
    session = Session()
    step = session.watch(page)
    assert (step.state, step.warnings) == ("complete", warnings)
    assert window <= step.facts.stable_for <= session.took < window + 0.1


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        pytest.param(STREAMING, "deadline", id="U3 F4 T5 text and stop"),
        pytest.param(TEXT | {"placeholder": "yields"}, "deadline", id="U5 placeholder"),
        pytest.param(FINISHED | {"placeholder": "outlasts"}, "deadline", id="F5 plan with a marker"),
        pytest.param(FINISHED | STOP | {"conversation": None}, "stalled", id="U7 U11 marker and stop"),
        pytest.param(TEXT | {"signs": ("progress",)}, "deadline", id="U15 progress bar"),
        pytest.param(TEXT | {"request": "open"}, "deadline", id="F1 request still open"),
        pytest.param(EMPTY, "deadline", id="R3 silence"),
    ],
)
def test_an_unfinished_answer_times_out_at_its_deadline(page, reason):
    session = Session("sending", timeout=120)
    step = session.watch(page)
    assert (step.state, step.reason, step.warnings) == ("timeout-failed", reason, ())
    assert session.took == pytest.approx(120, abs=0.4)
    assert "capture" not in session.actions


@pytest.mark.parametrize(
    ("page", "state", "warnings"), [(FINISHED, "complete", (LATE,)), (TEXT, "timeout-failed", ())]
)
def test_u4_the_last_look_takes_an_answer_whose_window_fits(page, state, warnings):
    session = Session(timeout=60)
    session.watch(THINKING, 59)
    session.now += 1
    step = session.watch(page)
    assert (step.state, step.warnings) == (state, warnings)


def test_the_last_look_is_bounded_though_the_text_keeps_changing():
    session = Session(timeout=1)
    for number in range(16):
        session.read(FINISHED | {"digest": str(number)}, after=1)
    assert session.state == "timeout-failed"


def test_u6_one_read_is_not_enough_even_with_no_window():
    session = Session("stable", rules=replace(RULES, windows=Windows(0, 0, 0)))
    assert session.read(FINISHED | {"captured": True}, after=20).state == "stable"


@pytest.mark.parametrize(
    ("page", "pause"),
    [
        pytest.param(TEXT, 20, id="F1 preamble"),
        pytest.param(TEXT | {"request": "open"}, 600, id="F1 preamble, request open"),
        pytest.param(FINISHED, 1.5, id="F2 early marker"),
    ],
)
def test_a_pause_mid_answer_is_waited_through(page, pause):
    session = Session()
    session.watch(page, pause)
    step = session.watch(FINISHED | {"digest": "whole"})
    assert (step.state, step.facts.seen.digest) == ("complete", "whole")


def test_the_silence_before_a_request_ends_is_not_stable_time():
    session = Session()
    session.watch(TEXT | {"request": "open"}, 60)
    assert session.watch(TEXT | {"request": "ended"}, 29).state == "stable"


def test_a_request_that_was_handed_over_does_not_shorten_the_window():
    session = Session()
    session.watch(THINKING | {"request": "ended"}, 10)
    assert session.watch(FINISHED | {"request": "ended"}).facts.stable_for >= 2


@pytest.mark.parametrize(
    ("page", "after"),
    [
        pytest.param(FINISHED | {"digest": "same length"}, 0, id="F2 rewrite"),
        pytest.param(TEXT, 0, id="marker gone"),
        pytest.param(FINISHED | STOP, 0, id="sign"),
        pytest.param(UNREADABLE, 0, id="T4 failed read"),
        pytest.param(FINISHED | {"anchored": False}, 0, id="turn unmounted"),
        pytest.param(EMPTY, 0, id="text gone"),
        pytest.param(FINISHED, 20, id="time away"),
        pytest.param(FINISHED, -20, id="clock set back"),
    ],
)
def test_any_doubt_on_the_capturing_read_restarts_the_window(page, after):
    session = Session("stable")
    assert session.read(FINISHED, after=2).action == "capture"
    doubted_at = session.read(page | {"captured": True}, after).facts.seen.at
    step = session.watch(FINISHED)
    assert step.state == "complete"
    assert step.facts.seen.at - doubted_at >= 2


@pytest.mark.parametrize(
    ("page", "extracted", "reason", "seconds"),
    [
        pytest.param(FINISHED | {"error": "site-error"}, None, "site-error", 0, id="N1 error"),
        pytest.param(
            FINISHED | {"flaw": "site-error", "confirmed": True}, None, "site-error", 2, id="canned"
        ),
        pytest.param(FINISHED | {"flaw": "answer-elsewhere"}, None, "answer-elsewhere", 2, id="F6 card"),
        pytest.param(
            FINISHED | {"confirmed": True}, {"flaw": "answer-has-gap"}, "answer-has-gap", 2, id="gap"
        ),
        pytest.param(EMPTY | {"throttled": True}, None, "rate-limited", 2, id="G4 limit"),
        pytest.param(EMPTY | {"finished": True}, {"flaw": "empty-answer"}, "empty-answer", 30, id="empty"),
    ],
)
def test_what_is_no_whole_answer_fails_by_name(page, extracted, reason, seconds):
    session = Session()
    step = session.watch(page, extracted=extracted)
    assert (step.state, step.reason) == ("failed", reason)
    assert seconds <= session.took <= seconds * 1.2 + 0.6


@pytest.mark.parametrize(
    ("pages", "reason"),
    [
        pytest.param([TEXT | {"throttled": True}], "rate-limited", id="it stays"),
        pytest.param([TEXT | {"throttled": True}, TEXT], "rate-limited", id="it fades"),
        pytest.param(
            [STREAMING | {"throttled": True}, STREAMING | {"digest": "on"}, TEXT], None, id="goes on"
        ),
        pytest.param([FINISHED | {"throttled": True}], None, id="the last answer allowed"),
    ],
)
def test_text_that_stops_at_a_limit_notice_needs_the_finished_marker(pages, reason):
    session = Session("streaming")
    for page in pages:
        session.read(page)
    step = session.watch(page)
    assert (step.state, step.reason) == ("failed" if reason else "complete", reason)


def test_a_request_that_was_lost_from_sight_may_still_be_open():
    session = Session(continues=False)
    session.watch(TEXT | {"request": "open"}, 5)
    assert session.watch(TEXT | {"request": "unheard"}, 100).state == "stable"
    assert session.watch(TEXT | {"request": "unheard"}, 30).warnings == (
        "no-finished-marker",
        "stream-unheard",
    )


def test_time_spent_reading_long_code_is_not_time_away():
    session = Session("stable")
    assert session.read(FINISHED, after=2).action == "capture"
    assert session.read(FINISHED | {"captured": True, "recovering": 19}, after=20).state == "complete"


def test_half_an_answer_may_look_like_a_canned_error():
    session = Session()
    session.watch(STREAMING | {"flaw": "site-error"}, 10)
    assert session.watch(FINISHED | {"digest": "whole"}).state == "complete"


def test_n2_a_stuck_sign_earns_exactly_one_reload():
    session = Session(timeout=200)
    session.watch(FINISHED | STOP, 14)
    assert session.actions == []
    session.read(FINISHED | STOP, after=2)
    assert session.watch(FINISHED | STOP | RELOADED).reason == "stalled"
    assert session.actions == ["reopen"]


def test_x1_complete_never_changes():
    session = Session()
    session.watch(FINISHED)
    steps = [session.read(STREAMING, after=5000), session.machine.stop(0), session.machine.resume(0, 1)]
    assert {step.state for step in steps} == {"complete"}


@pytest.mark.parametrize(("handed_over", "reason"), [(False, "stream-broke"), (True, None)])
def test_a_stream_that_closed_with_no_good_end_where_no_load_can_check_it(handed_over, reason):
    session, closed = Session("streaming", continues=False), {"request": "unfinished"}
    session.watch(STREAMING | closed, 20 if handed_over else 0.1)
    session.read(STREAMING | closed | {"digest": "on"})
    assert session.watch(FINISHED | closed | {"digest": "more", "chars": 300}).reason == reason


@pytest.mark.parametrize("then", ["unfinished", "unheard"])
def test_a_close_with_no_good_end_outlasts_a_gap_in_the_reads(then):
    session = Session("streaming", continues=False)
    session.read(FINISHED | {"request": "unfinished"})
    session.read(FINISHED | {"request": then}, after=20)
    assert session.watch(FINISHED | {"request": then}).reason == "stream-broke"


@pytest.mark.parametrize(
    ("before", "after", "actions"),
    [
        pytest.param(THINKING, FINISHED, ["reopen"], id="it had only started the answer"),
        pytest.param(STREAMING, TEXT, ["reopen"], id="the same, and only the signs went"),
        pytest.param(TEXT, FINISHED | {"digest": "more"}, ["reopen"], id="the text went on"),
        pytest.param(FINISHED, FINISHED, [], id="the page had come to rest"),
    ],
)
def test_an_end_that_an_earlier_runner_heard_counts_only_for_the_text_that_it_saw(before, after, actions):
    session = Session("polling")
    session.read(before | {"request": "ended"})
    session.watch(after | {"request": "unheard"}, 3)
    assert [action for action in session.actions if action != "capture"][:1] == actions


@pytest.mark.parametrize(("chars", "state"), [(120, "failed"), (300, "complete")])
def test_after_a_break_a_fresh_load_must_show_more_than_the_page_had(chars, state):
    session = Session("streaming")
    session.watch(FINISHED | {"request": "broke"}, 3)
    assert session.watch(FINISHED | {"document": "second", "chars": chars, "digest": "saved"}).state == state


def test_a_request_that_only_started_the_answer_does_not_prove_its_end():
    session, polled = Session("polling"), {"request": "ended", "signed": True}
    for chars in range(10, 60, 10):
        session.watch(TEXT | polled | {"chars": chars, "digest": str(chars)}, 1)
    assert session.watch(TEXT | polled | {"chars": 50, "digest": "50"}, 60).state == "stable"


def test_text_that_is_drawn_just_after_stop_went_does_not_discredit_the_signs():
    session, page = Session("polling"), TEXT | {"signed": True, "own_window": 2}
    session.read(page | {"chars": 9, "digest": "start"})
    assert session.read(page).facts.window == 2


def test_a_break_after_the_last_word_is_mended_by_the_pages_own_reconnection():
    session = Session("streaming")
    session.read(STREAMING | {"request": "broke"})
    session.watch(FINISHED | {"request": "open"}, 3)
    assert "reopen" in session.actions
    assert session.watch(FINISHED | {"document": "second"}).state == "complete"


@pytest.mark.parametrize(
    ("reloaded", "unheard", "warnings"),
    [(True, True, ("stream-unheard",)), (True, False, ()), (False, True, ())],
)
def test_an_end_that_was_missed_with_the_sending_page_is_a_warning(reloaded, unheard, warnings):
    session = Session("streaming")
    step = session.watch(FINISHED | {"end_unheard": unheard} | ({"document": "another"} if reloaded else {}))
    assert (step.state, step.warnings) == ("complete", warnings)
