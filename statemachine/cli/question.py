"""The options of a question, which `ask`, `send` and `batch` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from ..client.options import Options
from .parameters import Effort, Model, Profile, Timeout, Url, session_ids, vendor_names

Vendors = Annotated[
    list[str] | None,
    Option(
        "--vendor", "-v", metavar="NAME[:MODEL]", help="Repeat to ask several.", autocompletion=vendor_names
    ),
]
Files = Annotated[
    list[str] | None,
    Option("--file", "-f", metavar="PATTERN", help="A file, folder, glob or '!exclusion'. Repeats."),
]
FollowUp = Annotated[
    str | None,
    Option(
        "--continue", metavar="ID", help="Ask in that session's conversation.", autocompletion=session_ids
    ),
]
Key = Annotated[
    str | None, Option("--key", metavar="KEY", help="A name for it. A repeat joins the first session.")
]
Notify = Annotated[
    list[str] | None,
    Option("--notify", metavar="TARGET", help="desktop, 'command:PROGRAM ARGS' or a webhook. Repeats."),
]
Research = Annotated[bool, Option("--research", help="Run Deep Research, and return its report.")]
Search = Annotated[bool, Option("--search", help="Turn web search on.")]
Temporary = Annotated[bool, Option("--temporary", help="Use a chat that the site does not keep.")]
Archive = Annotated[bool, Option("--archive", help="Archive the chat once the answer is stored.")]
Question = tuple[list[str], Options]  # the vendors, and the options that they share


def question(
    vendors: Vendors = None,
    url: Url = None,
    model: Model = None,
    effort: Effort = None,
    files: Files = None,
    follow_up: FollowUp = None,
    timeout: Timeout = None,
    key: Key = None,
    notify: Notify = None,
    profile: Profile = None,
    research: Research = False,
    search: Search = False,
    temporary: Temporary = False,
    archive: Archive = False,
) -> Question:
    shared = Options(url=url, model=model, effort=effort, follow_up=follow_up, timeout=timeout, key=key)
    shared |= {"research": research or None, "search": search, "temporary": temporary, "archive": archive}
    return vendors or [], shared | {"files": files or (), "notify": notify or (), "profile": profile}


def takes_question(command: Callable[..., int]) -> Callable[..., int]:
    """Shows typer the parameters of `question` in place of the command's keyword `asked`."""
    shared = inspect.signature(question).parameters

    @wraps(command)
    def run(**given: Any) -> int:
        asked = question(**{name: given.pop(name) for name in shared})
        return command(asked=asked, **given)

    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for each in (shared.values() if own.name == "asked" else [own])
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
