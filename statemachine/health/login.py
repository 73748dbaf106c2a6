"""A person signs in. Some sign-in pages refuse a browser with a debugging port, so this one has none."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from filelock import Timeout

from ..browser import launch
from ..browser.connection import BrowserConnection
from ..browser.inspection import inspect_tab
from ..browser.tab import Unreadable
from ..client.plan import browser_choice, site_address
from ..home import BrowserChoice, Home
from ..schema.catalog import load_vendor
from ..schema.settings import Settings, load_settings
from ..schema.vendor import Vendor
from ..store import Store
from ..system.detach import detach
from ..system.terminate import end_family
from .doctor import Check, examine_site

_HANDOVER_SECONDS = 3  # A browser that exits this soon never showed a window.
_READY_LOOKS = 3


def sign_in(home: Home, name: str, url: str | None, say: Callable[[str], None]) -> Check:
    settings, vendor, choice = load_settings(home), load_vendor(home, name), browser_choice()
    address = site_address(home, name, vendor, settings, url)
    with Store(home) as store:
        jobs = [store.job(each.id) for each in store.recent(0) if not each.done and each.state != "blocked"]
    in_use = launch.own_endpoint(home) and any(not job.browser.headless for job in jobs)
    if choice.endpoint or in_use:
        asyncio.run(_in_a_tab(home, choice, settings, vendor, address, say))
    else:
        _in_a_window(home, choice, settings, address, say)
    return list(examine_site(home, name, url))[-1]


def _in_a_window(
    home: Home, choice: BrowserChoice, settings: Settings, address: str, say: Callable[[str], None]
) -> None:
    program = launch.find_browser(choice)
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(choice.desktop):
        raise launch.NoBrowser("signing in needs a display; set DISPLAY, or LASTWORD_CDP_URL to a browser")
    try:
        with launch.launch_lock(home).acquire(timeout=5):  # It keeps the runner from starting another.
            launch.close_own(home)
            home.profile.mkdir(mode=0o700, exist_ok=True)
            log, began = home.path / "browser.log", time.monotonic()
            window = detach([program, *launch.base_flags(home), *settings.browser.args, address], log)
            entered = _enter_key()
            say(f"Sign in at {address} in the new window. Then close it{', or press Enter' * os.isatty(0)}.")
            try:
                while window.poll() is None and not entered.wait(0.1):
                    pass
            finally:
                if window.poll() is None:
                    with suppress(psutil.Error):
                        end_family(psutil.Process(window.pid))
    except Timeout as error:
        raise launch.BrowserBusy("a sign-in window is already open; use that one") from error
    if not entered.is_set() and time.monotonic() - began < _HANDOVER_SECONDS and window.returncode:
        raise launch.NoBrowser(f"{program} exited at once ({launch.cause_in(log)}); see {log}")


def _enter_key() -> threading.Event:
    entered = threading.Event()

    def listen() -> None:
        os.read(0, 1024)
        entered.set()

    if os.isatty(0):
        threading.Thread(target=listen, daemon=True).start()
    return entered


async def _in_a_tab(
    home: Home,
    choice: BrowserChoice,
    settings: Settings,
    vendor: Vendor,
    address: str,
    say: Callable[[str], None],
) -> None:
    """For a browser that is not ours to close, or that has answers in flight."""
    connection, target = BrowserConnection(home, choice.endpoint, sweeps=False), None
    try:
        await connection.ensure(choice, settings)
        with suppress(Unreadable):
            tab = await connection.wait_for_tab(target := await connection.create_tab())
            await connection.show_tab(target)
            await tab.navigate(address, settings.patience.load)
            say(f"Sign in at {address} in the new tab. It closes by itself afterwards.")
            ready = 0
            while ready < _READY_LOOKS and not tab.gone:
                await asyncio.sleep(0.5)
                with suppress(Unreadable):
                    seen = await inspect_tab(tab, vendor)
                    ready = ready + 1 if seen["composer"] and not seen["reason"] else 0
    finally:
        if target:
            with suppress(Unreadable):
                await connection.close_tab(target)
        await connection.close()
