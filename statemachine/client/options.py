"""The options of a question, as callers give them."""

import os
from collections.abc import Sequence
from typing import Any, TypedDict

from ..durations import parse_duration
from ..errors import UsageError
from ..session import Session

Duration = str | float


class Options(TypedDict, total=False):
    vendor: str | None
    """A vendor's name, or NAME:MODEL. By default, the one in the settings."""
    url: str | None
    """A self-hosted app's address, a project or a conversation."""
    model: str | None
    effort: str | None
    files: Sequence[str | os.PathLike[str]]
    """Files, folders, globs and `!` exclusions."""
    timeout: Duration | None
    """The session's deadline, in seconds or as "20m"."""
    follow_up: Session | str | None
    """The session, or its id, in whose conversation to ask."""
    key: str | None
    """A repeated question with this key joins the first one's session."""
    notify: Sequence[str]
    """"desktop", "command:PROGRAM ARGS" or a webhook's address. Replaces the settings' list."""
    profile: str | None
    """Which set of sign-ins to use. A follow-up uses its conversation's."""
    research: bool | None
    """Run the site's Deep Research. The answer is its report. A reply to its questions keeps this."""
    search: bool | None
    """Turn web search on."""
    temporary: bool | None
    """Use a chat that the site does not keep. It is lost with its tab."""
    archive: bool | None
    """Archive the chat on the site once the answer is stored."""


def for_each_vendor(vendors: Sequence[str], shared: Options) -> list[Options]:
    if len(vendors) < 2:
        return [shared | {"vendor": vendors[0] if vendors else None}]
    names = [vendor.lower() for vendor in vendors]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"--vendor {twice} is given twice; give it once")
    if shared.get("follow_up"):
        raise UsageError("--continue asks in one conversation; drop --vendor")
    key = shared.get("key")
    questions = [shared | {"vendor": vendor, "key": key and f"{key}/{vendor}"} for vendor in vendors]
    for vendor, question in zip(vendors, questions, strict=True):
        if ":" in vendor and not all(":" in name for name in names):
            question["model"] = None  # --model is for the vendors that name none.
    return questions


def listed(value: Any) -> list[str]:
    return [os.fspath(each) for each in ([value] if isinstance(value, str | os.PathLike) else value or ())]


def seconds(value: Duration, *, allow_zero: bool = False) -> float:
    try:
        return parse_duration(value, allow_zero=allow_zero)
    except ValueError as error:
        raise UsageError(str(error)) from error
