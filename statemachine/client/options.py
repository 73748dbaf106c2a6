"""The options of a question, as callers give them."""

from collections.abc import Sequence
from os import PathLike
from typing import TypedDict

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
    files: Sequence[str | PathLike[str]]
    """Files, folders, globs and `!` exclusions."""
    timeout: Duration | None
    """The session's deadline, in seconds or as "20m"."""
    follow_up: Session | str | None
    """The session, or its id, in whose conversation to ask."""
    key: str | None
    """A repeated question with this key joins the first one's session."""
    notify: Sequence[str]
    """"desktop", "command:PROGRAM ARGS" or a webhook's address. Replaces the settings' list."""


def seconds(value: Duration, *, allow_zero: bool = False) -> float:
    try:
        return parse_duration(value, allow_zero=allow_zero)
    except ValueError as error:
        raise UsageError(str(error)) from error
