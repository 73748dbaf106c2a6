"""A session's record without any prompt or answer text, and its replay through a chart.

The runner feeds its machine through `feed` too, so a replay is the same computation.
"""

from collections.abc import Iterator
from typing import Any

from .chart import Chart
from .machine import Machine, Step
from .memory import Memory
from .observation import Observation
from .rules import Rules

VERSION = 1


def feed(machine: Machine, entry: dict[str, Any]) -> Step:
    """Apply one entry. `rules` and `memory` come with the first entry of each runner."""
    if "rules" in entry:
        machine.rules = Rules.from_json(entry["rules"])
    if "memory" in entry:
        machine.memory = Memory(**entry["memory"])
    if "stop" in entry:
        return machine.stop(entry["stop"])
    if "resume" in entry:
        return machine.resume(entry["resume"], entry["deadline"])
    return machine.observe(Observation.from_json(entry["read"]))


def replay(chart: Chart, entries: list[dict[str, Any]]) -> Iterator[tuple[Step, str]]:
    """Each step that `chart` takes, with the state that was recorded for it."""
    if entries:
        machine = Machine(chart, Rules.from_json(entries[0]["rules"]), Memory(**entries[0]["memory"]))
        for entry in entries:
            yield feed(machine, entry), entry["state"]
