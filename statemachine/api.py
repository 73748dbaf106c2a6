"""The blocking API. `lastword.aio` has the same functions for asyncio."""

import logging
import queue
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Unpack

from .client import commands, follow
from .client.options import Duration, Options
from .client.runner_watch import RunnerWatch
from .home import Home
from .session import Event, Session
from .store import Store

Notifier = Callable[[Event], Awaitable[object] | object]
NOTIFIER_GRACE = 15  # Seconds that a slow notifier gets once the wait is over.
log = logging.getLogger("lastword")


def submit(prompt: str, **options: Unpack[Options]) -> Session:
    """Store a question and return at once. The runner sends it."""
    from .client.plan import make_plans  # Slow to import, and readers do not need it.

    home = Home.locate()
    (plan,) = make_plans(home, prompt, [options])
    for notice in plan.notices:
        log.warning("%s", notice)
    with Store(home) as store:
        return store.get(commands.submit(store, [plan])[0])


def send(prompt: str, **options: Unpack[Options]) -> Session:
    """Like `submit`, but return once the site shows the prompt. Raises a SessionError if it never does."""
    name = submit(prompt, **options).id
    with Store(Home.locate()) as store:
        follower = follow.Follower(store, [name], until=follow.is_sent)
        for _ in _stream(follower):
            pass
        return follow.sent(store.get(name))


def ask(prompt: str, *, notifier: Notifier | None = None, **options: Unpack[Options]) -> Session:
    """Send a prompt and return its complete session. Any other end raises a SessionError."""
    return wait(submit(prompt, **options).id, notifier=notifier)


def wait(id: str, *, limit: Duration | None = None, notifier: Notifier | None = None) -> Session:
    """Return the session once it is complete. `limit` bounds this call, not the session."""
    pending: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    courier = threading.Thread(target=_deliver, args=(pending, notifier), daemon=True)
    with Store(Home.locate()) as store:
        follower = follow.Follower(store, [id], limit)
        courier.start()
        try:
            for event in _stream(follower):
                pending.put(event)
        finally:
            pending.put(None)
        courier.join(NOTIFIER_GRACE)
        return follow.answered(store.get(*follower.sessions))


def events(id: str, *, limit: Duration | None = None) -> Iterator[Event]:
    """The session's log from its start, and then live, until the session ends or `limit` passes."""
    with Store(Home.locate()) as store:
        yield from _stream(follow.Follower(store, [id], limit))


def get(id: str) -> Session:
    """The session as it is now. `id` may be a unique prefix, or "last"."""
    with Store(Home.locate()) as store:
        session = store.get(id)
        if not session.done:
            RunnerWatch(store).check()
        return session


def sessions(limit: int = 20) -> list[Session]:
    """The newest sessions and all unfinished ones, newest first."""
    with Store(Home.locate()) as store:
        RunnerWatch(store).check()
        return store.recent(limit, whole=True)


def stop(id: str) -> Session:
    """Press the site's Stop and cancel. A session that has ended is returned as it is."""
    with Store(Home.locate()) as store:
        return commands.stop(store, id)


def resume(id: str, *, timeout: Duration | None = None) -> Session:
    """Reattach with a new deadline, and return at once. Nothing is sent again."""
    with Store(Home.locate()) as store:
        return commands.resume(store, id, timeout)


def _stream(follower: follow.Follower) -> Iterator[Event]:
    yield from follower.poll()
    while not follower.over:
        time.sleep(follow.TICK)
        yield from follower.poll()


def _deliver(pending: "queue.SimpleQueue[Event | None]", notifier: Notifier | None) -> None:
    import asyncio

    with asyncio.Runner() as loop:
        for event in iter(pending.get, None):
            if notifier:
                loop.run(tell(notifier, event))


async def tell(notifier: Notifier, event: Event) -> None:
    try:
        if isinstance(result := notifier(event), Awaitable):
            await result
    except Exception:
        log.exception("the notifier failed on event %d of %s", event.seq, event.session)
