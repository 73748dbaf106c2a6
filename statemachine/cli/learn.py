"""`lastword learn`: a vendor file from a few watched exchanges."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..client.options import seconds
from ..errors import UsageError
from ..home import Home
from ..system.files import write_whole
from .destination import check_writable
from .output import emit, print_json, say
from .parameters import Json, Profile, vendor_names


def learn(
    vendor: Annotated[str, Argument(metavar="VENDOR", autocompletion=vendor_names)],
    url: Annotated[str | None, Option("--url", metavar="URL", help="The site's new-chat page.")] = None,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE", help="Write the findings, fit for a bug report.")
    ] = None,
    timeout: Annotated[str, Option("--timeout", metavar="DURATION", help="For each answer.")] = "3m",
    profile: Profile = None,
    json: Json = False,
) -> int:
    """Write a new site's vendor file, or check and mend a known one. Sends three short prompts.

    \b
    Examples:
      lastword learn mychat --url http://localhost:7860
      lastword learn chatgpt --report chatgpt.txt
    """
    from ..learning.learn import learn as run
    from ..learning.report import bug_report, table

    try:
        check_writable(report)
    except UsageError as error:
        raise UsageError(str(error).replace("--output", "--report", 1)) from error
    result = run(Home.locate(), vendor.lower(), url, seconds(timeout), say)
    if json:
        print_json(
            {
                "vendor": result.vendor,
                "layout": result.layout,
                "hooks": [asdict(hook) for hook in result.hooks],
                "not_learnt": result.not_learnt,
                "file": result.file and str(result.file),
                "error": result.failure and str(result.failure),
            }
        )
    elif result.hooks:
        emit("\n".join(table(result)))
    if report:
        write_whole(report, bug_report(result).encode())
    if result.failure:
        raise result.failure
    for gap in result.not_learnt:
        say(f"not learnt: {gap}")
    saved = f"saved {'the differences in ' * result.known}{result.file}" if result.file else "nothing differs"
    say(f"{saved}; `lastword ask -v {result.vendor}` works")
    return 0


COMMANDS = (learn,)
