"""What `learn` found, as a table and as a bug report. Neither holds chat text or an address."""

import platform
from collections.abc import Iterator
from datetime import date

from ..version import VERSION
from .learn import Result
from .yaml_text import inline


def table(result: Result) -> Iterator[str]:
    width = max((len(hook.key) for hook in result.hooks), default=0)
    for hook in result.hooks:
        outcome = f"{hook.outcome:<10}" if result.known else ""
        yield f"{hook.key:<{width}}  {outcome}{'' if hook.new is None else inline(hook.new)}".rstrip()


def bug_report(result: Result) -> str:
    """A failure's message may quote the page, so only its kind is given."""
    end = f"failed, exit {result.failure.exit_code}: {result.failure.kind}" if result.failure else "proved"
    lines = [
        f"lastword {VERSION} on {platform.system()}, {date.today()}",
        f"vendor: {result.vendor}",
        f"layout: {result.layout or 'unknown'}",
        f"result: {end}",
        "",
        *table(result),
        *(f"not learnt: {gap}" for gap in result.not_learnt),
    ]
    return "\n".join(lines) + "\n"
