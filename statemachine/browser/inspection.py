"""The real probe, run once on a saved page, a session's tab or a fresh one, with its workings shown."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from playwright.async_api import Route, async_playwright
from pydantic import BaseModel

from ..errors import LastwordError, UsageError
from ..home import BrowserChoice, Home
from ..schema.match import Match
from ..schema.settings import Settings
from ..schema.vendor import Vendor
from . import capture
from .connection import BrowserConnection
from .controls import until
from .launch import NoBrowser, find_browser, sandbox_flags
from .reading import Reading, interpret, probe_spec
from .tab import Tab, Unreadable, bounded

_SAVED = "http://saved-page.invalid/"
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'"  # No scripts, refresh or requests.
_NOT_SELECTORS = {"evidence", "extends", "text", "url", "attribute", "provisional", "order", "insert"}
_NOT_SELECTORS |= {"unlabelled", "label", "value", "window_message"}


async def inspect_file(vendor: Vendor, html: bytes, choice: BrowserChoice) -> dict[str, Any]:
    flags = [*sandbox_flags(), "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    executable = find_browser(choice)

    async def serve(route: Route) -> None:
        headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": _INERT}
        await route.fulfill(body=html, headers=headers)

    async with async_playwright() as playwright:
        try:
            browser = await bounded(playwright.chromium.launch(executable_path=executable, args=flags), 60)
        except Unreadable as error:
            raise NoBrowser(f"cannot start {executable}: {error}") from error
        try:
            page = await bounded(browser.new_page(), 30)
            await bounded(page.route(_SAVED, serve), 30)
            await bounded(page.goto(_SAVED), 30)
            return await inspect_tab(await Tab.of(page), vendor)
        except Unreadable as error:
            raise LastwordError(f"the saved page could not be read: {error}") from error


async def inspect_session(vendor: Vendor, home: Home, endpoint: str | None, target: str) -> dict[str, Any]:
    connection = BrowserConnection(home, endpoint, sweeps=False)
    try:
        if not await connection.reach() or not (tab := connection.tab(target)):
            raise UsageError("that session's tab is gone or does not answer")
        return await inspect_tab(tab, vendor)
    except Unreadable as error:
        raise LastwordError(f"the tab could not be read: {error}") from error
    finally:
        await connection.close()


async def inspect_site(
    vendor: Vendor, url: str, home: Home, choice: BrowserChoice, settings: Settings
) -> dict[str, Any]:
    """Opens the site in a tab of its own, sends nothing, and closes it."""
    connection = BrowserConnection(home, choice.endpoint, sweeps=False)
    target = None
    try:
        await connection.ensure(choice, settings)
        tab = await connection.wait_for_tab(target := await connection.create_tab())
        tab.own(probe_spec(vendor), settings.limits.call, lambda: None, lambda _: None)
        if problem := await tab.navigate(url, settings.patience.load):
            raise UsageError(f"{url} did not load ({problem}); check the address and the network")

        async def decided() -> bool:
            with suppress(Unreadable):
                seen = await tab.call("probe", None)
                return bool(seen["editor"] or interpret(vendor, seen).wall)
            return False

        await until(decided, 2 * settings.patience.layout)
        await tab.changed(0.5)  # A sign-in link can mount after the composer.
        return await inspect_tab(tab, vendor)
    except Unreadable as error:
        raise LastwordError(f"{url} could not be read: {error}") from error
    finally:
        if target:
            with suppress(Unreadable):
                await connection.close_tab(target)
        await connection.close()


async def inspect_tab(tab: Tab, vendor: Vendor) -> dict[str, Any]:
    tab.own(probe_spec(vendor), 30, lambda: None, lambda _: None)
    seen = await capture.extract(tab, {"last": True}, recover=False)
    reading, exchange = interpret(vendor, seen), seen.get("exchange", {})
    answer = await capture.convert(seen["answer"]) if "answer" in seen else None
    phase = _phase(reading, seen, whole=not (answer and answer.flaw))
    text = answer.text if answer and answer.text and not _held(reading, exchange) else None
    layouts = {seen["layout"]: reading.layout} if reading.layout else vendor.layouts
    named = dict(_selectors({"walls": vendor.walls, "throttled": vendor.throttled, "layouts": layouts}, ()))
    counts = await tab.call("count", list(named.values()))
    return {
        "layout": seen["layout"],
        "phase": phase,
        "answer": text,
        "composer": seen["editor"],
        "user_turns": seen.get("count", 0),
        "signs": list(reading.signs),
        "finished_marker": exchange.get("finished", False),
        "reason": _reason(reading) or (answer.flaw if answer else None),
        "warnings": list(answer.warnings) if answer else [],
        "matches": [
            {"key": key, "selector": selector, "count": count}
            for (key, selector), count in zip(named.items(), counts, strict=True)
        ],
    }


def _held(reading: Reading, exchange: dict[str, Any]) -> bool:
    return reading.placeholder == "outlasts" or (reading.placeholder == "yields" and not exchange["finished"])


def _reason(reading: Reading) -> str | None:
    page = "rate-limited" if reading.throttled else None if reading.notice is None else "site-error"
    return reading.wall or reading.error or reading.flaw or page


def _phase(reading: Reading, seen: dict[str, Any], *, whole: bool) -> str:
    """What one look suggests. A session also needs the stability window."""
    if reading.wall:
        return "signed-out" if reading.wall == "signed-out" else "challenge"
    if reading.layout is None:
        return "error" if reading.throttled else "unknown"
    exchange = seen["exchange"]
    if reading.error or (_reason(reading) and not reading.signs):
        return "error"
    if reading.signs or _held(reading, exchange):
        return "in-flight"
    if not exchange["chars"] + exchange["media"]:
        return "error" if exchange["finished"] else "in-flight" if seen["count"] else "empty"
    if not whole:
        return "error"
    return "finished" if exchange["finished"] or not reading.layout.finished else "unknown"


def _selectors(node: object, key: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield ".".join(key), node
    elif isinstance(node, Match):
        yield from _selectors(node.selector, key)
    elif isinstance(node, tuple):
        for index, child in enumerate(node):
            yield from _selectors(child, (*key, str(index)) if len(node) > 1 else key)
    elif isinstance(node, BaseModel | dict):
        for name, child in dict(node).items():
            if isinstance(node, dict) or name not in _NOT_SELECTORS:
                yield from _selectors(child, (*key, name))
