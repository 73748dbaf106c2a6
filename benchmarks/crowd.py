"""Many sessions in flight: the runner's memory over a long run, and the delay at the end."""

import time
from collections.abc import Iterator
from statistics import median

import lastword
from lastword.durations import format_duration
from lastword.practice import scratch

from .asking import ask_oracle
from .commands import Broken, megabytes
from .lab import SENTENCE, Lab, Question
from .report import Result, note, times

_FLAT = 0.05
_SAMPLES = 60


def crowd(lab: Lab) -> Iterator[Result]:
    sizes = lab.sizes
    while lab.oracle and len(lab.oracle_peaks) < sizes.runs:
        ask_oracle(lab)
    alone = lab.lone_delays

    note(f"starting {sizes.crowd} sessions")
    span = round(sizes.soak + 1800)  # The streams outlast the row, which then stops them.
    stream = [{"say": SENTENCE, "repeat": span // 2, "over": span, "rate": 1}]
    started = [lab.start(stream if number % 2 else ()) for number in range(sizes.crowd)]
    thinking = started[::2]
    samples = _soak(lab)
    if ended := [each.id for each in started if lab.store.brief(each.id).done]:
        raise Broken(f"{len(ended)} sessions ended too soon: {lastword.SessionError(lastword.get(ended[0]))}")
    yield from _memory(lab, samples)

    delays = []
    for _ in range(sizes.runs):
        delays.append(lab.finish(thinking.pop(0)))
        thinking.append(lab.start())
    yield times(f"Delay at the end with {sizes.crowd} in flight", delays, alone, "that of one session", 2)
    yield times(f"The same, when {len(thinking)} end at once", _rush(lab, thinking), alone, "that of one", 3)


def _soak(lab: Lab) -> list[float]:
    note(f"weighing the runner for {format_duration(lab.sizes.soak)}")
    runner, samples = scratch.runner_process(lab.store.home), []
    for _ in range(_SAMPLES):
        time.sleep(lab.sizes.soak / _SAMPLES)
        if not (runner and runner.is_running()):
            raise Broken("the runner exited")
        samples.append(megabytes(runner))
    own = runner.memory_info().rss / 1e6 if runner else 0
    note(f"runner {own:.0f} MB, its children {samples[-1] - own:.0f} MB")
    note(f"MB over time: {' '.join(f'{sample:.0f}' for sample in samples[2::3])}")
    return samples


def _memory(lab: Lab, samples: list[float]) -> Iterator[Result]:
    theirs = median(lab.oracle_peaks) if lab.oracle else None
    yield Result(
        f"Peak memory of the runner and its driver, {lab.sizes.crowd} sessions in flight",
        f"{max(samples):.0f} MB",
        "less than oracle's for one",
        None if theirs is None else max(samples) < theirs,
        "skipped" if theirs is None else f"{theirs:.0f} MB",
    )
    quarter = len(samples) // 4
    early, late = median(samples[quarter : 2 * quarter]), median(samples[-quarter:])
    yield Result(
        f"The same, over {format_duration(lab.sizes.soak)}: second quarter to last",
        f"{early:.0f} to {late:.0f} MB, {late / early - 1:+.1%}",
        f"flat: at most +{_FLAT:.0%}",
        late / early - 1 <= _FLAT,
    )


def _rush(lab: Lab, questions: list[Question]) -> list[float]:
    for question in questions:
        lab.site.release(question.prompt)
    delays = []
    for question in questions:
        session = lastword.wait(question.id, limit=120)
        delays.append((session.ended_at or 0) - lab.last_change(question.prompt, session.answer or ""))
    return delays
