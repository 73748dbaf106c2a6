"""One question from the shell: the time to send it, and the delay at its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from .commands import Run, lastword_command, run
from .lab import ANSWER, Lab
from .report import Result, beside

_STEPS = [{"think": 1}, *ANSWER]


@dataclass(frozen=True, slots=True)
class Ask:
    to_send: float
    at_end: float
    peak: float


def ask(lab: Lab) -> Iterator[Result]:
    theirs, cold, warm = [], [], []
    for turn in range(lab.sizes.runs + 1):
        lab.clear()  # An attached runner would follow oracle's tab too, and slow it.
        if lab.oracle:
            theirs.append(ask_oracle(lab))
        cold.append(_ask_lastword(lab))
        warm.append(_ask_lastword(lab))
        if turn == 0:  # It only fills the caches.
            theirs, cold, warm = [], [], []

    ends = [each.at_end for each in warm], [each.at_end for each in theirs]
    yield beside("The page's last change to `ask` exiting with the answer", *ends, 10)
    sends = [[each.to_send for each in asks] for asks in (cold, warm, theirs)]
    measure = "Command start to the site receiving the prompt, browser running, runner not"
    yield beside(measure, sends[0], sends[2], 2.5)
    yield beside("The same, runner running", sends[1], sends[2], 6)


def ask_oracle(lab: Lab) -> Ask:
    assert lab.oracle
    prompt, output = lab.prompt(_STEPS), lab.folder / "answer.md"
    output.unlink(missing_ok=True)
    command = lab.oracle.ask(prompt, urlsplit(lab.endpoint).netloc, output)
    done = run(command, lab.oracle.environment, weigh=True)
    timed = _timed(lab, prompt, done, output.read_text(encoding="utf-8"))
    lab.oracle_peaks.append(timed.peak)
    lab.clear()
    return timed


def _ask_lastword(lab: Lab) -> Ask:
    prompt = lab.prompt(_STEPS)
    done = run(lastword_command("ask", "--vendor", "chatgpt", prompt))
    timed = _timed(lab, prompt, done, done.output)
    lab.settle()
    return timed


def _timed(lab: Lab, prompt: str, done: Run, answer: str) -> Ask:
    at_end = done.ended - lab.last_change(prompt, answer)
    return Ask(lab.send_of(prompt).received_at - done.started, at_end, done.peak)
