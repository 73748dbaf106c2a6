"""Commands that are not about one session: diagram, demo and mcp."""

from typing import Annotated, Literal

from typer import Option

from ..errors import UsageError
from ..home import Home
from ..store import Store
from .destination import check_writable
from .output import emit
from .parameters import Output, Profile, session_ids

Format = Literal["mermaid", "dot", "svg"]
_BY_SUFFIX: dict[str, Format] = {".dot": "dot", ".gv": "dot", ".svg": "svg"}


def diagram(
    format: Annotated[
        Format | None, Option("--format", help="By default, from --output's suffix, or mermaid.")
    ] = None,
    overview: Annotated[bool, Option("--overview", help="Only the seven core states.")] = False,
    session: Annotated[
        str | None, Option("--session", metavar="ID", help="Light its path.", autocompletion=session_ids)
    ] = None,
    output: Output = None,
) -> None:
    """Draw the state chart.

    \b
    Example:
      lastword diagram --session last -o path.svg
    """
    from ..schema.chart_file import load_chart
    from ..views.diagram import draw

    check_writable(output)
    if output and output.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"):
        raise UsageError(f"cannot draw a {output.suffix} file; name one that ends in .svg, .dot or .mmd")
    events = []
    if session is not None:
        with Store(Home.locate()) as store:
            events = store.events(store.resolve(session))
    format = format or _BY_SUFFIX.get(output.suffix.lower() if output else "", "mermaid")
    emit(draw(load_chart(), format, overview=overview, path=events), output)


def demo() -> int:
    """Run a few telling scenarios on the scripted practice site. Needs no account or network.

    \b
    Example:
      lastword demo
    """
    from .showcase import run

    return run()


def mcp(
    confined: Annotated[
        bool,
        Option(
            "--confined", help="Send only the project's files, and only to configured vendors or loopback."
        ),
    ] = False,
    profile: Profile = None,
) -> None:
    """Serve the Model Context Protocol on stdio.

    \b
    Example:
      claude mcp add lastword -- lastword mcp --confined
    """
    from ..agents.server import serve

    serve(confined=confined)


COMMANDS = (diagram, demo, mcp)
