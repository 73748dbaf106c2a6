"""From a closed tab to reading again."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from .commands import Broken, until
from .lab import SENTENCE, Lab, Question
from .report import Result, times


def recovery(lab: Lab) -> Iterator[Result]:
    question = lab.start([{"say": SENTENCE}])
    recoveries = [_recover(lab, question) for _ in range(2 * lab.sizes.runs)]
    lab.end_runner()  # A plain load has no driver attached.
    lab.devtools.close_tab(lab.tab(question))
    url = lab.store.brief(question.id).url or ""
    loads = [_load(lab, url) for _ in range(2 * lab.sizes.runs)]
    lab.finish(question)
    yield times("Tab closed to reading again", recoveries, loads, "a plain load of the conversation", 2)


def _recover(lab: Lab, question: Question) -> float:
    time.sleep(1)
    logged, closed = lab.store.last_event(), time.time()
    lab.devtools.close_tab(lab.tab(question))

    def read_again() -> float | None:
        events = lab.store.events(question.id, logged)
        return next(
            (event.at for event in events if (event.source, event.state) == ("reattach", "polling")), None
        )

    return until(read_again, "the session reattached") - closed


def _load(lab: Lab, url: str) -> float:
    time.sleep(1)
    opened = time.time()
    target = lab.devtools.open_tab(url)
    until(partial(_shows_answer, lab, target), "the conversation", every=0.005)
    taken = time.time() - opened
    lab.devtools.close_tab(target)
    return taken


def _shows_answer(lab: Lab, target: str) -> bool:
    with suppress(Broken):  # The page is still navigating.
        return bool(lab.devtools.evaluate(target, f"document.body?.innerText.includes({SENTENCE.strip()!r})"))
    return False
