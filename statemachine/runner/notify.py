"""Telling someone that a session has ended or needs a person. A failure here is only logged."""

import asyncio
import json
import os
import sys
import urllib.request
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http.client import HTTPException
from subprocess import DEVNULL, PIPE
from urllib.parse import urlsplit

import psutil

from ..core.identity import is_loopback
from ..schema.settings import command_in
from ..system.terminate import end_family
from ..text import one_line
from .journal import SessionJournal

_MAC = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
_WINDOWS = (
    "Add-Type -AssemblyName System.Windows.Forms; $n = New-Object System.Windows.Forms.NotifyIcon;"
    " $n.Icon = [System.Drawing.SystemIcons]::Information; $n.Visible = $true;"
    " $n.ShowBalloonTip(5000, $env:LASTWORD_TITLE, $env:LASTWORD_BODY, 'None'); Start-Sleep 5; $n.Dispose()"
)


async def notify(journal: SessionJournal, limit: float) -> None:
    if not journal.job.notify:
        return
    session, store = journal.store.get(journal.id), journal.store
    event = [each for each in store.events(journal.id) if each.kind == "transition"][-1]
    payload = json.dumps(event.to_json(session)).encode()
    title, body = (
        f"lastword: {session.vendor} {session.state}",
        f"{session.id}: {one_line(session.prompt, 80)}",
    )

    async def deliver(target: str) -> None:
        try:
            async with asyncio.timeout(limit):
                if target == "desktop":
                    texts = {"LASTWORD_TITLE": title, "LASTWORD_BODY": body}
                    await _run(journal, _desktop(title, body), b"", texts)
                elif target.startswith("command:"):
                    await _run(journal, command_in(target), payload, {})
                else:
                    await asyncio.to_thread(_post, target, payload, limit)
        except (OSError, ValueError, HTTPException) as error:
            shown = (
                urlsplit(target).hostname if target.startswith("http") else target
            )  # A path may be a secret.
            if store.has(journal.id):
                journal.note(f"notifying {shown} failed: {str(error) or f'no end after {limit:g} s'}")

    await asyncio.gather(*map(deliver, journal.job.notify))


def _desktop(title: str, body: str) -> list[str]:
    if sys.platform == "darwin":
        return ["osascript", "-e", _MAC, title, body]
    if sys.platform == "win32":
        return ["powershell", "-NoProfile", "-Command", _WINDOWS]
    markup_free = body.replace("&", "&amp;").replace("<", "&lt;").replace("\\", "\\\\")
    return ["notify-send", "--app-name=lastword", "--", title, markup_free]


async def _run(
    journal: SessionJournal, command: Sequence[str], payload: bytes, env: Mapping[str, str]
) -> None:
    job = journal.job
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=PIPE,
        stdout=DEVNULL,
        cwd=job.directory if os.path.isdir(job.directory) else None,
        env={**os.environ, **job.browser.desktop, **env},
    )
    try:
        await process.communicate(payload)
    finally:
        if process.returncode is None:
            with suppress(psutil.Error):
                end_family(psutil.Process(process.pid), grace=0)
    if process.returncode:
        raise OSError(f"exit code {process.returncode}")


def _post(url: str, payload: bytes, limit: float) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_loopback(url) else None))
    request = urllib.request.Request(url, payload, {"Content-Type": "application/json"})
    opener.open(request, timeout=limit).close()
