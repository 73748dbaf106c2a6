"""What the interactive view holds: the sessions, the selection, and what each key does."""

import threading
import time
from collections.abc import Callable

from ..client import commands
from ..client.runner_watch import RunnerWatch
from ..errors import LastwordError, UsageError
from ..session import Event, Session
from ..store import Store
from ..store.search import matching

_ROWS = 200  # of ended sessions
_NOTICE_SECONDS = 6
_RETRY_SECONDS = 10


class Board:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.sessions: list[Session] = []
        self.selected: Session | None = None  # with its whole texts
        self.timeline: list[Event] = []
        self.reading = False  # the selected session's text fills the screen
        self.scroll = 0  # the first line shown of that text
        self.page = 10  # lines that the screen has room for
        self.closed = False
        self.query = ""  # only the sessions that match it are listed
        self.typing = False  # keys go into the query
        self._chosen = False  # the user has chosen a row; until then, the selection follows what runs
        self._to_stop: str | None = None
        self._notice = ("", 0.0)  # and when it expires
        self._found: list[str] | None = None
        self._cursor = 0
        self._revision: int | None = None
        self._runner, self._runner_due = RunnerWatch(store), 0.0

    @property
    def notice(self) -> str:
        if self._to_stop:
            return f"Stop {self._to_stop}? It cannot be resumed. Press y to stop it."
        text, expires = self._notice
        return text if time.monotonic() < expires else ""

    @property
    def index(self) -> int:
        ids = [session.id for session in self.sessions]
        return ids.index(self.selected.id) if self.selected and self.selected.id in ids else 0

    def update(self) -> None:
        if (revision := self.store.revision()) != self._revision:
            self._revision = revision
            if self.query.strip() and self._found is None:
                self._found = matching(self.store, self.query, _ROWS)
            with self.store.snapshot():
                self.sessions = self._listed()
                self._select(self._preferred())
        if time.monotonic() >= self._runner_due:
            try:
                self._runner.check()
            except LastwordError as error:
                self._say(str(error), _RETRY_SECONDS)
                self._runner_due = time.monotonic() + _RETRY_SECONDS

    def press(self, key: str) -> None:
        to_stop, self._to_stop = self._to_stop, None
        self._say("")
        if key == "quit":
            self.closed = True
        elif self.typing:
            self._type(key)
        elif to_stop:
            if key in ("y", "Y"):
                self._request(to_stop, "stopping", _stop)
        elif key == "/" and not self.reading:
            self.typing = True
        elif key in ("q", "escape") and self.query and not self.reading:
            self._search("")
        elif key in ("q", "escape"):
            self.closed, self.reading = not self.reading, False
        elif session := self.selected:
            self._chosen = True
            self._press_on(session, key)

    def _type(self, key: str) -> None:
        self.typing = key not in ("enter", "escape", "up", "down")
        if key == "escape":
            self._search("")
        elif key == "backspace":
            self._search(self.query[:-1])
        elif len(key) == 1 and key.isprintable():
            self._search(self.query + key)

    def _search(self, query: str) -> None:
        self.query, self._found, self._revision = query, None, None
        self.selected, self._chosen = None, False

    def _listed(self) -> list[Session]:
        if self._found is None:
            return self.store.recent(_ROWS)
        return [self.store.brief(name) for name in self._found if self.store.has(name)]

    def _preferred(self) -> int:
        running = [number for number, each in enumerate(self.sessions) if not each.done]
        stays = self._chosen or self.query or not running or (self.selected and self.index in running)
        return self.index if stays else running[0]

    def _press_on(self, session: Session, key: str) -> None:
        far = 10**9
        moves = {"up": -1, "k": -1, "down": 1, "j": 1, "home": -far, "g": -far, "end": far, "G": far}
        moves |= {"page-up": -self.page, "b": -self.page, "page-down": self.page, " ": self.page}
        if key in moves and self.reading:
            self.scroll = max(0, self.scroll + moves[key])
        elif key in moves:
            self._select(self.index + moves[key])
        elif key in ("enter", "o"):
            self.reading, self.scroll = not self.reading, 0
        elif key == "t":
            self._request(session.id, "looking for its tab", _focus)
        elif key == "r":
            self._request(session.id, "resuming", _resume)
        elif key == "s" and session.done and session.state != "timeout-failed":
            self._say(f"{session.id} has already ended")
        elif key == "s":
            self._to_stop = session.id

    def _select(self, index: int) -> None:
        before, self.selected = self.selected, None
        if self.sessions:
            try:
                self.selected = self.store.get(self.sessions[max(0, min(index, len(self.sessions) - 1))].id)
            except UsageError:  # It was pruned just now, and the next update drops its row.
                self.selected = before
        if not (before and self.selected and before.id == self.selected.id):
            self.timeline, self._cursor, self.reading = [], 0, False
        if self.selected and (news := self.store.events(self.selected.id, self._cursor)):
            self._cursor = news[-1].seq
            self.timeline += [event for event in news if event.kind != "read"]

    def _request(self, name: str, doing: str, command: Callable[[Store, str], str]) -> None:
        """A command waits for the runner, so it gets a thread and a connection of its own."""

        def run() -> None:
            try:
                with Store(self.store.home) as store:
                    self._say(command(store, name))
            except LastwordError as error:
                self._say(str(error))

        self._say(f"{name}: {doing}…", float("inf"))
        threading.Thread(target=run, daemon=True).start()

    def _say(self, text: str, seconds: float = _NOTICE_SECONDS) -> None:
        self._notice = text, time.monotonic() + seconds


def _stop(store: Store, name: str) -> str:
    return f"{name} is {commands.stop(store, name).state}"


def _resume(store: Store, name: str) -> str:
    if not (session := store.brief(name)).done or session.state == "complete":
        return f"{name} is {session.state}, so there is nothing to resume"
    commands.resume(store, name, None)
    return f"{name} has a new deadline"


def _focus(store: Store, name: str) -> str:
    if not store.tabs(name):
        url = store.brief(name).url
        return f"{name} has no tab" + (f"; see {url}" if url else "")
    commands.focus(store, name)
    return f"{name}: asked the browser to show its tab"
