"""A session's dealings with the browser: one observation, one action, or a wait for something new."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..browser.chat import Chat, Others
from ..browser.composer import Draft
from ..browser.connection import BrowserConnection
from ..browser.controls import until
from ..browser.launch import BrowserBusy, NoBrowser
from ..browser.reading import interpret, probe_spec
from ..browser.tab import StepFailed, Tab, Unreadable
from ..browser.tab_history import History
from ..core.guards import ready
from ..core.machine import Step
from ..core.observation import Observation
from ..schema.settings import Settings
from ..schema.vendor import Vendor
from .journal import SessionJournal
from .owned_tab import OwnedTab

_LAUNCH_TRIES = 3
_WAKE_BURST = 8  # Early wakes beyond this many are held to `pace.fastest`.
_PARTIAL_CHARS_PER_SECOND = 20_000


class Reader:
    def __init__(
        self, journal: SessionJournal, link: BrowserConnection, vendor: Vendor, settings: Settings
    ) -> None:
        self.journal, self.vendor, self.settings = journal, vendor, settings
        self.seat = OwnedTab(journal.store, link, journal.id, self._prepare)
        folder = journal.store.home.folder(journal.id)
        self.chat = Chat(vendor, settings, self._draft(), journal.anchor, folder, self._others())
        self.failure: StepFailed | None = None
        self.withheld = False  # Send was never pressed after all.
        self._woken = asyncio.Event()
        self._wakes_paid_until = 0.0
        self._reached = journal.memory.tries > 0 or journal.memory.clicked
        self._refusals = 0
        self._partial = ("", 0.0)  # its digest, and when the next is due

    def wake(self) -> None:
        self._woken.set()

    def idle(self, cause: str) -> Observation:
        """A session that must wait for its turn leaves the browser alone."""
        self._woken.clear()
        return Observation(time.time(), "lost", waiting_for=cause)

    async def look(self, *, extract: bool = False) -> Observation:
        self._woken.clear()
        link, memory = self.seat.link, self.journal.memory
        seen = await self._read(extract) if await self._connect() else Observation(time.time(), "no-browser")
        # A step that failed because the page changed under it is simply taken again.
        disturbed = seen.wall or seen.throttled or (memory.document and seen.document != memory.document)
        if (
            self.failure
            and self.failure.reason not in ("no-browser", "site-unreachable")
            and not memory.clicked
        ):
            self.failure = None if disturbed else self.failure
        return replace(
            seen,
            reopenable=self.journal.anchor.address is not None,
            attended=link.attended,
            error=self.failure.reason if self.failure else seen.error,
        )

    async def act(self, action: str) -> None:
        try:
            async with asyncio.timeout(self._time_for(action)):
                await self._act(action)
        except StepFailed as failure:
            self.failure, self.withheld = failure, action == "click"
        except (Unreadable, TimeoutError) as error:
            self.journal.note(f"{action} did not finish: {str(error) or 'the deadline passed'}")

    async def pause(self, seconds: float) -> None:
        """Ends early if the page has changed. A page that always changes is read at a bounded rate."""
        due, tab = time.monotonic() + seconds, self.seat.tab
        waits: list[asyncio.Future[Any]] = [asyncio.ensure_future(self._woken.wait())]
        if tab:
            waits.append(asyncio.ensure_future(self._change(tab, seconds)))
        try:
            woken, _ = await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        if woken:
            now, cost = time.monotonic(), self.settings.pace.fastest
            self._wakes_paid_until = max(self._wakes_paid_until, now) + cost
            await asyncio.sleep(min(due, self._wakes_paid_until - _WAKE_BURST * cost) - now)

    async def keep_partial(self, step: Step) -> None:
        seen, tab, (digest, due) = step.facts.seen, self.seat.tab, self._partial
        final = self.journal.ended
        if tab and seen.chars and ready(step.facts) and (final or (seen.digest != digest and seen.at >= due)):
            self._partial = seen.digest, seen.at + 0.5 + seen.chars / _PARTIAL_CHARS_PER_SECOND
            with suppress(Unreadable):
                self.journal.save_partial(await self.chat.partial(tab, final=final))

    async def press_stop(self, tab: Tab) -> None:
        self._brief()
        if (await self.chat.press_stop(tab)).chars:
            self.journal.save_partial(await self.chat.partial(tab, final=True))

    def _brief(self) -> None:
        self.chat.start, self.chat.clicked = self.journal.start or "", self.journal.memory.clicked

    async def _change(self, tab: Tab, seconds: float) -> None:
        if not await tab.changed(seconds):
            await self._woken.wait()

    async def _connect(self) -> bool:
        """A browser that was there once is waited for. One that never was is an error."""
        link = self.seat.link
        self._reached |= link.lost_at >= self.journal.session.created_at
        try:
            await link.ensure(self.journal.job.browser, self.settings)
        except NoBrowser as error:
            self._refusals += not isinstance(error, BrowserBusy)
            if not self._reached and self._refusals >= (1 if link.endpoint else _LAUNCH_TRIES):
                self.failure = StepFailed("no-browser", str(error))
            return False
        self._reached = True
        return True

    async def _read(self, extract: bool) -> Observation:
        self._brief()
        try:
            if tab := self.seat.tab:
                seen = await self.chat.read(tab, extract=extract)
                if seen.document != self.journal.anchor.document and not self.journal.anchor.address:
                    # Some sites load a new document on sending; none does once it has shown our turn.
                    await self._look_back(but_current=self.journal.anchor.seen)
                return seen
            history = await self._look_back()
            # A hung tab is all there is, unless a new one can go on from its address.
            if (
                history
                and not history.crashed
                and not (self.journal.anchor.address and self.vendor.continues)
            ):
                return Observation(time.time(), "unreadable")
        except Unreadable:
            await self.seat.link.verify()
            if self.seat.tab or not self.seat.link.connected:
                return Observation(time.time(), "unreadable")
        return Observation(time.time(), "lost")

    async def _look_back(self, *, but_current: bool = False) -> History | None:
        """The tab may have taken the conversation's address while no runner was looking."""
        history = await self.seat.history() if self.chat.clicked else None
        for url in history.addresses if history else ():
            if history and not (but_current and url == history.current):
                self._moved(url)
        return history

    def _time_for(self, action: str) -> float | None:
        before_click = action in ("open", "compose")
        return max(0, self.journal.memory.deadline - time.time()) if before_click else None

    async def _act(self, action: str) -> None:
        journal, load = self.journal, self.settings.patience.load
        if action == "open":
            assert journal.start
            if (error := await self.seat.open(journal.start, load)) and self.seat.tab:
                raise StepFailed("site-unreachable", f"{journal.start} gave {error}")
        elif action in ("reopen", "recheck"):
            assert journal.anchor.address
            if action == "reopen":
                await self.seat.open(journal.anchor.address, load)
            else:
                better = self._unwalled if journal.session.state == "blocked" else self._ended
                await self.seat.try_another(journal.anchor.address, load, better)
        elif (tab := self.seat.tab) and action != "capture":  # The next read does that.
            self._brief()
            await {"compose": self.chat.compose, "click": self.chat.click, "scroll": self.chat.scroll}[
                action
            ](tab)

    async def _unwalled(self, tab: Tab) -> bool:
        async def decided() -> bool:
            with suppress(Unreadable):
                seen = await tab.call("probe", None)
                return bool(seen.get("count") or interpret(self.vendor, seen).wall)
            return False

        await until(decided, self.settings.patience.ready)
        reading = interpret(self.vendor, await tab.call("probe", None))
        return reading.page == "known" and not reading.wall

    async def _ended(self, tab: Tab) -> bool:
        async def mounted() -> bool:
            with suppress(Unreadable):
                return await self.chat.ended_in(tab) is not None
            return False

        if not await until(mounted, self.settings.patience.ready):
            return False
        await asyncio.sleep(self.settings.windows.marker)  # In-flight signs can mount after the turn.
        return bool(await self.chat.ended_in(tab))

    def _prepare(self, tab: Tab) -> None:
        tab.own(probe_spec(self.vendor), self.settings.limits.call, self.wake, self._moved)

    def _moved(self, url: str) -> None:
        self.chat.moved(url)
        self.journal.save_address()

    def _draft(self) -> Draft:
        session, uploads = self.journal.session, self.journal.store.home.uploads(self.journal.id)
        alias = self.vendor.alias(session.model)
        wanted = {"model": alias.model, "effort": session.effort or alias.effort}
        selected = {"model": session.selected_model, "effort": session.selected_effort}
        return Draft(
            session.prompt,
            [uploads / name for name in self.journal.job.uploads],
            {kind: label for kind, label in wanted.items() if label},
            {kind: label for kind, label in selected.items() if label},
        )

    def _others(self) -> Others:
        store, session = self.journal.store, self.journal.session

        def sessions(conversation: str | None) -> list[str]:
            found = store.in_conversation(session.vendor, conversation) if conversation else []
            return [each for each in found if each != session.id]

        def turns(conversation: str | None) -> list[str]:
            anchors = (store.progress(each).get("anchor", {}) for each in sessions(conversation))
            return [anchor["id"] for anchor in anchors if anchor.get("id")]

        return Others(turns, lambda conversation: bool(sessions(conversation)))
