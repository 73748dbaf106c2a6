"""One session's machine, with every step of it written to the store."""

import time
from dataclasses import asdict, replace
from typing import Any

from ..browser.anchor import Anchor
from ..core import trace
from ..core.explain import holding
from ..core.guards import ready
from ..core.machine import Machine, Step
from ..core.memory import Memory
from ..core.rules import Rules
from ..schema.chart_file import load_chart
from ..session import FINAL_STATES, Event
from ..store import Store


class SessionJournal:
    def __init__(self, store: Store, name: str, rules: Rules) -> None:
        self.store, self.id = store, name
        self.session, self.job, progress = store.get(name), store.job(name), store.progress(name)
        memory = Memory(**progress.get("memory", {"deadline": self.session.deadline}))
        self.machine = Machine(load_chart(), rules, memory, self.session.state)
        self.anchor = Anchor(**progress.get("anchor", {}))
        self.start: str | None = progress.get("start")
        self._context: dict[str, Any] = {"rules": asdict(rules), "memory": asdict(memory)}
        self._entry: dict[str, Any] = {}

    @property
    def memory(self) -> Memory:
        return self.machine.memory

    @property
    def ended(self) -> bool:
        return self.machine.state in FINAL_STATES

    def start_at(self, url: str, conversation: str | None) -> None:
        self.start = url
        if conversation:
            self.anchor.address, self.anchor.certain = url, True
            self.machine.memory = replace(self.memory, conversation=conversation)
            self._context["memory"] = asdict(self.memory)

    def feed(self, **entry: Any) -> Step:
        """Nothing may act on the step until it is committed."""
        self._entry, self._context = {**self._context, **entry}, {}
        return trace.feed(self.machine, self._entry)

    def commit(self, step: Step, *, answer: str | None = None, **fields: Any) -> None:
        seen, memory, ended = step.facts.seen, self.memory, self.ended
        changes: dict[str, Any] = {
            "state": step.state,
            "holding": holding(step),
            "deadline": memory.deadline,
            "sent": "yes" if memory.committed else "unknown" if memory.clicked else "no",
            "url": self.anchor.address,
            "chars": seen.chars if ready(step.facts) else self.session.chars,
        }
        if step.moved:
            changes |= {
                "reason": step.reason if ended or step.state == "blocked" else None,
                "ended_at": seen.at if ended else None,
                "detail": None,
            }
        if step.state == "complete":
            changes |= {"stable_ms": max(1, round(1000 * step.facts.stable_for)), "chars": len(answer or "")}
        self.session = session = replace(self.session, **(changes | fields))
        event = Event(
            seq=0,
            session=self.id,
            at=seen.at,
            kind="transition" if step.moved else "read",
            state=step.state,
            source=step.source if step.moved else None,
            guards=step.row.label if step.row else "",
            text=session.holding,
            chars=session.chars,
        )
        with self.store.transaction(durable=step.moved and step.state in ("sending", "complete")):
            if answer is not None:
                self.store.set_text(self.id, "answer", answer)
            self._write()
            self.store.log(event, self._entry)

    def save_address(self) -> None:
        if self.session.url != self.anchor.address and not self.ended:
            self.session = replace(self.session, url=self.anchor.address)
            with self.store.transaction():
                self._write()

    def save_partial(self, text: str) -> None:
        if text:
            with self.store.transaction(durable=False):
                self.store.set_text(self.id, "partial", text)

    def note(self, text: str) -> None:
        event = Event(
            seq=0, session=self.id, at=time.time(), kind="note", state=self.session.state, text=text
        )
        with self.store.transaction(durable=False):
            self.store.log(event)

    def _write(self) -> None:
        self.store.update(self.session, self.memory.conversation)
        progress = {"memory": asdict(self.memory), "anchor": asdict(self.anchor), "start": self.start}
        self.store.set_progress(self.id, progress)
