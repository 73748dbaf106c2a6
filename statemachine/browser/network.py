"""Passes one tab's traffic to the request witness. It only listens, and nothing that it hears is stored."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core.observation import Request
from ..core.snapshot import Traffic
from ..core.traffic import Patterns, Witness
from .tab import Tab, Unreadable

Event = dict[str, Any]
_KINDS = ("Fetch", "XHR", "EventSource")
_BUFFERS = {"maxResourceBufferSize": 1 << 20, "maxTotalBufferSize": 4 << 20, "maxPostDataSize": 1 << 16}


class NetworkListener:
    """It lasts as long as its tab, so that one kept for `resume` is still heard."""

    def __init__(self, tab: Tab, patterns: Patterns) -> None:
        self._tab, self._patterns = tab, patterns
        self._witness: Witness | None = None  # once a document is heard from its start, or from the click
        self._started = False
        self._ours: str | None = None  # the conversation that `start` was given
        self._rejoining: str | None = None  # that one, or else the one that the page was loaded at
        self._refusal: int | None = None
        self._loads: set[str] = set()  # requests for the page or its conversation
        # The browser must be asked for bodies, so events wait their turn behind those calls.
        self._events: asyncio.Queue[tuple[str, Event]] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._early: dict[str, asyncio.Task[Event]] = {}
        self._streaming: set[str] = set()
        self._begun: set[str] = set()  # open requests whose start was heard
        for name in _HANDLED:
            tab.on(f"Network.{name}", lambda event, name=name: self._queue(name, event))  # type: ignore[misc]

    async def start(self, conversation: str | None) -> None:
        """`conversation`: the one that later loads rejoin, or "" if unknown. None before the click."""
        self._ours = self._rejoining = conversation
        self._started = True
        await self._tab.send("Network.enable", **_BUFFERS)

    async def expect(self, prompt: str) -> None:
        self._witness = self._witness or Witness(self._patterns)
        if not self._started:  # The tab was opened by an earlier session or runner.
            await self.start(None)
        if self._witness.used:
            self._witness = self._witness.for_next_prompt()
        self._witness.expect(prompt)
        self._ours = self._rejoining = ""

    async def facts(self) -> Traffic:
        """All that was heard up to now."""
        if self._worker:
            await asyncio.wait([self._worker], timeout=self._tab.limit)
        facts = self._witness.facts if self._witness else Traffic(request=Request.UNHEARD)
        return replace(facts, refusal=self._refusal)

    def _queue(self, name: str, event: Event) -> None:
        if name == "responseReceived" and event["type"] in _KINDS and self._wanted(event):
            asking = self._tab.send("Network.streamResourceContent", requestId=event["requestId"])
            self._early[event["requestId"]] = asyncio.create_task(asking)
        self._events.put_nowait((name, event))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    def _wanted(self, event: Event) -> bool:
        """Asked at once, before the witness may have seen the request: a stream does not wait."""
        streams = event["response"]["mimeType"] == "text/event-stream"
        witness = self._witness
        return self._patterns.is_saved(event["response"]["url"], self._rejoining) or bool(
            witness
            and self._rejoining is not None
            and (streams or witness.expecting or witness.reads(event["requestId"]))
        )

    async def _work(self) -> None:
        before = self._witness and self._witness.facts
        while not self._events.empty():
            name, event = self._events.get_nowait()
            with suppress(Unreadable):
                await _HANDLED[name](self, event["requestId"], event)
        if before != (self._witness and self._witness.facts):
            self._tab.wake()

    async def _requested(self, id: str, event: Event) -> None:
        request = event["request"]
        self._begun.add(id)
        if event.get("type") == "Document" and event.get("frameId") == self._tab.target:
            self._loads, self._refusal = {id}, None
            if self._ours == "":
                self._rejoining = self._patterns.conversation_at(request["url"]) or ""
        elif event.get("type") in _KINDS and (witness := self._witness):
            witness.opened(id, request["url"])
            if self._rejoining and self._rejoining in request["url"]:
                self._loads.add(id)
            if request.get("hasPostData") and witness.expecting:
                entries = (
                    base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ())
                )
                body = b"".join(entries).decode(errors="replace")
                witness.sent(
                    id, body or (await self._tab.send("Network.getRequestPostData", requestId=id))["postData"]
                )

    async def _responded(self, id: str, event: Event) -> None:
        status, early = event["response"]["status"], self._early.pop(id, None)
        if id in self._loads and (status >= 500 or status == 429):
            self._refusal = status
        if id in self._loads and event["type"] == "Document":
            self._new_document()
        if not (witness := self._witness):
            return
        witness.answered(id, status)
        data = b""
        if early:
            try:
                data = base64.b64decode((await early)["bufferedData"])
                self._streaming |= (
                    {id} if witness.reads(id) or "event-stream" in event["response"]["mimeType"] else set()
                )
            except Unreadable:  # It has ended already.
                if witness.reads(id):
                    whole = await self._tab.send("Network.getResponseBody", requestId=id)
                    data = (
                        base64.b64decode(whole["body"]) if whole["base64Encoded"] else whole["body"].encode()
                    )
        if id in self._streaming or witness.reads(id):
            witness.received(id, 0, data)

    async def _data(self, id: str, event: Event) -> None:
        if self._witness:
            if id not in self._begun:
                self._witness.joined(id, socket=False)
            data = base64.b64decode(event.get("data", "")) if id in self._streaming else b""
            self._witness.received(id, event["dataLength"], data)

    async def _closed(self, id: str, event: Event) -> None:
        failed = event.get("errorText", "net::ERR_ABORTED") != "net::ERR_ABORTED" and not event.get(
            "canceled"
        )
        if failed and id in self._loads:
            self._refusal = 0
            if event["type"] == "Document":
                self._new_document()
        self._streaming.discard(id)
        self._loads.discard(id)
        if self._witness:
            if failed and id not in self._begun:
                self._witness.joined(id, socket=False)
            self._witness.closed(id, failed=failed, aborted="errorText" in event and not failed)
        self._begun.discard(id)

    async def _socket(self, id: str, event: Event) -> None:
        if self._witness:
            self._witness.opened(id, event["url"], socket=True)

    async def _frame_sent(self, id: str, event: Event) -> None:
        if self._witness and self._witness.expecting:
            self._witness.joined(id, socket=True)
            self._witness.sent(id, _payload(event).decode(errors="replace"))

    async def _frame_received(self, id: str, event: Event) -> None:
        if self._witness:
            self._witness.joined(id, socket=True)
            self._witness.received(id, len(payload := _payload(event)), payload)

    def _new_document(self) -> None:
        self._witness, self._streaming = Witness(self._patterns), set()
        if self._rejoining is not None:
            self._witness.rejoin(self._rejoining)


def listener_of(tab: Tab, patterns: Patterns) -> NetworkListener:
    if not isinstance(tab.listener, NetworkListener):
        tab.listener = NetworkListener(tab, patterns)
    return tab.listener


def _payload(event: Event) -> bytes:
    frame = event["response"]
    return bytes(
        frame["payloadData"].encode(errors="replace")
        if frame["opcode"] == 1
        else base64.b64decode(frame["payloadData"])
    )


_HANDLED = {
    "requestWillBeSent": NetworkListener._requested,
    "responseReceived": NetworkListener._responded,
    "dataReceived": NetworkListener._data,
    "loadingFinished": NetworkListener._closed,
    "loadingFailed": NetworkListener._closed,
    "webSocketCreated": NetworkListener._socket,
    "webSocketFrameSent": NetworkListener._frame_sent,
    "webSocketFrameReceived": NetworkListener._frame_received,
    "webSocketClosed": NetworkListener._closed,
}
