"""Seeing to it that a home with work to do has a runner."""

import sys
import time
from subprocess import Popen

from ..errors import LastwordError
from ..home import Home
from ..store import Store
from ..system.detach import detach
from ..version import VERSION

_CHECK_SECONDS = 0.25
_START_SECONDS = 5
_FRUITLESS_STARTS = 4
_children: list[Popen[bytes]] = []


def is_running(home: Home) -> bool:
    from filelock import FileLock, Timeout  # Slow to import, and finished sessions need no runner.

    try:
        with FileLock(home.runner_lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError as error:
        raise home.unwritable(error.strerror) from error


class RunnerWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._due = 0.0
        self._starts, self._logged = 0, 0
        self._child: Popen[bytes] | None = None

    def check(self) -> None:
        """Cheap enough to call in a loop."""
        if time.monotonic() >= self._due and self._store.has_work():
            self.start()
            self._due = time.monotonic() + _CHECK_SECONDS

    def start(self) -> None:
        store = self._store
        _children[:] = [child for child in _children if child.poll() is None]
        if is_running(store.home):
            runner = store.shared("runner") or {}
            if _order(runner.get("version", VERSION)) < _order(VERSION) and "step_aside" not in runner:
                with store.transaction(durable=False):
                    store.share("runner", runner | {"step_aside": True})
            return
        with store.transaction(durable=False):  # Of the commands that find no runner, one starts it.
            since = time.time() - (store.shared("runner") or {}).get("starting", 0)
            if 0 <= since < _START_SECONDS and (self._child is None or self._child.poll() is None):
                return
            self._count_start()
            store.share("runner", {"starting": time.time()})
        command = [sys.executable, "-P", "-m", "lastword.runner", str(store.home.path)]
        try:
            self._child = detach(command, store.home.runner_log)
        except OSError as error:
            raise LastwordError(f"cannot start the runner: {error}") from error
        _children.append(self._child)

    def _count_start(self) -> None:
        """Only a runner that exits by itself, having done nothing, counts against the next."""
        logged, log = self._store.last_event(), self._store.home.runner_log
        failed = self._child is not None and (self._child.poll() or 0) > 0
        self._starts, self._logged = self._starts + 1 if failed and logged == self._logged else 0, logged
        if self._starts >= _FRUITLESS_STARTS:
            last = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise LastwordError(f"the runner keeps exiting: {last} (see {log})")


def _order(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
