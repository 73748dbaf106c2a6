"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..home import Home
from ..store import Store


def session_ids(incomplete: str) -> list[str]:
    with Store(Home.locate()) as store:
        names = ["last", *(session.id for session in store.recent(50))]
    return [name for name in names if name.startswith(incomplete)]


def vendor_names(incomplete: str) -> list[str]:
    from ..schema.catalog import vendor_files

    return [name for name in vendor_files(Home.locate()) if name.startswith(incomplete)]


_ID = "A session's id, a unique prefix of it, or `last`."
Id = Annotated[str, Argument(metavar="ID", help=_ID, autocompletion=session_ids)]
Ids = Annotated[list[str], Argument(metavar="ID...", help=_ID, autocompletion=session_ids)]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the result here instead of stdout.",
        callback=lambda path: None if str(path) == "-" else path,
    ),
]
Wait = Annotated[
    str | None, Option("--wait", metavar="DURATION", help="Bound this call, not the session; exit 7 after.")
]
Url = Annotated[
    str | None, Option("--url", metavar="URL", help="A self-hosted app, a project or a conversation.")
]
Timeout = Annotated[
    str | None, Option("--timeout", metavar="DURATION", help="The session's deadline: 90, 20m, 1h30m.")
]
