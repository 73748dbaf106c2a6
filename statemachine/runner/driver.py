"""One session from the store to its end: read, feed the machine, store the step, do what it says."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..browser.connection import BrowserConnection
from ..browser.tab import StepFailed, Unreadable
from ..core.machine import Step
from ..core.observation import Observation
from ..core.pacing import next_read
from ..errors import UsageError
from ..schema.catalog import load_vendor
from ..schema.settings import default_settings, load_settings
from ..store import Store, StoreError
from .journal import SessionJournal
from .owned_tab import OwnedTab
from .reader import Reader
from .send_queue import SendQueue

_DRAWN = ("queued", "sending", "stable")  # A background tab must not lag behind in these.


class Driver:
    def __init__(
        self,
        store: Store,
        name: str,
        link: BrowserConnection,
        line: SendQueue,
        blocked: Callable[[SessionJournal], None],
    ) -> None:
        self.line, self._blocked = line, blocked
        self._broken: str | None = None
        try:
            self.settings = load_settings(store.home)
            vendor = load_vendor(store.home, store.brief(name).vendor)
        except UsageError as error:
            self.settings, vendor, self._broken = default_settings(), None, str(error)
        self.journal = SessionJournal(
            store, name, self.settings.rules(continues=bool(vendor and vendor.continues))
        )
        self.reader = Reader(self.journal, link, vendor, self.settings) if vendor else None
        self.seat = self.reader.seat if self.reader else OwnedTab(store, link, name, lambda _: None)
        self._driving: asyncio.Task[None] | None = None
        self._stopped = False
        line.join(self.journal, self.reader.wake if self.reader else lambda: None)

    def stop(self) -> None:
        step = self.journal.feed(stop=time.time())
        if step.moved:
            self.journal.commit(step)
            self._stopped = True
            if self._driving:
                self._driving.cancel()

    def resume(self, deadline: float, url: str | None = None) -> None:
        if self.journal.session.state not in ("complete", "cancelled"):
            self.journal.commit(self.journal.feed(resume=time.time(), deadline=deadline))
            self.seat.keep(False)
            if self.reader:
                self.reader.wake()

    async def run(self) -> None:
        try:
            if not self.journal.ended:
                self._driving = asyncio.create_task(self._drive())
                await asyncio.wait([self._driving])
                if not self._driving.cancelled():
                    self._driving.result()
        finally:
            self.line.leave(self.journal.id)
        await self._leave_page()
        if self.journal.session.state == "timeout-failed":
            self.seat.keep(True)
        else:
            await self.seat.close()

    async def _drive(self) -> None:
        if self.reader is None:
            return self._fail("bad-vendor-file", self._broken)
        try:
            await self._follow(self.reader)
        except StepFailed as failure:
            self._fail(failure.reason, failure.detail)
        except StoreError:
            raise
        except Exception as error:
            logging.exception("session %s", self.journal.id)
            self.journal = SessionJournal(self.journal.store, self.journal.id, self.journal.machine.rules)
            self._fail("internal-error", f"{type(error).__name__}: {error}")

    async def _follow(self, reader: Reader) -> None:
        journal, pace, action = self.journal, self.settings.reading_pace(), None
        while True:
            step = journal.feed(read=(await self._observe(reader, action == "capture")).to_json())
            if step.facts.seen.throttled or step.reason == "rate-limited":
                self.line.cool_down()
            if journal.ended:
                return await self._end(reader, step)
            if (action := step.action) == "click":
                self.line.clicked()
            journal.commit(step, **self._models(reader))
            if (
                step.moved
                and step.state == "blocked"
                and (journal.memory.clicked or step.reason != "signed-out")
            ):
                self._blocked(journal)
                await self.seat.show()
            if tab := self.seat.tab:
                await tab.keep_drawing(step.state in _DRAWN)
            if action:
                await reader.act(action)
            if step.state in ("streaming", "stable") and not (
                action or (step.moved and step.state == "stable")
            ):
                await reader.keep_partial(step)
            if delay := next_read(step, pace):
                await reader.pause(delay)

    async def _observe(self, reader: Reader, extract: bool) -> Observation:
        journal, line = self.journal, self.line
        if journal.memory.clicked:
            return await reader.look(extract=extract)
        if journal.start is None and journal.session.parent not in line:
            self._choose_start(reader)
        limits = reader.vendor.pace, self.settings.limits.cool_down
        if not line.has_slot(journal.id) and (cause := line.admit(journal.id, *limits)):
            return reader.idle(cause)
        seen = await reader.look()
        # Asked after the read, so that nothing can come between this verdict and the click.
        opening = seen.page == "lost" and not journal.memory.tries
        return replace(seen, waiting_for=None if opening else line.admit(journal.id, *limits))

    def _choose_start(self, reader: Reader) -> None:
        journal, parent = self.journal, self.journal.session.parent
        url = journal.store.brief(parent).url if parent else journal.job.url
        if url is None:
            raise StepFailed("no-conversation", f"{parent} ended without an address")
        journal.start_at(url, reader.vendor.conversation_id(url))

    async def _end(self, reader: Reader, step: Step) -> None:
        journal, chat, fields = self.journal, reader.chat, self._models(reader)
        if step.state == "complete":
            assert chat.answer
            unverified = ("model-unverified",) if chat.draft.wanted and not chat.served else ()
            fields |= {
                "warnings": step.warnings + unverified + chat.answer.warnings,
                "method": chat.answer.method,
            }
            return journal.commit(step, answer=chat.answer.text, files=chat.answer.files, **fields)
        await reader.keep_partial(step)
        if step.facts.seen.page == "unknown" and not step.facts.seen.wall and (tab := self.seat.tab):
            with suppress(Unreadable, OSError):
                await chat.save_page(tab, journal.store.home.saved_page(journal.id))
        fields["detail"] = reader.failure.detail if reader.failure else chat.detail
        return journal.commit(step, **fields, **({"sent": "no"} if reader.withheld else {}))

    def _fail(self, reason: str, detail: str | None) -> None:
        while not self.journal.ended:
            step = self.journal.feed(read=Observation(time.time(), "lost", error=reason).to_json())
            self.journal.commit(step, detail=detail if self.journal.ended else None)

    def _models(self, reader: Reader) -> dict[str, Any]:
        selected = reader.chat.draft.selected
        return {
            "selected_model": selected.get("model"),
            "selected_effort": selected.get("effort"),
            "served_model": reader.chat.served or self.journal.session.served_model,
        }

    async def _leave_page(self) -> None:
        if not (self.reader and self.seat.target and await self.seat.link.reach() and (tab := self.seat.tab)):
            return
        with suppress(Unreadable):
            if self._stopped and self.journal.memory.clicked:
                await self.reader.press_stop(tab)
            if not self.journal.memory.committed:
                await self.reader.chat.discard_draft(tab)
            await tab.keep_drawing(False)
