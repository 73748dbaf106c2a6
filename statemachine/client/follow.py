"""Following sessions in the store. A follower decides nothing, so any number can come and go."""

import time
from collections.abc import Callable, Sequence

from ..errors import error_for
from ..session import Event, Session
from ..store import Store
from .options import Duration, seconds
from .runner_watch import RunnerWatch

TICK = 0.01


def is_done(session: Session) -> bool:
    return session.done


def is_sent(session: Session) -> bool:
    return session.done or session.sent == "yes"


class Follower:
    def __init__(
        self,
        store: Store,
        names: Sequence[str],
        limit: Duration | None = None,
        until: Callable[[Session], bool] = is_done,
    ) -> None:
        self._give_up = None if limit is None else time.monotonic() + seconds(limit, allow_zero=True)
        self.store, self._until = store, until
        self.sessions = {session.id: session for session in map(store.brief, names)}
        self.over = False
        self._cursors = dict.fromkeys(self.sessions, 0)
        self._revision: int | None = None
        self._runner = RunnerWatch(store)

    def poll(self) -> list[Event]:
        """The events since the last call. Never blocks."""
        store, events = self.store, []
        if (revision := store.revision()) != self._revision:
            self._revision = revision
            for name, cursor in self._cursors.items():
                with store.snapshot():
                    if news := store.events(name, cursor):
                        self.sessions[name], self._cursors[name] = store.brief(name), news[-1].seq
                events += news
        self.over = all(map(self._until, self.sessions.values()))
        if not self.over:
            self._runner.check()
            self.over = self._give_up is not None and time.monotonic() >= self._give_up
        return sorted(events, key=lambda event: event.seq)

    def results(self) -> list[Session]:
        """Whole, and no newer than the last events, so that the two agree."""
        whole = (self.store.get(name) for name in self.sessions)
        return [new if new.state == self.sessions[new.id].state else self.sessions[new.id] for new in whole]


def answered(session: Session) -> Session:
    if session.state != "complete":
        raise error_for(session)
    return session


def sent(session: Session) -> Session:
    if session.sent != "yes":
        raise error_for(session)
    return session
