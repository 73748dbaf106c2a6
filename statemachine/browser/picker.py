"""Choosing a model or an effort, and proving the choice."""

import re
from collections.abc import AsyncIterator
from fnmatch import fnmatchcase

from ..schema.match import Match
from ..schema.menus import Choice, Slider
from ..schema.vendor import plain
from .controls import Control, click, until
from .tab import StepFailed, Tab

_MOUNT_SECONDS = 10  # The trigger can mount long after the composer.
_MENU_SECONDS = 3
_MAX_POSITIONS = 20


class Picker:
    def __init__(self, tab: Tab, choice: Choice | None, kind: str, wanted: str) -> None:
        if choice is None:
            raise StepFailed("model-unavailable", f"this page has no {kind} picker")
        self.tab, self.choice, self.kind, self.wanted = tab, choice, kind, wanted

    async def choose(self) -> None:
        try:
            if self.choice.slider:
                await self._slide(self.choice.slider)
            else:
                await self._pick()
        finally:
            await self._close()

    async def prove(self) -> str:
        """The label that the reopened picker shows as chosen."""
        try:
            if self.choice.slider:
                await self._open_slider(self.choice.slider)
                current = await self._position(self.choice.slider)
            else:
                current = await self._selected()
        finally:
            await self._close()
        current = current or await self._shown()
        if current and self._fits(current):
            return self._name(current)
        shows = f"shows {self._name(current)!r}" if current else "does not show its choice"
        raise StepFailed("model-unproven", f"asked for {self.wanted!r}, but the {self.kind} picker {shows}")

    async def _pick(self) -> None:
        offered: list[Control] = []
        async for options in self._lists():
            offered += options
            if option := next(filter(self._fits, options), None):
                if option["disabled"]:
                    raise self._unavailable(f"is disabled ({option['note'] or 'no reason given'})", offered)
                self.wanted = self._name(option)
                if not option["selected"]:
                    await until(lambda: self.tab.click(option["index"]), _MENU_SECONDS)
                return
        raise self._unavailable("is not offered", offered)

    async def _selected(self) -> Control | None:
        other = None
        async for options in self._lists():
            for option in options:
                if option["selected"] and self._fits(option):
                    return option
                other = option if option["selected"] else other
        return other

    async def _lists(self) -> AsyncIterator[list[Control]]:
        """The options behind `open`, then those behind each of `more`."""
        *leading, last = self.choice.open
        for more in (None, *self.choice.more):
            await self._close()
            for step in [*leading, last] if more else leading:
                await self._click(step)
            if more or leading:
                await until(self._options, 0.3)
            known = {option["index"] for option in await self._options()}
            if more is None:
                await self._click(last)
            elif not await click(self.tab, more, 0.3):
                continue
            yield await until(lambda: self._options(but=known), _MENU_SECONDS)  # noqa: B023

    async def _options(self, but: set[int] | None = None) -> list[Control]:
        choice = self.choice
        found = await self.tab.call(
            "list", choice.options, {"selected": choice.selected, "value": choice.value}
        )
        return [each for each in found if each["pieces"] and each["index"] not in (but or ())]

    async def _slide(self, slider: Slider) -> None:
        start = await self._open_slider(slider)
        if (here := await self._position(slider)) and self._fits(here):
            return
        for _ in range(_MAX_POSITIONS):
            if not await self._nudge(slider, "ArrowLeft"):
                break
        offered = []
        for _ in range(_MAX_POSITIONS):
            if here := await self._position(slider):
                if self._fits(here):
                    return
                offered.append(here)
            if not await self._nudge(slider, "ArrowRight"):
                break
        while await self._value(slider) != start and await self._nudge(slider, "ArrowLeft"):
            pass
        raise self._unavailable("is locked or not offered", offered)

    async def _open_slider(self, slider: Slider) -> str:
        for step in self.choice.open:
            await self._click(step)
        if not (value := await until(lambda: self._value(slider), _MENU_SECONDS)):
            raise StepFailed("model-unavailable", f"the {self.kind} picker shows no slider")
        return value

    async def _value(self, slider: Slider) -> str | None:
        found = await self.tab.call("list", slider.handle, {"value": "aria-valuenow", "hidden": True})
        return found[0]["value"] if found else None

    async def _position(self, slider: Slider) -> Control | None:
        found = await self.tab.call("list", slider.control)
        return found[0] if found and found[0]["pieces"] else await self._shown()

    async def _nudge(self, slider: Slider, key: str) -> bool:
        before = await self._value(slider)
        for control in (await self.tab.call("list", slider.control))[:1]:
            await self.tab.call("focus", control["index"])
        await self.tab.press(key)

        async def moved() -> bool:
            return await self._value(slider) != before

        return await until(moved, 0.5)

    async def _shown(self) -> Control | None:
        return next((each for each in await self.tab.call("list", self.choice.shown) if each["pieces"]), None)

    async def _click(self, step: Match) -> None:
        if not await click(self.tab, step, _MOUNT_SECONDS if step == self.choice.open[0] else _MENU_SECONDS):
            raise StepFailed("model-unavailable", f"the {self.kind} picker did not open at {step.selector}")

    async def _close(self) -> None:
        menus = f'[role="menu"], [role="listbox"], {self.choice.options}'

        async def closed() -> bool:
            return not await self.tab.call("list", menus)

        for _ in range(3):
            if await closed():
                return
            await self.tab.press("Escape")
            await until(closed, 0.4)

    def _name(self, option: Control) -> str:
        found = self.choice.label and re.search(self.choice.label, " ".join(option["pieces"]))
        return str(found[0] if found else option["pieces"][0])

    def _fits(self, option: Control) -> bool:
        names = [self._name(option), " ".join(option["pieces"]), option["value"]]
        pattern = re.sub(r"([\[?])", r"[\1]", plain(self.wanted))
        return any(fnmatchcase(plain(name), pattern) for name in names if name)

    def _unavailable(self, why: str, offered: list[Control]) -> StepFailed:
        names = dict.fromkeys(self._name(each) + " (disabled)" * each["disabled"] for each in offered)
        return StepFailed(
            "model-unavailable", f"{self.wanted!r} {why}; the picker offers: {', '.join(names) or 'nothing'}"
        )
