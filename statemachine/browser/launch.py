"""Finding, starting and ending the browser on the dedicated profile. Needs no Playwright."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

import psutil
from filelock import FileLock, Timeout

from ..errors import LastwordError
from ..home import BUS, BrowserChoice, Home
from ..system.detach import detach
from ..system.terminate import end_family
from . import keyring, snap
from .desktop import SignIn, desktop_for, has_display

_NAMES = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser"),
    *("microsoft-edge", "microsoft-edge-stable", "brave-browser", "brave"),
)
_MAC = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)
# Answers go on streaming while no runner is attached, and tab ids must survive a discard.
_FLAGS = (
    "--no-startup-window",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--enable-features=WebContentsDiscard",
    "--hide-crash-restore-bubble",
    # Else each new window loads the address bar's pop-ups as web pages, which takes seconds of CPU.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
)
# Log lines that follow the cause of a failed start: a missing message bus, and orphaned helpers.
_CHATTER = re.compile(r"\[\S*(bus\.cc|dbus/|zygote_linux|crashpad)")
_START_SECONDS = 40
_REPLY_SECONDS = 3
_BUSY_SECONDS = 20


class NoBrowser(LastwordError):
    """No browser can be reached or started."""


class BrowserBusy(NoBrowser):
    """A person is signing in, or another process is starting the browser. Try again."""


def find_browser(choice: BrowserChoice) -> str:
    if choice.executable:
        if found := shutil.which(choice.executable):
            return found
        raise NoBrowser(
            f"LASTWORD_BROWSER is {choice.executable!r}, which is no program; correct or unset it"
        )
    roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
    places = [
        *_NAMES,
        *(f"{top}/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC for top in ("", Path.home())),
        *(f"{root}/{path}" for path in _WINDOWS for root in roots if root),
    ]
    for place in places:
        if found := shutil.which(place):
            return found
    raise NoBrowser("found no Chrome, Chromium, Edge or Brave; install one, or set LASTWORD_BROWSER")


@dataclass(frozen=True, slots=True)
class Launch:
    """How to start a browser on the profile without losing its sign-ins."""

    program: str
    desktop: dict[str, str]
    keyring: str | None

    def start(self, home: Home, flags: Sequence[str]) -> subprocess.Popen[bytes]:
        snap.move_profile_within_reach(home, self.program)
        # Without the folder, Chrome falls back to the everyday profile.
        _profile(home).mkdir(mode=0o700, parents=True, exist_ok=True)
        command = [self.program, f"--user-data-dir={_profile(home)}", "--no-first-run"]
        command += ["--no-default-browser-check", *sandbox_flags()]
        command += [f"{keyring.FLAG}{self.keyring}"] if self.keyring else []
        inherited = os.environ.keys() - BrowserChoice.from_environment().desktop.keys()
        log_of(home).unlink(missing_ok=True)
        env = {name: os.environ[name] for name in inherited} | self.desktop
        return detach([*command, *flags], log_of(home), env)


def plan_launch(
    home: Home, choice: BrowserChoice, flags: Sequence[str], *, signing_in: bool = False
) -> Launch:
    """`flags` are the user's own. Raises NoBrowser where a start would fail, or erase the sign-ins."""
    known = SignIn.load(home).program
    program = known if known and not choice.executable and shutil.which(known) else find_browser(choice)
    desktop = desktop_for(home, choice)
    if sys.platform != "linux":
        return Launch(program, desktop, None)
    if signing_in and not has_display(desktop):
        raise NoBrowser("signing in needs a display; set DISPLAY, or LASTWORD_CDP_URL to a browser")
    if not (choice.headless or has_display(desktop)):
        raise NoBrowser(
            "there is no display to show a browser on; set DISPLAY, LASTWORD_HEADLESS=1 or LASTWORD_CDP_URL"
        )
    try:
        chosen = keyring.choose(home, replace(choice, desktop=desktop), program, flags, signing_in=signing_in)
    except keyring.NoKey as error:
        raise NoBrowser(str(error)) from error
    return Launch(program, desktop | ({BUS: chosen.bus} if chosen.bus else {}), chosen.store)


def remember(home: Home, plan: Launch, *, signed_in: bool = False) -> None:
    """A sign-in is recorded whole. Any other start fills gaps, and renews what a new desktop changed."""
    known = SignIn.load(home)
    if signed_in:
        return SignIn(plan.program, plan.keyring, plan.desktop).save(home)
    screens = [(each.get("DISPLAY"), each.get("WAYLAND_DISPLAY")) for each in (known.desktop, plan.desktop)]
    desktop = plan.desktop if screens[0] == screens[1] or not has_display(known.desktop) else known.desktop
    if plan.keyring in (None, keyring.BASIC):
        return replace(known, desktop=desktop).save(home)
    bus = {BUS: plan.desktop[BUS]} if BUS in plan.desktop else {}
    return SignIn(plan.program, plan.keyring, desktop | bus).save(home)


def log_of(home: Home) -> Path:
    return home.browser / "browser.log"


def sandbox_flags() -> list[str]:
    """Chromium refuses to start as root with its sandbox on."""
    return ["--no-sandbox"] if sys.platform == "linux" and os.geteuid() == 0 else []


def describe(endpoint: str, timeout: float = _REPLY_SECONDS) -> dict[str, str] | None:
    """What the browser at an http endpoint says of itself, or None if none answers.

    A port opened at chrome://inspect/#remote-debugging says nothing, and asks its user to allow each
    connection. It is described with the key `asks`.
    """
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    base, mark, query = endpoint.partition("?")
    try:
        with direct.open(f"{base.rstrip('/')}/json/version{mark}{query}", timeout=timeout) as response:
            about = json.load(response)
    except HTTPError as error:
        error.close()
        if error.code != 404 or error.headers["Content-Length"] != "0" or error.headers["Server"]:
            return None
        address = f"ws://{urlsplit(endpoint).netloc}/devtools/browser"
        return {"Browser": "a browser", "asks": "yes", "webSocketDebuggerUrl": address}
    except (OSError, ValueError, HTTPException):
        return None
    return about if isinstance(about, dict) and "webSocketDebuggerUrl" in about else None


def own_process(home: Home) -> psutil.Process | None:
    """The browser that lastword started for this home, if it still runs."""
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        process = psutil.Process(json.loads(_record(home).read_bytes())["pid"])
        line = " ".join(process.cmdline())
        if any(f"--user-data-dir={path}" in line for path in (home.profile, _profile(home))):
            return process
    return None


def own_endpoint(home: Home, timeout: float = _REPLY_SECONDS) -> str | None:
    """The port may have passed to another browser, so the recorded identity must match too."""
    with suppress(OSError, ValueError, KeyError):
        record = json.loads(_record(home).read_bytes())
        about = describe(record["endpoint"], timeout)
        if about and (record["socket"] == about["webSocketDebuggerUrl"] or own_process(home)):
            return str(record["endpoint"])
    return None


def launch_lock(home: Home) -> FileLock:
    home.browser.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(home.browser / "browser.lock", timeout=0)


def ensure_running(home: Home, choice: BrowserChoice, extra: Sequence[str]) -> str:
    """The endpoint of this home's browser, which is started if need be."""
    try:
        with launch_lock(home):
            # One that is only busy must not be replaced: its tabs may have no address yet.
            patience = _BUSY_SECONDS if own_process(home) else _REPLY_SECONDS
            return own_endpoint(home, patience) or _launch(home, choice, extra)
    except Timeout as error:
        raise BrowserBusy("a sign-in window is open on the profile; close it") from error


def close_own(home: Home) -> None:
    if process := own_process(home):
        end_family(process)


def _record(home: Home) -> Path:
    return home.browser / "browser.json"


def _profile(home: Home) -> Path:
    return home.profile.resolve() if home.profile.is_symlink() else home.profile


def _launch(home: Home, choice: BrowserChoice, extra: Sequence[str]) -> str:
    close_own(home)  # One that no longer answers would keep the profile locked.
    plan = plan_launch(home, choice, extra)
    with socket.socket() as spare:  # Port 0 would set navigator.webdriver.
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    endpoint, log = f"http://127.0.0.1:{port}", log_of(home)
    headless = ["--headless", "--window-size=1280,900"] if choice.headless else []
    try:
        process = plan.start(home, [*_FLAGS, *headless, f"--remote-debugging-port={port}", *extra])
        record = {"pid": process.pid, "endpoint": endpoint, "socket": None}
        _record(home).write_text(json.dumps(record))
        about = _wait_for(endpoint, process)
        if about:
            _record(home).write_text(json.dumps(record | {"socket": about["webSocketDebuggerUrl"]}))
            remember(home, plan)
            return endpoint
    except OSError as error:
        raise NoBrowser(f"cannot start {plan.program}: {error}") from error
    code = process.poll()
    process.kill()
    if code == 0:
        raise NoBrowser(
            f"{plan.program} exited at once; close any other window on the profile {home.profile}"
        )
    raise NoBrowser(f"{plan.program} did not start ({cause_in(log)}); see {log}")


def cause_in(log: Path) -> str:
    """What a browser that failed to start gave as the reason."""
    lines = log.read_text(errors="replace").strip().splitlines()
    said = [re.sub(r"^\[.*?\] ", "", line) for line in lines if not _CHATTER.match(line)]
    return " / ".join(said[-2:])[-300:] or "no message"


def _wait_for(endpoint: str, process: subprocess.Popen[bytes]) -> dict[str, str] | None:
    give_up = time.monotonic() + _START_SECONDS
    while time.monotonic() < give_up:
        if about := describe(endpoint):
            return about
        if process.poll() is not None:
            give_up = min(give_up, time.monotonic() + 1)  # A launcher may hand over and exit.
        time.sleep(0.02)
    return None
