"""Waiting for sessions: a live view on a terminal, and plain lines with a heartbeat elsewhere."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..client.follow import TICK, Follower
from ..client.runner_watch import runner_notices
from ..durations import format_duration
from ..errors import way_back
from ..session import Event
from .output import say

HEARTBEAT_SECONDS = 20


def follow(
    follower: Follower, on_events: Callable[[list[Event]], None] = lambda _: None, *, live: bool = True
) -> None:
    """Returns when the follower is over."""
    on_events(follower.poll())
    if not follower.over:
        with _view(follower, live) as refresh:
            while not follower.over:
                refresh()
                time.sleep(TICK)
                on_events(follower.poll())
            refresh()
    for notice in runner_notices(follower.store, follower.sessions.values()):
        say(f"lastword: {notice}")


@contextmanager
def attending(ids: Iterable[str]) -> Iterator[None]:
    """Around all that a command does once its sessions exist: any early end says how to return to them."""
    try:
        with way_back(ids):
            yield
    except (KeyboardInterrupt, SystemExit):
        say(f"lastword: interrupted; the session goes on. Return to it with `lastword watch {' '.join(ids)}`")
        raise


def _view(follower: Follower, live: bool) -> AbstractContextManager[Callable[[], None]]:
    if live and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        from ..views.live import following

        return following(follower.store, list(follower.sessions))
    return nullcontext(_Lines(follower).refresh)


class _Lines:
    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._last: dict[str, tuple[str, float]] = {}

    def refresh(self) -> None:
        now = time.monotonic()
        for session in self._follower.sessions.values():
            phase = session.state.replace("stable", "streaming")  # These two can alternate quickly.
            told, at = self._last.get(session.id, ("", now))
            if phase != told or (now - at >= HEARTBEAT_SECONDS and not session.done):
                self._last[session.id] = phase, now
                elapsed = format_duration(time.time() - session.created_at)
                size = f", {session.chars:,} chars" if session.chars else ""
                step = f"; {session.next_step}" if session.state == "blocked" else ""
                say(f"{session.id} {session.vendor} {session.state} {elapsed}{size}: {session.holding}{step}")
