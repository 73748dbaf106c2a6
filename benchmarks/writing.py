"""Long prompts: the time from the first keystroke to the site receiving them."""

from collections.abc import Iterator
from statistics import median

import lastword

from .lab import Lab
from .report import Result, seconds, times

_LINE = "This is one line of a long prompt, with some words in it"  # 18,000 of them are about the limit.


def write(lab: Lab) -> Iterator[Result]:
    short, long = ([_written(lab, size) for _ in range(lab.sizes.runs)] for size in (100_000, 1_000_000))
    yield times(
        "Writing a prompt of 1,000,000 characters, in 17,500 lines", long, short, "one of 100,000", 12
    )
    yield Result("The same, by the clock", seconds(long), "under 5 s", median(long) < 5)


def _written(lab: Lab, size: int) -> float:
    start = lab.prompt([{"say": "Read."}])
    prompt = (f"{start}\n" + f"{_LINE}\n" * (size // len(_LINE)))[:size].rstrip()
    name = lastword.ask(prompt, vendor="chatgpt").id
    began = next(event.at for event in lab.store.events(name) if "composer_ready" in event.guards)
    return lab.send_of(start).received_at - began
