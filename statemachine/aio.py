"""The API for asyncio. Each function is described at its namesake in `lastword`.

Cancelling a call leaves its session running.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Unpack

from . import api
from .client import follow
from .client.options import Duration, Options
from .home import Home
from .session import Event, Session
from .store import Store

__all__ = ["ask", "events", "get", "resume", "send", "sessions", "stop", "submit", "wait"]


async def submit(prompt: str, **options: Unpack[Options]) -> Session:
    return await asyncio.to_thread(api.submit, prompt, **options)


async def send(prompt: str, **options: Unpack[Options]) -> Session:
    name = (await submit(prompt, **options)).id
    with Store(Home.locate()) as store:
        async for _ in _stream(follow.Follower(store, [name], until=follow.is_sent)):
            pass
        return follow.sent(store.get(name))


async def ask(prompt: str, *, notifier: api.Notifier | None = None, **options: Unpack[Options]) -> Session:
    return await wait((await submit(prompt, **options)).id, notifier=notifier)


async def wait(id: str, *, limit: Duration | None = None, notifier: api.Notifier | None = None) -> Session:
    pending: asyncio.Queue[Event | None] = asyncio.Queue()

    async def deliver() -> None:
        while event := await pending.get():
            if notifier:
                await api.tell(notifier, event)

    with Store(Home.locate()) as store:
        follower = follow.Follower(store, [id], limit)
        courier = asyncio.create_task(deliver())
        try:
            async for event in _stream(follower):
                pending.put_nowait(event)
            pending.put_nowait(None)
            await asyncio.wait([courier], timeout=api.NOTIFIER_GRACE)
        finally:
            courier.cancel()
        return follow.answered(store.get(*follower.sessions))


async def events(id: str, *, limit: Duration | None = None) -> AsyncIterator[Event]:
    with Store(Home.locate()) as store:
        async for event in _stream(follow.Follower(store, [id], limit)):
            yield event


async def get(id: str) -> Session:
    return await asyncio.to_thread(api.get, id)


async def sessions(limit: int = 20) -> list[Session]:
    return await asyncio.to_thread(api.sessions, limit)


async def stop(id: str) -> Session:
    return await asyncio.to_thread(api.stop, id)


async def resume(id: str, *, timeout: Duration | None = None) -> Session:
    return await asyncio.to_thread(api.resume, id, timeout=timeout)


async def _stream(follower: follow.Follower) -> AsyncIterator[Event]:
    while True:
        for event in follower.poll():
            yield event
        if follower.over:
            return
        await asyncio.sleep(follow.TICK)
