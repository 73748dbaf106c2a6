"""The state chart as checked, frozen values. `transitions` accepts misspelt names, so this does not."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

from .guards import GUARDS
from .names import Action, State, Trigger
from .reasons import Reason

VERSION = 1


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    meaning: str
    final: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    source: tuple[str, ...]
    dest: str | None = None
    trigger: str = Trigger.READ
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    do: str | None = None
    reason: str | None = None

    @property
    def label(self) -> str:
        """The row in the words of the diagram and the log."""
        command = [] if self.trigger == Trigger.READ else [self.trigger]
        return " & ".join([*command, *self.when, *(f"!{name}" for name in self.unless)])


@dataclass(frozen=True, slots=True)
class Chart:
    initial: str
    states: tuple[Node, ...]
    rows: tuple[Row, ...]

    def __post_init__(self) -> None:
        _require_known("state", [self.initial, *(state.name for state in self.states)], set(State))
        for row in self.rows:
            _require_known("state", [*row.source, row.dest], set(State))
            _require_known("trigger", [row.trigger], set(Trigger))
            _require_known("guard", row.when + row.unless, GUARDS)
            _require_known("action", [row.do], set(Action))
            _require_known("reason", [row.reason], set(Reason))

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """Raises ValueError for anything that is not a chart of this version."""
        try:
            _require_known("key", data, ("version", "initial", "states", "transitions"))
            _require_known("version", [data["version"]], [VERSION])
            states = tuple(Node(name, **state) for name, state in data["states"].items())
            rows = tuple(Row(**_frozen(row)) for row in data["transitions"])
            return cls(data["initial"], states, rows)
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"malformed chart: {error}") from error

    @property
    def finals(self) -> frozenset[str]:
        return frozenset(state.name for state in self.states if state.final)


def _frozen(row: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}


def _require_known(kind: str, used: Iterable[object], known: Collection[object]) -> None:
    for name in used:
        if name is not None and name not in known:
            raise ValueError(f"unknown {kind} {name!r} in the chart")
