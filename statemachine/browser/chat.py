"""One session's view of its page: observations out, the chart's actions in."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.identity import host_of
from ..core.observation import Observation
from ..schema.settings import Settings
from ..schema.vendor import Vendor, plain
from . import capture
from .anchor import Anchor
from .composer import Composer, Draft
from .controls import click, selecting
from .reading import Reading, interpret
from .tab import StepFailed, Tab, Unreadable

_HISTORY_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Others:
    """What other sessions of this vendor have claimed."""

    turns: Callable[[str | None], list[str]]  # their turn ids in a conversation, oldest first
    own: Callable[[str], bool]  # whether a conversation is theirs


class Chat:
    def __init__(
        self, vendor: Vendor, settings: Settings, draft: Draft, anchor: Anchor, folder: Path, others: Others
    ) -> None:
        self.vendor, self.settings, self.draft, self.anchor = vendor, settings, draft, anchor
        self.folder, self.others = folder, others
        self.start = ""  # the address at which the prompt is to be sent
        self.clicked = False
        self.detail: str | None = None
        self.served: str | None = None
        self.answer: capture.Capture | None = None  # from the latest read, if it extracted one
        self._reading: Reading | None = None
        self._seen: dict[str, Any] = {}
        self._composer: Composer | None = None
        self._history: tuple[object, float] = (None, 0)
        self._notice: str | None = None
        self._old_notice: str | None = None
        self._scrolls = 0

    # Reading

    async def read(self, tab: Tab, *, extract: bool = False) -> Observation:
        """Raises Unreadable."""
        self.answer = None
        seen = await self._probe(tab, extract)
        at, reading = time.time(), interpret(self.vendor, seen)
        if seen["document"] != self._seen.get("document") or seen["layout"] != self._seen.get("layout"):
            self._composer = None
        self._seen, self._reading, self.detail = seen, reading, reading.detail
        observation = Observation(
            at,
            reading.page,
            document=seen["document"],
            conversation=self._conversation(seen["url"]),
            wall=reading.wall,
            throttled=reading.throttled,
            signs=reading.signs,
            recovering=seen.get("recovering", 0),
        )
        if not self.clicked:
            return await self._before_click(observation, seen)
        if exchange := seen.get("exchange"):
            observation = await self._exchange(tab, observation, reading, exchange)
        return self._with_notice(observation, reading)

    def moved(self, url: str) -> None:
        """The first durable address that the sending page takes is probably ours."""
        if not self.clicked or self.anchor.address:
            return
        conversation = self._conversation(url)
        if conversation and conversation not in self.anchor.linked and not self.others.own(conversation):
            self.anchor.address = url

    async def partial(self, tab: Tab, *, final: bool) -> str:
        if not final:
            return str(await tab.call("partial"))
        seen = await capture.extract(tab, self._target(), recover=False)
        return (await capture.convert(seen["answer"])).text if "answer" in seen else ""

    async def ended_in(self, tab: Tab) -> bool | None:
        """Whether another tab shows our exchange as finished, or None if it does not show it."""
        seen = await tab.call("probe", self._target())
        if "users" in seen and (index := self._pick(seen, sending_page=False)) is not None:
            seen = await tab.call("probe", {"pick": index})
        if "exchange" not in seen:
            return None
        reading = interpret(self.vendor, seen)
        return seen["exchange"]["finished"] and not (reading.signs or reading.wall or reading.error)

    async def _probe(self, tab: Tab, extract: bool) -> dict[str, Any]:
        anchor = self.anchor
        if not self.clicked:
            return dict(await tab.call("probe", None))
        target = self._target()
        seen = await (capture.extract(tab, target, recover=True) if extract else tab.call("probe", target))
        sending_page = seen["document"] == anchor.document
        if sending_page:
            self.moved(seen["url"])
        if "users" in seen and (index := self._pick(seen, sending_page)) is not None:
            picked = await tab.call("probe", {"pick": index})
            # While our own request is still open, a turn that has already finished is an older one.
            older = tab.request == "open" and picked.get("exchange", {}).get("finished") and anchor.count
            if not older or anchor.seen or interpret(self.vendor, picked).signs:
                seen = picked
        if "anchor" in seen:
            conversation, known = self._conversation(seen["url"]), self._conversation(anchor.address)
            if self._provisional(seen, seen["anchor"]["id"]) or (anchor.certain and conversation != known):
                return {**seen, "exchange": None}
            anchor.seen, anchor.id = True, seen["anchor"]["id"]
            anchor.reply = seen["anchor"]["reply"] or anchor.reply
            if conversation:
                anchor.address, anchor.certain = seen["url"], True
        return dict(seen)

    def _target(self) -> dict[str, Any]:
        return {"id": self.anchor.id, "reply": self.anchor.reply, "seen": self.anchor.seen}

    def _pick(self, seen: dict[str, Any], sending_page: bool) -> int | None:
        conversation, expected = self._conversation(seen["url"]), self._conversation(self.anchor.address)
        if conversation != expected or not (sending_page or conversation):
            return None
        taken = self.others.turns(conversation)
        return self.anchor.pick(
            self.draft.prompt, seen["users"], seen["count"], taken, undisturbed=sending_page
        )

    def _provisional(self, seen: dict[str, Any], turn: str | None) -> bool:
        rule = self.vendor.layouts[seen["layout"]].turns.id
        return bool(turn and rule and rule.provisional and re.search(rule.provisional, turn))

    def _conversation(self, url: str | None) -> str | None:
        on_site = url and (host_of(url) in self.vendor.hosts or host_of(url) == host_of(self.start))
        return self.vendor.conversation_id(url) if url and on_site else None

    async def _before_click(self, observation: Observation, seen: dict[str, Any]) -> Observation:
        users, here = seen.get("users", []), observation.conversation
        wanted = self._conversation(self.start)
        if (mounted := (seen["document"], here, users)) != self._history[0]:
            self._history = mounted, observation.at
        steady = observation.at - self._history[1]
        elsewhere = here != wanted and bool(wanted or users)
        # Sites pass through other addresses as they load, and some give a new chat its id at once.
        if not (elsewhere and seen["editor"] and steady >= _HISTORY_SECONDS):
            observation = replace(observation, conversation=wanted)
        if not seen["editor"] or elsewhere:
            return observation
        if here:  # A conversation fills in gradually, and its old turns must all be in the baseline.
            latest = self.others.turns(here)[-1:]
            mounted_latest = bool(latest) and latest[0] in [turn["id"] for turn in users]
            missing = wanted and (not users or (latest and not mounted_latest))
            if steady < (
                self.settings.patience.ready if missing else 0 if mounted_latest else _HISTORY_SECONDS
            ):
                return observation
        self.anchor.baseline(users, seen["count"], seen["document"])
        self.anchor.linked = sorted(
            {each for url in seen["links"] if (each := self._conversation(url))} - {here}
        )
        drafted = self._composer is not None and await self._composer.ready()
        return replace(observation, composer=True, draft=drafted)

    async def _exchange(
        self, tab: Tab, observation: Observation, reading: Reading, exchange: dict[str, Any]
    ) -> Observation:
        assert reading.layout
        self.served, self._scrolls = exchange["served"], 0
        flaw = reading.flaw or self._wrong_model()
        if "answer" in self._seen and not (flaw or reading.signs):
            flaw = await self._capture(tab)
        return replace(
            observation,
            anchored=True,
            finished=exchange["finished"],
            confirmed=exchange["confirmed"],
            own_window=None if reading.layout.finished else reading.layout.window,
            request=tab.request if observation.document == self.anchor.document else None,
            chars=exchange["chars"],
            media=exchange["media"],
            digest=exchange["digest"],
            placeholder=reading.placeholder,
            captured=self.answer is not None,
            error=reading.error,
            flaw=flaw,
        )

    async def _capture(self, tab: Tab) -> str | None:
        answer = await capture.take(tab, self._seen, self.vendor, self.settings, self.folder / "files")
        self.answer, self.detail = None if answer.flaw else answer, answer.detail
        return answer.flaw

    def _wrong_model(self) -> str | None:
        if not (self.served and self.draft.selected):
            return None
        labels, lesser = list(self.draft.selected.values()), self.vendor.lesser_models
        patterns = [pattern for label in labels if (pattern := self.vendor.alias(label).served)]
        fallback = (
            lesser and re.search(lesser, self.served) and not re.search(lesser, plain(" ".join(labels)))
        )
        if fallback or not all(re.search(pattern, self.served) for pattern in patterns):
            self.detail = f"selected {' '.join(labels)}, served {self.served}"
            return "wrong-model"
        return None

    def _with_notice(self, observation: Observation, reading: Reading) -> Observation:
        """A toast fades, so it is remembered until the answer is seen to go on without it."""
        ours = observation.anchored or observation.document == self.anchor.document
        if reading.notice is None:
            self._old_notice = None
            self._notice = None if observation.signs and observation.anchored else self._notice
        elif ours and reading.notice != self._old_notice:
            self._notice = reading.notice
        if self._notice is None or not ours or observation.error or observation.flaw:
            return observation
        self.detail = self._notice
        withdrawn = self.anchor.seen and not observation.anchored and not observation.signs
        return replace(
            observation, flaw="site-error", error="site-error" if withdrawn else None, captured=False
        )

    # Acting

    async def compose(self, tab: Tab) -> None:
        assert self._reading and self._reading.layout
        upload = self.settings.limits.upload
        self._composer = self._composer or Composer(tab, self._reading.layout, self.draft, upload)
        await self._composer.write()
        self.anchor.echo = None if self._composer.written == self.draft.prompt else self._composer.written

    async def click(self, tab: Tab) -> None:
        assert self._composer and self._reading
        self._old_notice = self._reading.notice
        if self.vendor.request:
            tab.watch_request(self.vendor.request)
        await self._composer.send()

    async def scroll(self, tab: Tab) -> None:
        """To the end first, where a new turn is; then back through older ones."""
        self._scrolls += 1
        await tab.scroll(1000 if self._scrolls % 20 in (1, 2) else -2)

    async def press_stop(self, tab: Tab) -> Observation:
        """Only where our own exchange is the one in flight."""
        observation = await self.read(tab)
        layout = self._reading and self._reading.layout
        ours = observation.anchored or observation.document == self.anchor.document
        if ours and layout and layout.composer.stop and await click(tab, selecting(layout.composer.stop), 1):
            await tab.changed(1)
        return observation

    async def discard_draft(self, tab: Tab) -> None:
        if self._composer:
            with suppress(Unreadable, StepFailed):
                await self._composer.discard()

    async def save_page(self, tab: Tab, path: Path) -> None:
        outline = await tab.call("skeleton")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(outline, encoding="utf-8")
