"""The commands that send: ask and send."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..client import commands
from ..client.follow import Follower, is_done, is_sent
from ..client.options import Options
from ..errors import UsageError, error_for
from ..home import Home
from ..session import Session
from ..store import Store
from .destination import check_writable
from .output import emit, exit_code, print_json, report, say
from .parameters import Json, Output, Timeout, Url, session_ids, vendor_names
from .progress import attending, follow
from .prompt import read_prompt

if TYPE_CHECKING:
    from ..client.plan import Plan

Prompt = Annotated[str | None, Argument(help="The question. Piped input is the prompt, or is added to it.")]
Vendors = Annotated[
    list[str] | None,
    Option(
        "--vendor", "-v", metavar="NAME[:MODEL]", help="Repeat to ask several.", autocompletion=vendor_names
    ),
]
Model = Annotated[
    str | None, Option("--model", "-m", metavar="MODEL", help="An alias, or a label as the picker shows it.")
]
Effort = Annotated[str | None, Option("--effort", metavar="LABEL", help="Where the site has one.")]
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
    str | None, Option("--key", metavar="KEY", help="A repeat with this key joins the first session.")
]
Notify = Annotated[
    list[str] | None,
    Option("--notify", metavar="TARGET", help="desktop, 'command:PROGRAM ARGS' or a webhook. Repeats."),
]
DryRun = Annotated[bool, Option("--dry-run", help="Print what would be sent, and send nothing.")]
NoWait = Annotated[bool, Option("--no-wait", help="Print the id at once; the runner sends in its turn.")]


def _command(name: str, until: Callable[[Session], bool], text: str) -> Callable[..., int]:
    def command(
        prompt: Prompt = None,
        vendors: Vendors = None,
        url: Url = None,
        model: Model = None,
        effort: Effort = None,
        files: Files = None,
        follow_up: FollowUp = None,
        timeout: Timeout = None,
        key: Key = None,
        notify: Notify = None,
        dry_run: DryRun = False,
        no_wait: NoWait = False,
        output: Output = None,
        json: Json = False,
    ) -> int:
        from ..client.plan import make_plans

        check_writable(output, json)
        shared = Options(url=url, model=model, effort=effort, follow_up=follow_up, timeout=timeout, key=key)
        shared |= {"files": files or (), "notify": notify or ()}
        home, questions = Home.locate(), _for_each(vendors or [], shared)
        message, notices = read_prompt(home, prompt, with_files=bool(files))
        plans = make_plans(home, message, questions, notices)
        for notice in plans[0].notices:
            say(notice)
        if dry_run:
            return _preview(plans, output, json)
        with Store(home) as store, attending(ids := commands.submit(store, plans)):
            follow(follower := Follower(store, ids, until=(lambda _: True) if no_wait else until))
            sessions = follower.results()
            if json:
                print_json(_one_or_list([session.to_json() for session in sessions]))
            if until is is_done:
                return report(sessions, output, quiet=json)
            return _report_sent(sessions, output, json)

    if until is is_done:
        signature = inspect.signature(command)
        kept = [each for each in signature.parameters.values() if each.name != "no_wait"]
        command.__signature__ = signature.replace(parameters=kept)  # type: ignore[attr-defined]
    command.__name__, command.__doc__ = name, text
    return command


ask = _command(
    "ask",
    is_done,
    """Send a prompt, wait, and print the whole final answer.

    \b
    Examples:
      lastword ask "Why is the sky blue?"
      git diff | lastword ask -m pro -f src/ -f '!*.lock' "Review this change."
      lastword ask -v chatgpt:pro -v gemini -v claude "Which index suits this query?"
    """,
)
send = _command(
    "send",
    is_sent,
    """Send a prompt, and print the session's id once it is sent.

    \b
    Example:
      id=$(lastword send --key review-42 -f src/ "Review this.") && lastword watch "$id"
    """,
)


def _for_each(vendors: list[str], shared: Options) -> list[Options]:
    if len(vendors) < 2:
        return [shared | {"vendor": vendors[0] if vendors else None}]
    names = [vendor.lower() for vendor in vendors]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"--vendor {twice} is given twice; give it once")
    if shared["follow_up"]:
        raise UsageError("--continue asks in one conversation; drop --vendor")
    key = shared["key"]
    questions = [shared | {"vendor": vendor, "key": key and f"{key}/{vendor}"} for vendor in vendors]
    for vendor, question in zip(vendors, questions, strict=True):
        if ":" in vendor and not all(":" in name for name in names):
            question["model"] = None  # --model is for the vendors that name none.
    return questions


def _report_sent(sessions: list[Session], output: Path | None, json: bool) -> int:
    unsent = [session for session in sessions if session.done and session.sent != "yes"]
    for session in unsent:
        say(f"lastword: {error_for(session)}")
    ids = [session.id for session in sessions if session not in unsent]
    if ids and (output or not json):
        emit("\n".join(ids), output)
    code = exit_code(unsent) if unsent else 0
    return 3 if code == 6 and ids else code


def _preview(plans: list["Plan"], output: Path | None, json: bool) -> int:
    from ..client.preview import describe, preview

    if json:
        print_json(_one_or_list([preview(plan) for plan in plans]))
    if output or not json:
        emit(plans[0].message.whole, output)
        for line in describe(plans):
            say(line)
    return 0


def _one_or_list(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


COMMANDS = (ask, send)
