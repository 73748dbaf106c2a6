"""Every state and trigger of the real chart, against every feasible combination of guard results.

This checks the chart's wiring, not that a guard tells the truth. `moves` works out which row takes which
combinations, and the first test proves that the real Machine agrees.
"""

from dataclasses import replace
from functools import cache, partial, reduce
from operator import and_

import pytest
from helpers.combinations import EVERY, NONE, Combinations
from helpers.laws import LAWS, literals
from helpers.plain_session import CHART, RULES

from lastword.core.guards import GUARDS
from lastword.core.machine import Machine
from lastword.core.memory import Deadline, Memory
from lastword.core.names import Trigger
from lastword.core.observation import Observation

STATES = [state.name for state in CHART.states]
LIVE = [name for name in STATES if name not in CHART.finals]

# What must hold whenever a state is entered or an action is ordered, whichever row does it.
NEEDS = {
    "complete": "ready !in_flight has_answer window_elapsed captured !error_shown !flaw_shown"
    " !trouble_outstanding !stream_in_doubt !ended_with_stream !cut_by_reload !stopped_at_limit"
    " !report_missing !unchecked",
    "stable": "quiet has_answer !text_changed",
    "sent": "ready",
    "sending": "admitted draft_ready !walled !step_failed !out_of_time",
    "queued": "wall_gone !clicked",
    "blocked": "walled",
    "timeout-failed": "out_of_time",
    "open": "admitted tab_gone !chat_forgotten",
    "compose": "composer_ready !draft_ready !walled",
    "capture": "quiet has_answer window_elapsed !flaw_shown !trouble_outstanding"
    " !stream_in_doubt !cut_by_reload",
    "start": "plan_waiting settled !plan_started",
    "recheck": "recheck_due",
    "search": "!reopenable !throttled",
    "mend": "!unmended !walled !out_of_time",
    "scroll": "turn_unmounted",
}
FAILURES = [
    f"{cause} !adrift"
    for cause in (
        "error_shown !stream_in_doubt",
        "stream_in_doubt reload_due throttled",
        "unmended",
        "prompt_withdrawn",
        "stuck_in_flight",
        "flaw_shown settled",
        "trouble_outstanding settled !stream_in_doubt",
        "cut_by_reload settled",
        "ended_with_stream window_elapsed",
        "stopped_at_limit settled",
    )
]
# The same for single edges; one of the alternatives must hold.
EDGE_NEEDS = {
    ("queued", "reattach"): ["history_to_fetch"],
    ("queued", "failed"): ["step_failed", "page_unusable", "chat_forgotten", "out_of_time", "unmended"],
    ("reattach", "sent"): ["!committed"],
    ("reattach", "polling"): ["ready"],
    ("reattach", "reopen"): ["try_failed reopenable !throttled", "reload_earned"],
    ("stable", "reopen"): ["reload_earned", "stream_in_doubt reload_due reopenable !throttled"],
    ("stable", "search"): ["stream_in_doubt reload_due"],
    ("reattach", "search"): ["try_failed !search_over"],
    ("sending", "reattach"): ["adrift", "reload_earned", "commit_overdue findable"],
    ("reattach", "failed"): [
        "error_shown !stream_in_doubt",
        "unmended",
        "try_failed throttled",
        "try_failed reopenable tries_spent",
        "try_failed !reopenable search_over",
    ],
    ("blocked", "reattach"): ["wall_gone clicked"],
    ("blocked", "failed"): ["nobody_came !clicked"],
    ("failed", "reattach"): ["clicked"],
    ("sending", "failed"): [
        "error_shown",
        "trouble_outstanding settled",
        "unmended",
        "stopped_at_limit settled",
        "commit_overdue !ready",
    ],
    ("polling", "failed"): [*FAILURES, "plan_stuck settled !stream_in_doubt"],
    ("stable", "failed"): [*FAILURES, "report_missing window_elapsed !stream_in_doubt"],
    ("polling", "recheck"): ["ready"],
    ("polling", "streaming"): ["has_answer"],
    ("streaming", "polling"): ["anchored !has_answer"],
    ("streaming", "failed"): FAILURES,
}


def where(words):
    """The feasible combinations in which these guards hold."""
    return FEASIBLE & _all_of(words)


@cache
def _all_of(words):
    return reduce(and_, (TRUE[name] if value else ~TRUE[name] for name, value in literals(words)), EVERY)


TRUE = {name: Combinations.in_which(number) for number, name in enumerate(GUARDS)}
FEASIBLE = reduce(and_, (~_all_of(premise) | _all_of(result) for premise, result in LAWS))


def moves(chart, state, trigger):
    """Each row with the combinations that it takes, and last None with those that no row takes."""
    left = FEASIBLE
    for row in chart.rows:
        if row.trigger == trigger and state in row.source:
            taken = left & where(" ".join([*row.when, *(f"!{name}" for name in row.unless)]))
            left &= ~taken
            yield row, taken
    yield None, left


def violations(chart):
    edges, used = set(), set()
    for state in STATES:
        for trigger in Trigger:
            for row, taken in moves(chart, state, trigger):
                if taken:
                    used.add(row)
                    edges.add((state, (row and row.dest) or state))
                    yield from _unsafe(state, trigger, row, taken)
    yield from (f"shadowed: {row.label}" for row in chart.rows if row not in used)
    yield from (f"unreachable: {name}" for name in set(STATES) - _reachable(chart.initial, edges))


def _unsafe(state, trigger, row, taken):
    dest, action = (row.dest, row.do) if row else (None, None)
    if dest == "complete" and state != "stable":
        yield f"complete from {state}"
    if row and (state in ("complete", "cancelled") or (state in CHART.finals and trigger == "read")):
        yield f"{state} is left"
    if (dest == "queued" and state != "blocked") or (dest == "sending" and state != "queued"):
        yield f"{state} leads back to {dest}"
    if (action == "click") != (dest == "sending"):
        yield f"the click and its stored intent come apart in {state}"
    if state in LIVE and dest not in CHART.finals:
        if trigger in ("stop", "fail") or (trigger == "read" and taken & TRUE["out_of_time"]):
            yield f"{state} outlives its deadline or a stop"
        if trigger == "read" and state != "blocked" != dest and taken & TRUE["walled"]:
            yield f"{state} ignores a wall"
    for result in (dest, action) if trigger != "fail" else ():
        if result in NEEDS and taken & where(NEEDS[result]) != taken:
            yield f"{state} -> {result} without {NEEDS[result]}"
        if options := EDGE_NEEDS.get((state, result)):
            allowed = NONE
            for words in options:
                allowed |= where(words)
            if taken & allowed != taken:
                yield f"{state} -> {result} without any of {options}"


def _reachable(start, edges):
    found = {start}
    while more := {dest for source, dest in edges if source in found} - found:
        found |= more
    return found


@pytest.mark.parametrize("state", STATES)
def test_the_machine_takes_the_first_passing_row_for_every_combination(state):
    """Forks at each guard that the machine asks, so one run stands for all values of the others."""

    def answer(name, _facts):
        nonlocal combinations
        if name not in verdicts:
            yes = combinations & TRUE[name]
            if yes and yes != combinations:
                forks.append((verdicts | {name: False}, combinations & ~yes))
            verdicts[name], combinations = bool(yes), yes or combinations
        return verdicts[name]

    machine = Machine(
        CHART, RULES, Memory(Deadline(1)), guards={name: partial(answer, name) for name in GUARDS}
    )
    for trigger in Trigger:
        forks, found = [({}, FEASIBLE)], {}
        while forks:
            verdicts, combinations = forks.pop()
            machine._model.state = state  # Far cheaper than a new machine for each run.
            step = machine._fire(trigger, Observation(0))
            assert step.state == ((step.row and step.row.dest) or state)
            found[step.row] = found.get(step.row, NONE) | combinations
        agrees = found == {row: taken for row, taken in moves(CHART, state, trigger) if taken}
        assert agrees, trigger


def test_the_chart_is_safe_for_every_combination():
    assert list(violations(CHART)) == []
    assert [row.source for row in CHART.rows if row.dest == "complete"] == [("stable",)]
    print(f"{FEASIBLE.count(len(GUARDS)):,} combinations of {len(GUARDS)} guards, in {len(STATES)} states")


def _mutants():
    for number, row in enumerate(CHART.rows):
        for side in ("when", "unless"):
            for name in getattr(row, side):
                weaker = replace(row, **{side: tuple(each for each in getattr(row, side) if each != name)})
                yield pytest.param(number, weaker, id=f"row {number} to {row.dest or row.do} without {name}")


@pytest.mark.parametrize(("number", "weaker"), list(_mutants()))
def test_dropping_any_one_guard_fails_the_check(number, weaker):
    rows = (*CHART.rows[:number], weaker, *CHART.rows[number + 1 :])
    assert any(violations(replace(CHART, rows=rows)))
