"""`lastword config`: path, get, set and unset."""

from typing import Annotated

import typer
from typer import Argument

from ..home import Home
from .output import emit, print_json
from .parameters import Json

Key = Annotated[str, Argument(metavar="KEY", help="Such as timeout, limits.idle or vendors.NAME.url.")]
app = typer.Typer()


@app.callback(invoke_without_command=True)
def _config(context: typer.Context, json: Json = False) -> None:
    """Show or change the settings.

    \b
    Example:
      lastword config set vendor gemini
    """
    if not context.invoked_subcommand:
        get("", json)


@app.command()
def path() -> None:
    """Print where the settings file is, or would be.

    \b
    Example:
      $EDITOR "$(lastword config path)"
    """
    (home := Home.locate()).create()
    emit(str(home.settings))


@app.command()
def get(key: Key = "", json: Json = False) -> None:
    """Print a setting, or all of them, with the defaults filled in.

    \b
    Example:
      lastword config get timeout
    """
    from ..client.configuration import as_yaml, get_setting

    value = get_setting(Home.locate(), key)
    if json:
        print_json(value)
    else:
        emit(as_yaml(value) if isinstance(value, dict | list) else str(value))


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    key: Key, values: Annotated[list[str], Argument(metavar="VALUE...", help="Several make a list.")]
) -> None:
    """Change a setting. The file keeps its comments, and a bad value changes nothing.

    \b
    Examples:
      lastword config set timeout 45m
      lastword config set notify desktop ntfy://my-topic
    """
    from ..client.configuration import parsed, set_setting

    set_setting(Home.locate(), key, parsed(values[0]) if len(values) == 1 else values)


@app.command()
def unset(key: Key) -> None:
    """Go back to a setting's default.

    \b
    Example:
      lastword config unset timeout
    """
    from ..client.configuration import set_setting

    set_setting(Home.locate(), key, None)
