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
from http.client import HTTPException
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ..errors import LastwordError
from ..home import BrowserChoice, Home
from ..system.detach import detach
from ..system.terminate import end_family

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


def base_flags(home: Home) -> list[str]:
    flags = [f"--user-data-dir={home.profile}", "--no-first-run", "--no-default-browser-check"]
    return flags + sandbox_flags()


def sandbox_flags() -> list[str]:
    """Chromium refuses to start as root with its sandbox on."""
    return ["--no-sandbox"] if sys.platform == "linux" and os.geteuid() == 0 else []


def require_display(choice: BrowserChoice) -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(choice.desktop):
        raise NoBrowser(
            "there is no display to show a browser on; set DISPLAY, LASTWORD_HEADLESS=1 or LASTWORD_CDP_URL"
        )


def describe(endpoint: str, timeout: float = _REPLY_SECONDS) -> dict[str, str] | None:
    """What the browser at an http endpoint says of itself, or None if none answers."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    base, mark, query = endpoint.partition("?")
    try:
        with direct.open(f"{base.rstrip('/')}/json/version{mark}{query}", timeout=timeout) as response:
            about = json.load(response)
    except (OSError, ValueError, HTTPException):
        return None
    return about if isinstance(about, dict) and "webSocketDebuggerUrl" in about else None


def own_process(home: Home) -> psutil.Process | None:
    """The browser that lastword started for this home, if it still runs."""
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        process = psutil.Process(json.loads(_record(home).read_bytes())["pid"])
        if f"--user-data-dir={home.profile}" in " ".join(process.cmdline()):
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
    return FileLock(home.path / "browser.lock", timeout=0)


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
    return home.path / "browser.json"


def _launch(home: Home, choice: BrowserChoice, extra: Sequence[str]) -> str:
    command = [find_browser(choice), *base_flags(home), *_FLAGS]
    if choice.headless:
        command += ["--headless", "--window-size=1280,900"]
    else:
        require_display(choice)
    close_own(home)  # One that no longer answers would keep the profile locked.
    with socket.socket() as spare:  # Port 0 would set navigator.webdriver.
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    endpoint, log = f"http://127.0.0.1:{port}", home.path / "browser.log"
    command += [f"--remote-debugging-port={port}", *extra]
    try:
        home.profile.mkdir(mode=0o700, exist_ok=True)  # Else Chrome falls back to the everyday profile.
        log.write_bytes(b"")
        process = detach(command, log, {**os.environ, **choice.desktop})
        record = {"pid": process.pid, "endpoint": endpoint, "socket": None}
        _record(home).write_text(json.dumps(record))
        about = _wait_for(endpoint, process)
        if about:
            _record(home).write_text(json.dumps(record | {"socket": about["webSocketDebuggerUrl"]}))
            return endpoint
    except OSError as error:
        raise NoBrowser(f"cannot start {command[0]}: {error}") from error
    code = process.poll()
    process.kill()
    if code == 0:
        raise NoBrowser(f"{command[0]} exited at once; close any other window on the profile {home.profile}")
    raise NoBrowser(f"{command[0]} did not start ({cause_in(log)}); see {log}")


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
