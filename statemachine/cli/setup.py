"""Commands for the set-up: login, doctor, runner and quit."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from ..home import Home
from ..store import Store
from ..text import one_line
from .output import emit, print_json, say
from .parameters import Json, Profile, Url, vendor_names


def login(
    vendor: Annotated[str, Argument(metavar="VENDOR", autocompletion=vendor_names)],
    url: Url = None,
    profile: Profile = None,
) -> int:
    """Sign in to a site, once. It opens an ordinary window on lastword's own profile.

    The address given with --url is remembered.

    \b
    Examples:
      lastword login chatgpt
      lastword login chatgpt --profile work
      lastword login openwebui --url http://localhost:8080
    """
    from ..health.login import sign_in

    verdict = sign_in(Home.locate(), vendor.lower(), url, say)
    say(verdict.detail if verdict.ok else f"lastword: {verdict.detail}; {verdict.fix}")
    return verdict.exit_code


def doctor(
    vendor: Annotated[
        str | None, Argument(help="Also open its site, to check it.", autocompletion=vendor_names)
    ] = None,
    url: Url = None,
    profile: Profile = None,
    json: Json = False,
) -> int:
    """Check the set-up, and name the fix. Sends nothing.

    \b
    Example:
      lastword doctor chatgpt
    """
    from ..health.doctor import examine

    checks = []
    for check in examine(Home.locate(), vendor and vendor.lower(), url):
        checks.append(check)
        if not json:
            emit(f"{'ok' if check.ok else 'FAIL':<5}{check.name:<9}{one_line(check.detail)}")
            if check.fix:
                emit(f"{'':<14}{one_line(check.fix)}")
    if json:
        print_json([{**asdict(check), "ok": check.ok} for check in checks])
    return next((check.exit_code for check in checks if not check.ok), 0)


def runner() -> None:
    """Run the runner in the foreground. For where an agent's sandbox would end a background one.

    \b
    Example:
      lastword runner
    """
    from ..runner.process import run_in_foreground

    run_in_foreground(Home.locate(), say)


def quit(
    force: Annotated[
        bool, Option("--force", help="Even while sessions run. They go on with the next command.")
    ] = False,
) -> None:
    """End the runner and lastword's browsers. Refuses while sessions run.

    \b
    Example:
      lastword quit
    """
    from ..client.shutdown import shut_down

    with Store(Home.locate()) as store:
        ended = shut_down(store, force=force)
        say(f"ended {' and '.join(ended)}" if ended else "nothing was running")
        if left := [each.id for each in store.recent(0) if not each.done]:
            say(f"unfinished: {', '.join(left)}; `lastword watch --all` goes on with them")


COMMANDS = (login, doctor, runner, quit)
