"""One session's machine: feed it observations, and it says where it went and what to do next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import transitions

from .chart import Chart, Row
from .guards import GUARDS, Facts, Verdict
from .memory import Memory, after_move, after_read, with_deadline
from .observation import Observation
from .rules import Rules


@dataclass(frozen=True, slots=True)
class Step:
    """What one trigger did. `row` is None if no row passed."""

    trigger: str
    source: str
    state: str
    row: Row | None
    verdicts: Mapping[str, Verdict]  # of the guards that were asked, in order
    facts: Facts

    @property
    def moved(self) -> bool:
        return self.state != self.source

    @property
    def action(self) -> str | None:
        return self.row.do if self.row else None

    @property
    def reason(self) -> str | None:
        if self.row is None:
            return None
        causes = (cause for name in self.row.when if isinstance(cause := self.verdicts[name], str))
        return self.row.reason or next(causes, None)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.state != "complete":
            return ()
        seen = self.facts.seen
        found = {
            "no-finished-marker": not seen.finished and seen.own_window is None,
            "response-recovered-after-timeout": self.facts.memory.overdue_since is not None,
        }
        return tuple(name for name, applies in found.items() if applies)


class _Model:
    state: str
    trigger: Callable[[str], bool]


class Machine:
    def __init__(
        self,
        chart: Chart,
        rules: Rules,
        memory: Memory,
        state: str | None = None,
        guards: Mapping[str, Callable[[Facts], Verdict]] = GUARDS,
    ) -> None:
        self.rules, self.memory, self._guards = rules, memory, guards
        self._verdicts: dict[str, Verdict] = {}
        self._taken: Row | None = None
        self._model = _Model()
        self._engine = engine = transitions.Machine(
            model=None,
            states=[each.name for each in chart.states],
            initial=chart.initial,
            auto_transitions=False,
        )
        for row in chart.rows:
            engine.add_transition(
                row.trigger,
                list(row.source),
                row.dest,
                conditions=[partial(self._ask, name) for name in row.when],
                unless=[partial(self._ask, name) for name in row.unless],
                after=partial(setattr, self, "_taken", row),
            )
        engine.add_model(self._model, initial=state or chart.initial)

    @property
    def state(self) -> str:
        return self._model.state

    def observe(self, seen: Observation) -> Step:
        self.memory = after_read(self.memory, seen, self.state, self.rules)
        return self._fire("read", seen)

    def stop(self, at: float) -> Step:
        return self._fire("stop", Observation(at, "unreadable"))

    def resume(self, at: float, deadline: float) -> Step:
        self.memory = with_deadline(self.memory, deadline)
        return self._fire("resume", Observation(at, "unreadable"))

    def _fire(self, trigger: str, seen: Observation) -> Step:
        source = self.state
        self._facts = Facts(seen, self.memory, self.rules)
        self._verdicts, self._taken = {}, None
        if trigger in self._engine.get_triggers(source):
            self._model.trigger(trigger)
        step = Step(trigger, source, self.state, self._taken, self._verdicts, self._facts)
        self.memory = after_move(self.memory, source, step.state, step.action, seen)
        return step

    def _ask(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = self._guards[name](self._facts)
        return bool(self._verdicts[name])  # transitions compares with ==, not by truth.
