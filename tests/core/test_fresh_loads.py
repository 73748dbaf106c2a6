"""What the loads after a broken stream must show, on plain values."""

import pytest
from helpers.plain_session import CHART, EMPTY, FINISHED, STREAMING, TEXT, THINKING, Session


def until_a_load(session, page):
    loads = session.actions.count("reopen")
    while session.state not in CHART.finals and session.actions.count("reopen") == loads:
        session.watch(page, 0.5)


def broken(request="broke"):
    session = Session("streaming")
    session.read(STREAMING | {"request": "open"})
    until_a_load(session, FINISHED | {"request": request})
    return session


def load(session, pages):
    for number, page in enumerate(pages):
        until_a_load(session, page | {"document": f"load {number}"})
    return session.steps[-1]


def finished(chars):
    return FINISHED | {"chars": chars, "digest": str(chars)}


@pytest.mark.parametrize("meanwhile", [THINKING, STREAMING | {"chars": 50, "digest": "checkpoint"}])
def test_a_page_that_tries_to_rejoin_a_dead_answer_does_not_mend_it(meanwhile):
    session = broken()
    session.watch(meanwhile | {"document": "load 0"}, 2)
    assert load(session, [FINISHED] * 4).reason == "stream-broke"


def test_a_second_break_does_not_lower_what_a_load_must_show():
    session = broken()
    assert load(session, [finished(50) | {"request": "broke"}, *[FINISHED] * 4]).reason == "stream-broke"


def test_a_shorter_answer_is_whole_if_its_end_is_heard():
    assert load(broken(), [finished(50) | {"request": "ended"}]).state == "complete"


@pytest.mark.parametrize("meanwhile", [EMPTY, TEXT])
def test_a_turn_that_shows_no_end_is_worth_minutes_of_loads(meanwhile):
    session = broken()
    assert load(session, [*[meanwhile] * 8, finished(300)]).state == "complete"
    assert session.took > 240
    assert load(broken(), [meanwhile] * 10).reason == "stream-broke"


def test_loads_go_on_while_each_brings_more_and_breaks_off():
    session = broken("unfinished")
    load(session, [finished(chars) | {"request": "unfinished"} for chars in range(201, 215)])
    assert session.actions.count("reopen") == 15
    assert load(session, [finished(300)]).state == "complete"


@pytest.mark.parametrize(
    ("lengths", "reason"), [([190], None), ([50, 50, 300], None), ([50] * 4, "stream-broke")]
)
def test_after_a_close_with_no_good_end_a_load_may_show_the_same_but_not_much_less(lengths, reason):
    step = load(broken("unfinished"), map(finished, lengths))
    assert (step.state, step.reason, step.facts.seen.chars) == (
        "failed" if reason else "complete",
        reason,
        lengths[-1],
    )


def test_with_no_address_a_page_that_types_on_after_a_break_is_not_trusted():
    session, page = Session("streaming"), {"reopenable": False, "request": "broke"}
    for chars in range(200, 220):
        session.read(STREAMING | page | {"chars": chars, "digest": str(chars)}, after=1)
    assert session.watch(finished(219) | page).reason == "stream-broke"


@pytest.mark.parametrize("request_", ["broke", "unfinished"])
def test_an_answer_may_be_shorter_than_the_placeholder_that_showed_at_the_break(request_):
    session = Session()
    until_a_load(session, TEXT | {"placeholder": "yields", "chars": 12, "request": request_})
    assert load(session, [finished(3)]).state == "complete"


NO_ADDRESS = {"conversation": None, "reopenable": False, "searches": 0}
DOUBTS = ["unheard", "unfinished", "broke"]


def without_an_address(request, seconds):
    session = Session("sending")
    session.watch(FINISHED | NO_ADDRESS | {"confirmed": True, "request": request}, seconds)
    return session


@pytest.mark.parametrize("request_", DOUBTS)
def test_a_stream_in_doubt_waits_for_the_address_of_a_new_chat(request_):
    session = without_an_address(request_, 16)
    until_a_load(session, FINISHED | {"request": request_})
    step = load(session, [finished(300)])
    assert (step.state, step.facts.seen.chars) == ("complete", 300)


@pytest.mark.parametrize(
    ("request_", "reason", "warnings"),
    [
        ("unheard", None, ("stream-unheard",)),
        ("unfinished", "stream-broke", ()),
        ("broke", "stream-broke", ()),
    ],
)
def test_the_search_for_that_address_is_short(request_, reason, warnings):
    session = without_an_address(request_, 30)
    assert session.state in CHART.finals
    assert (session.steps[-1].reason, session.steps[-1].warnings) == (reason, warnings)
    assert session.actions.count("search") == 3


def test_a_chat_that_the_search_opens_is_held_to_the_same_as_a_fresh_load():
    assert load(without_an_address("unfinished", 3), [finished(50)] * 5).reason == "stream-broke"
