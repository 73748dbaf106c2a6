"""Results go to stdout or the --output file. Everything else goes to stderr."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import UsageError, error_for
from ..session import Session
from ..text import one_line, printable


def say(line: str) -> None:
    with suppress(OSError):  # Nobody listening is no reason to stop waiting.
        print(one_line(line), file=sys.stderr, flush=True)


def print_json(value: object, *, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def check_writable(path: Path | None) -> None:
    """Before anything is sent, and without touching the file."""
    if path is None:
        return
    if path.is_dir():
        raise UsageError(f"--output {path} is a folder; name a file")
    if not path.parent.is_dir():
        raise UsageError(f"--output {path} is in a folder that does not exist; create it first")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"--output {path} is not writable; choose another file")


def emit(text: str, path: Path | None = None) -> None:
    """Exact, except that a terminal is shown control characters and does not run them."""
    text = text if text.endswith("\n") else f"{text}\n"
    if path:
        path.write_text(text, "utf-8", "backslashreplace", newline="")
    else:
        print(printable(text) if sys.stdout.isatty() else text, end="", flush=True)


def report(sessions: Sequence[Session], path: Path | None, *, quiet: bool = False) -> int:
    """Gives out the answers, says why any is missing, and returns the exit code."""
    answers = [
        f"# {label(session)}\n\n{session.answer}" if len(sessions) > 1 else session.answer
        for session in sessions
        if session.answer is not None
    ]
    for session in sessions:
        if session.state != "complete":
            say(f"lastword: {label(session) + ' ' if len(sessions) > 1 else ''}{error_for(session)}")
        for warning in session.warnings:
            say(f"{session.id} warning: {warning}")
        for file in session.files:
            say(f"{session.id} saved {file}")
    if answers and (path or not quiet):
        try:
            emit("\n\n".join(answers), path)
        except OSError:
            say(f"the answer is stored; print it with `lastword watch {' '.join(s.id for s in sessions)}`")
            raise
    return exit_code(sessions)


def exit_code(sessions: Sequence[Session]) -> int:
    """The one that most needs acting on. "Safe to try again" must hold for all of them."""
    codes = {session.exit_code for session in sessions}
    code = next(each for each in (5, 7, 4, 3, 1, 6, 0) if each in codes)
    return 3 if code == 6 and len(codes) > 1 else code


def label(session: Session) -> str:
    return f"{session.vendor}:{session.model}" if session.model else session.vendor
