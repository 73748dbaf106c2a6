"""Running a command under a clock and a memory gauge."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

from lastword.system.terminate import end_family

T = TypeVar("T")
PATIENCE = 180


class Broken(Exception):
    """A tool did not do what was being timed, so there is no figure."""


@dataclass(frozen=True, slots=True)
class Run:
    started: float
    ended: float
    output: str
    peak: float  # megabytes, if weighed


def lastword_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "lastword", *arguments]


def run(command: Sequence[str], environment: Mapping[str, str] | None = None, *, weigh: bool = False) -> Run:
    samples, over = [0.0], threading.Event()
    started, pipe = time.time(), subprocess.PIPE
    child = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)
    process = psutil.Process(child.pid)

    def watch() -> None:
        """A timeout on `communicate` would poll for the exit, and so blur its time."""
        while not over.wait(0.25):
            if weigh:
                samples.append(megabytes(process))
            if time.time() - started > PATIENCE:
                end_family(process)

    threading.Thread(target=watch, daemon=True).start()
    try:
        output, errors = child.communicate()
        ended = time.time()
    finally:
        over.set()
        if child.poll() is None:
            end_family(process)
    if child.returncode:
        said = " ".join((output + errors).decode(errors="replace").split())[-400:]
        raise Broken(f"exit {child.returncode}: {said}")
    return Run(started, ended, output.decode(), max(samples))


def megabytes(process: psutil.Process) -> float:
    """Resident memory, with that of all children."""
    total = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += each.memory_info().rss
    return total / 1e6


def until(check: Callable[[], T | None], what: str, every: float = 0.05) -> T:
    give_up = time.monotonic() + PATIENCE
    while not (found := check()):
        if time.monotonic() > give_up:
            raise Broken(f"never saw {what}")
        time.sleep(every)
    return found
