"""From `queued` to `sent`: one click at most, and only in the right chat."""

import pytest
from helpers.plain_session import (
    DRAFTED,
    FINISHED,
    LOST,
    NEW_CHAT,
    NO_TAB,
    STOP,
    THINKING,
    UNREADABLE,
    Session,
)

WAITING = {"waiting_for": "cap"}


@pytest.mark.parametrize(
    ("conversation", "page", "action"),
    [
        pytest.param(None, NO_TAB | WAITING, None, id="no slot"),
        pytest.param(None, NEW_CHAT, "compose", id="P1 draft differs"),
        pytest.param(None, DRAFTED, "click", id="ready"),
        pytest.param(None, DRAFTED | WAITING, None, id="paced"),
        pytest.param(None, DRAFTED | {"conversation": "other"}, "open", id="new chat taken elsewhere"),
        pytest.param("ours", DRAFTED | {"conversation": "ours"}, "click", id="follow-up"),
        pytest.param("ours", DRAFTED | {"conversation": "ours"} | STOP, None, id="earlier answer runs"),
        pytest.param("ours", DRAFTED, "open", id="follow-up taken elsewhere"),
    ],
)
def test_what_a_queued_session_does_next(conversation, page, action):
    assert Session("queued", conversation=conversation).read(page).action == action


@pytest.mark.parametrize(
    ("page", "reason", "seconds"),
    [
        (DRAFTED | {"wall": "signed-out"}, "signed-out", 2),
        ({"page": "unknown", "wall": "challenge"}, "challenge", 120),
        ({"page": "unknown", "wall": "challenge", "attended": False}, "challenge", 8),
        (DRAFTED | {"throttled": True}, "rate-limited", 0),
        (DRAFTED | {"step_failed": "model-unproven"}, "model-unproven", 0),
        ({"page": "unknown"}, "layout-unknown", 8),
        ({"page": "loading"}, "not-ready", 45),
        ({"page": "unreadable"}, "not-ready", 33),
        (NO_TAB, "not-ready", 0),
        (NO_TAB | WAITING, "not-sent-in-time", 200),
    ],
)
def test_an_unusable_page_fails_in_time_with_nothing_sent(page, reason, seconds):
    session = Session("queued", timeout=200)
    step = session.watch(page)
    assert (step.state, step.reason, session.machine.memory.sending.clicked) == ("failed", reason, False)
    assert session.took == pytest.approx(seconds, abs=1.1)


@pytest.mark.parametrize("elsewhere", [{}, {"conversation": "other"}])
def test_a_page_taken_away_after_its_address_showed_but_before_our_turn_did_is_reopened(elsewhere):
    session = Session("sending")
    session.watch({"document": "second", "reopenable": True} | elsewhere, 20)
    assert session.actions.count("reopen") == 1
    assert session.watch(FINISHED | {"document": "third"}).state == "complete"


def test_the_last_tab_allowed_is_used():
    session = Session("queued")
    for page in (NO_TAB, NO_TAB, NO_TAB, NEW_CHAT, DRAFTED):
        session.read(page)
    assert session.state == "sending"


def test_g3_a_challenge_that_clears_lets_the_prompt_go():
    session = Session("queued")
    assert session.watch({"page": "unknown", "wall": "challenge"}, 30).state == "blocked"
    session.watch(DRAFTED, 1)
    assert session.actions == ["click"]


def test_p2_a_late_turn_is_waited_for():
    session = Session("sending")
    session.watch(DRAFTED, 8)
    assert session.read(THINKING).state == "sent"
    assert session.actions == []


def test_s2_an_answer_that_is_there_at_once_completes():
    assert Session("sending").watch(FINISHED, 2.2).state == "complete"


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (DRAFTED, "send-unconfirmed"),
        (NO_TAB, "send-unconfirmed"),
        (DRAFTED | {"throttled": True}, "rate-limited"),
    ],
)
def test_p5_a_turn_that_never_appears_is_not_sent_again(page, reason):
    session = Session("sending")
    step = session.watch(page)
    assert (step.state, step.reason, session.actions) == ("failed", reason, [])
    assert (session.machine.memory.sending.clicked, session.machine.memory.sending.committed) == (True, False)


@pytest.mark.parametrize("trouble", [LOST, UNREADABLE, {"wall": "challenge"}])
def test_trouble_after_the_click_ends_in_a_look_for_our_turn(trouble):
    session = Session("sending")
    session.watch(trouble, 10)
    session.watch(DRAFTED, 2)
    assert session.read(THINKING).state == "sent"
    assert not {"compose", "click"} & set(session.actions)


def test_a_page_that_hits_an_error_as_it_starts_is_opened_again_a_few_times():
    session = Session("queued")
    step = session.watch({"page": "loading", "document": "first", "notice": "site-error"})
    assert (session.actions, step.reason) == (["open"] * 3, "not-ready")
