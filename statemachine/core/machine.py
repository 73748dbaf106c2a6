"""One session's machine: feed it observations, and it says where it went and what to do next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import transitions

from .chart import Chart, Row
from .facts import Facts
from .guards import GUARDS, Verdict
from .memory import Memory, after_move, after_read, resumed
from .names import Action, State, Trigger
from .observation import Observation, Request
from .reasons import Reason
from .rules import Rules


@dataclass(frozen=True, slots=True)
class Step:
    """What one trigger did. `row` is None if no row passed."""

    trigger: Trigger
    source: State
    state: State
    row: Row | None
    verdicts: Mapping[str, Verdict]  # of the guards that were asked, in order
    facts: Facts
    cause: Reason | None = None  # given with the trigger `fail`

    @property
    def moved(self) -> bool:
        return self.state != self.source

    @property
    def action(self) -> Action | None:
        return Action(self.row.do) if self.row and self.row.do else None

    @property
    def reason(self) -> Reason | None:
        if self.row is None:
            return None
        causes = (cause for name in self.row.when if isinstance(cause := self.verdicts[name], Reason))
        return Reason(self.row.reason) if self.row.reason else next(causes, self.cause)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.state != State.COMPLETE:
            return ()
        seen, memory = self.facts.seen, self.facts.memory
        unchecked = seen.request == Request.UNHEARD and memory.stream.gap
        found = {
            "no-finished-marker": not seen.finished and seen.own_window is None,
            "response-recovered-after-timeout": memory.deadline.overdue_since is not None,
            "stream-unheard": unchecked or (seen.end_unheard and memory.page.reloaded),
            "language-not-covered": seen.foreign,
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
                str(row.trigger),
                list(row.source),
                row.dest,
                conditions=[partial(self._ask, name) for name in row.when],
                unless=[partial(self._ask, name) for name in row.unless],
                after=partial(setattr, self, "_taken", row),
            )
        engine.add_model(self._model, initial=str(state or chart.initial))

    @property
    def state(self) -> State:
        return State(self._model.state)

    def observe(self, seen: Observation) -> Step:
        self.memory = after_read(self.memory, seen, self.state, self.rules)
        return self._fire(Trigger.READ, seen)

    def stop(self, at: float) -> Step:
        return self._fire(Trigger.STOP, Observation(at, "unreadable"))

    def fail(self, at: float, cause: Reason) -> Step:
        """For a failure that no page shows, such as a browser that cannot start."""
        return self._fire(Trigger.FAIL, Observation(at, "unreadable"), cause)

    def resume(self, at: float, deadline: float, *, elsewhere: bool = False) -> Step:
        self.memory = resumed(self.memory, deadline, elsewhere=elsewhere)
        return self._fire(Trigger.RESUME, Observation(at, "unreadable"))

    def _fire(self, trigger: Trigger, seen: Observation, cause: Reason | None = None) -> Step:
        source = self.state
        self._facts = Facts(seen, self.memory, self.rules)
        self._verdicts, self._taken = {}, None
        if trigger in self._engine.get_triggers(source.value):
            self._model.trigger(trigger)
        step = Step(trigger, source, self.state, self._taken, self._verdicts, self._facts, cause)
        self.memory = after_move(self.memory, source, step.state, step.action, seen)
        return step

    def _ask(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = self._guards[name](self._facts)
        return bool(self._verdicts[name])  # transitions compares with ==, not by truth.
