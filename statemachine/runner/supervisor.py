"""Starts a driver for each stored session, passes requests on, and clears up after them."""

import asyncio
import sqlite3
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from ..browser.connection import BrowserConnection
from ..browser.launch import close_own
from ..browser.tab import Unreadable
from ..errors import UsageError
from ..schema.settings import Limits, default_settings, load_settings
from ..store import Store
from .driver import Driver
from .journal import SessionJournal
from .notify import notify
from .owned_tab import close_tab
from .send_queue import SendQueue

_TICK = 0.02
_SWEEP_SECONDS = 2


class Supervisor:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._connections: dict[str | None, BrowserConnection] = {}
        self._queues: dict[str, SendQueue] = {}
        self._drivers: dict[str, Driver] = {}
        self._notifying: list[str] = []  # ended, and not yet tidy
        self._stopping: dict[int, str] = {}  # requests that are done once that session's driver is
        self._tasks: set[asyncio.Task[None]] = set()
        self._limits = self._load_limits()
        self._sweep_due = asyncio.Event()

    async def run(self) -> bool:
        """True if it ran out of work, False if it stepped aside for a newer version."""
        self._spawn(self._sweep_always())
        revision, busy_at, stepping_aside = None, time.monotonic(), False
        while True:
            finished = {task for task in self._tasks if task.done()}
            self._tasks -= finished
            for task in finished:
                task.result()  # A store that cannot be written ends the runner.
            if (latest := self.store.revision()) != revision or finished:
                revision = latest
                self._dispatch()
                stepping_aside = self.store.shared("runner").get("step_aside", False)
            if stepping_aside and all(
                each.journal.session.state != "sending" for each in self._drivers.values()
            ):
                return False
            if len(self._tasks) > 1:
                busy_at = time.monotonic()
            elif time.monotonic() - busy_at >= self._limits.idle or not self.store.home.store.exists():
                await self._retire()
                return True
            await asyncio.sleep(_TICK)

    def _dispatch(self) -> None:
        for name in self.store.untidy():
            if name not in self._drivers and name not in self._notifying:
                self._start(name)
        for request in self.store.requests():
            if request["number"] not in self._stopping:
                self._handle(request)

    def _handle(self, request: sqlite3.Row) -> None:
        name, command = request["session"], request["command"]
        driver = self._drivers.get(name)
        if driver and driver.journal.ended:
            return  # It is clearing up; the request waits for that.
        if command == "focus":
            self._spawn(self._focus(name))
        elif command == "resume":
            (driver or self._start(name, fresh=False)).resume(request["deadline"], request["url"])
        else:
            (driver or self._start(name, fresh=False)).stop()
            self._stopping[request["number"]] = name
            return
        with self.store.transaction(durable=False):
            self.store.finish_request(request["number"])

    def _start(self, name: str, *, fresh: bool = True) -> Driver:
        vendor, connection = (
            self.store.brief(name).vendor,
            self._connection(self.store.job(name).browser.endpoint),
        )
        if vendor not in self._queues:
            self._queues[vendor] = SendQueue(self.store, vendor)
        driver = Driver(self.store, name, connection, self._queues[vendor], self._notify_blocked)
        self._drivers[name], self._limits = driver, driver.settings.limits
        self._spawn(self._see_through(driver, told=None if fresh else driver.journal.session.ended_at))
        return driver

    async def _see_through(self, driver: Driver, told: float | None) -> None:
        """`told` is the time of an end that has been announced already."""
        name = driver.journal.id
        await driver.run()
        del self._drivers[name]
        self._notifying.append(name)
        with self.store.transaction(durable=False):
            for number in [number for number, session in self._stopping.items() if session == name]:
                self.store.finish_request(number)
                del self._stopping[number]
        self._spawn(self._announce(driver.journal, again=driver.journal.session.ended_at == told))

    async def _announce(self, journal: SessionJournal, *, again: bool) -> None:
        if not again:
            await notify(journal, self._limits.notify)
        self._notifying.remove(journal.id)
        if journal.id not in self._drivers and journal.id not in self._notifying:
            with self.store.transaction(durable=False):
                self.store.set_tidy(journal.id)
            self._sweep_due.set()

    def _notify_blocked(self, journal: SessionJournal) -> None:
        self._spawn(notify(journal, self._limits.notify))

    async def _focus(self, name: str) -> None:
        connection = self._connection(self.store.job(name).browser.endpoint)
        for target in self.store.tabs(name)[-1:]:
            with suppress(Unreadable):
                if await connection.reach():
                    await connection.show_tab(target)

    async def _sweep_always(self) -> None:
        while True:
            self._sweep_due.clear()
            await self._sweep()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sweep_due.wait(), _SWEEP_SECONDS)

    async def _sweep(self) -> None:
        for target, endpoint in self.store.stray_tabs(self._limits.kept_tabs):
            if await (connection := self._connection(endpoint)).reach():
                await close_tab(self.store, connection, target)

    async def _retire(self) -> None:
        """Our browser ends with the runner, unless it has a tab: a kept one, or a person's."""
        await self._sweep()
        with self.store.transaction(durable=False):
            for target, _ in self.store.stray_tabs(self._limits.kept_tabs):
                self.store.disown_tab(target)  # Its browser is gone.
        with suppress(Unreadable):
            if (own := self._connections.get(None)) and await own.reach() and not await own.targets():
                await own.quit()
                await asyncio.to_thread(close_own, self.store.home)
        for connection in self._connections.values():
            await connection.close()

    def _connection(self, endpoint: str | None) -> BrowserConnection:
        if endpoint not in self._connections:
            self._connections[endpoint] = BrowserConnection(self.store.home, endpoint)
        return self._connections[endpoint]

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(asyncio.create_task(work))

    def _load_limits(self) -> Limits:
        try:
            return load_settings(self.store.home).limits
        except UsageError:
            return default_settings().limits
