"""The one tab that a session owns. Ownership is stored before the tab is used, and until it is gone."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..browser.connection import BrowserConnection
from ..browser.tab import Tab, Unreadable
from ..browser.tab_history import History
from ..store import Store


class OwnedTab:
    def __init__(
        self, store: Store, link: BrowserConnection, session: str, prepare: Callable[[Tab], None]
    ) -> None:
        self.link, self._store, self._session, self._prepare = link, store, session, prepare
        self.target = next(reversed(store.tabs(session)), None)
        self._prepared: Tab | None = None

    @property
    def tab(self) -> Tab | None:
        tab = self.link.tab(self.target) if self.target else None
        if tab and tab is not self._prepared:
            self._prepared = tab
            self._prepare(tab)
        return tab

    async def history(self) -> History | None:
        return await self.link.history(self.target) if self.target else None

    async def open(self, url: str, limit: float) -> str | None:
        """Loads `url` in a new tab, in place of the old one. Returns the network error, if any."""
        self.target = await self._create()
        await asyncio.gather(self.link.wait_for_tab(self.target), self._close_others())
        if (tab := self.tab) is None:
            raise Unreadable("the new tab was closed")
        return await tab.navigate(url, limit)

    async def try_another(self, url: str, limit: float, better: Callable[[Tab], Awaitable[bool]]) -> None:
        """Loads `url` in a second tab, and keeps whichever is `better`. A person may be busy in the first."""
        try:
            tab = await self.link.wait_for_tab(await self._create())
            self._prepare(tab)
            if not await tab.navigate(url, limit) and await better(tab):
                self.target = tab.target
        finally:
            await self._close_others()

    async def show(self) -> None:
        with suppress(Unreadable):
            if self.target:
                await self.link.show_tab(self.target)

    def keep(self, kept: bool) -> None:
        if self.target:
            with self._store.transaction(durable=False):
                self._store.own_tab(
                    self.target, self._session, self.link.endpoint, time.time() if kept else None
                )

    async def close(self) -> None:
        """A tab that cannot be closed now stays on record, for the supervisor."""
        self.target = None
        if self._store.tabs(self._session) and await self.link.reach():
            await self._close_others()

    async def _create(self) -> str:
        async def create_and_record() -> str:
            target = await self.link.create_tab()
            with self._store.transaction(durable=False):
                self._store.own_tab(target, self._session, self.link.endpoint)
            return target

        return await asyncio.shield(create_and_record())

    async def _close_others(self) -> None:
        for target in self._store.tabs(self._session):
            if target != self.target:
                await close_tab(self._store, self.link, target)


async def close_tab(store: Store, link: BrowserConnection, target: str) -> None:
    with suppress(Unreadable):
        await link.close_tab(target)
        with store.transaction(durable=False):
            store.disown_tab(target)
