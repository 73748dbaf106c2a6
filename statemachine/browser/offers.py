"""What a site's pickers offer now, read in a tab of its own. Nothing is sent, and no choice is changed."""

from contextlib import suppress
from typing import Any

from ..core.reading import interpret
from ..errors import LastwordError, UsageError
from ..home import BrowserChoice, Home
from ..schema.layout import Layout
from ..schema.menus import Choice
from ..schema.settings import Settings
from ..schema.vendor import Vendor
from .connection import BrowserConnection
from .controls import Control, click_any, until
from .menu import Menu
from .picker import best, names_for
from .probe import probe, probe_spec
from .tab import StepFailed, Tab, Unreadable


async def site_offers(
    vendor: Vendor, url: str, home: Home, choice: BrowserChoice, settings: Settings
) -> dict[str, Any]:
    """The `wall` in the way, or else the `layout`, its `models` and `efforts`, and `notes` on failures."""
    connection = BrowserConnection(home, choice.endpoint, sweeps=False)
    target = None
    try:
        await connection.ensure(choice, settings)
        tab = await connection.wait_for_tab(target := await connection.create_tab())
        tab.own(probe_spec(vendor), settings.limits.call, lambda: None, lambda _: None)
        if problem := await tab.navigate(url, settings.patience.load):
            raise UsageError(f"{url} did not load ({problem}); check the address and the network")
        await tab.keep_drawing(True)

        async def decided() -> bool:
            with suppress(Unreadable):
                shot = await probe(tab, None)
                return bool(shot.editor or interpret(vendor.rules(), shot)[0].wall)
            return False

        await until(decided, 2 * settings.patience.layout)
        await tab.changed(0.5)  # A sign-in link can mount after the composer.
        shot = await probe(tab, None)
        wall, layout = interpret(vendor.rules(), shot)[0].wall, vendor.layouts.get(shot.layout or "")
        offers = await _offers(tab, vendor, layout) if layout and not wall else {}
        return {"wall": wall, "layout": shot.layout, **offers}
    except Unreadable as error:
        raise LastwordError(f"{url} could not be read: {error}") from error
    finally:
        if target:
            with suppress(Unreadable):
                await connection.close_tab(target)
        await connection.close()


async def _offers(tab: Tab, vendor: Vendor, layout: Layout) -> dict[str, Any]:
    found: dict[str, Any] = {"models": [], "efforts": [], "notes": []}
    for kind in ("model", "effort"):
        if not (choice := getattr(layout.picker, kind)):
            continue
        await click_any(tab, layout.composer.click_first)
        menu = Menu(tab, choice, kind)
        try:
            options = await (_positions(menu) if choice.slider else _rows(menu))
            found[f"{kind}s"] = _described(options, vendor, choice, kind)
        except StepFailed as error:
            found["notes"].append(error.detail)
        finally:
            await menu.close()
    return found


async def _rows(menu: Menu) -> list[Control]:
    rows = [option async for options in menu.lists() for option in options]
    if rows and not any(row["selected"] for row in rows):
        await menu.close()
        if (shown := await menu.shown()) and (row := best(rows, [shown["name"]])):
            row["selected"] = True
    return rows


async def _positions(menu: Menu) -> list[Control]:
    """A slider names only where it stands, so it is moved along and then put back."""
    start = await menu.open_slider()
    try:
        reached = {here["position"]: here async for here in menu.positions(start)}
    finally:
        await menu.restore(start)
    beyond: Control = {"sublabel": None, "value": None, "pieces": [], "disabled": True}
    return [
        reached.get(position, {**beyond, "name": f"position {position + 1}"})
        | {"selected": position == start["position"]}
        for position in range(min(max(start["last"] or 0, *reached), 20) + 1)
    ]


def _described(options: list[Control], vendor: Vendor, choice: Choice, kind: str) -> list[dict[str, Any]]:
    labels = {name: label for name, alias in vendor.models.items() if (label := getattr(alias, kind))}
    picks = {name: best(options, names_for(choice, label)) for name, label in labels.items()}
    return [
        {
            "name": option["name"],
            "also": option["sublabel"],
            "selected": option["selected"],
            "locked": option["disabled"],
            "aliases": [name for name, picked in picks.items() if picked is option],
        }
        for option in options
    ]
