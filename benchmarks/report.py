"""Results, and the Markdown table that they make."""

import os
import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import psutil


@dataclass(frozen=True, slots=True)
class Result:
    measure: str
    ours: str
    target: str
    passed: bool | None  # None if there is no target, or no figure to compare with
    theirs: str = ""


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def seconds(values: Sequence[float]) -> str:
    """The median, and the range."""
    return f"{median(values):.2f} s ({min(values):.2f}–{max(values):.2f})"


def beside(measure: str, ours: Sequence[float], theirs: Sequence[float], parts: float) -> Result:
    target = f"at most 1/{parts} of oracle's"
    if not theirs:
        return Result(measure, seconds(ours), target, None, "skipped")
    ratio = median(theirs) / median(ours)
    return Result(measure, f"{seconds(ours)}, 1/{ratio:.1f}", target, ratio >= parts, seconds(theirs))


def times(measure: str, ours: Sequence[float], base: Sequence[float], of: str, most: float) -> Result:
    ratio = median(ours) / median(base)
    target = f"at most {most:g}× {of}, {median(base):.2f} s"
    return Result(measure, f"{seconds(ours)}, {ratio:.2f}×", target, ratio <= most)


def markdown(results: Sequence[Result]) -> str:
    verdicts = {True: "pass", False: "**miss**", None: ""}
    rows = [(each.measure, each.ours, each.theirs, each.target, verdicts[each.passed]) for each in results]
    rows = [("Measure", "lastword", "oracle", "Target", "Result"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {os.cpu_count()} cores, {memory:.0f} GB; Python {platform.python_version()}"
