"""A long think behind a spinning indicator."""

import time
from collections.abc import Iterator

from .commands import Broken
from .lab import Lab
from .report import Result, times

_RAMP = 15  # Seconds in which the reader slows down to its steady pace.
_SPINNER = """(() => {
  const spinner = document.createElement("span");
  let turns = 0;
  const timer = setInterval(() => {
    const label = document.querySelector('[class*="loading-shimmer"]'); // A new turn is drawn again.
    if (!label) clearInterval(timer);
    else if (!spinner.isConnected) label.append(spinner);
    spinner.textContent = "|/-+"[++turns % 4];
    spinner.style.rotate = `${turns * 18}deg`;
  }, 50);
  globalThis.spinning = () => spinner.isConnected && turns;
})()"""


def think(lab: Lab) -> Iterator[Result]:
    alone, span = lab.lone_delays, lab.sizes.think
    questions = [lab.start() for _ in range(lab.sizes.runs)]
    for question in questions:
        lab.devtools.evaluate(lab.tab(question), _SPINNER)
    since = time.time() + _RAMP
    time.sleep(_RAMP + span)
    if not all(lab.devtools.evaluate(lab.tab(question), "spinning()") for question in questions):
        raise Broken("the indicator is not spinning")
    gap = span / max(1, *(lab.reads(question, since, since + span) for question in questions))
    yield Result(
        "A long think with a spinning indicator", f"a read in {gap:.1f} s", "at most one in 5 s", gap >= 5
    )
    delays = [lab.finish(question) for question in questions]
    yield times("The delay at its end", delays, alone, "that of a short think", 1.2)
