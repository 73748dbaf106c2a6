"""A question, checked and turned into all that the runner needs. Nothing is stored or sent here."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from ..errors import UsageError
from ..home import BrowserChoice, Home
from ..session import Session, id_of
from ..store import Store
from ..store.job import Job
from .message import Message, compose
from .modes import MODES, modes_of
from .options import Options, listed, seconds
from .route_cache import Route, route_for
from .sensitive import holds_private_key, secrets_in_diff

if TYPE_CHECKING:
    from .confinement import Confinement
    from .files import Gathered

_NOT_FOR_ROUTES = ("files", "key", "follow_up", "timeout", "profile")


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    route: Route
    message: Message
    job: Job
    key: str | None
    profile: str | None
    model: str | None = None
    effort: str | None = None
    modes: tuple[str, ...] = ()
    parent: str | None = None
    notices: Sequence[str] = ()


def make_plans(
    home: Home,
    prompt: str,
    questions: Sequence[Options],
    notices: Sequence[str] = (),
    confinement: "Confinement | None" = None,
) -> list[Plan]:
    planner = Planner(home, confinement)
    return [planner.plan(prompt, options, notices) for options in questions]


class Planner:
    """Files that several questions share are read once."""

    def __init__(self, home: Home, confinement: "Confinement | None" = None) -> None:
        self._home, self._confinement = home, confinement
        self._gathered: tuple[list[str], Gathered] | None = None

    def plan(self, prompt: str, options: Options, notices: Sequence[str] = ()) -> Plan:
        check_names(options, Options)
        named, _, suffix = (options.get("vendor") or "").partition(":")
        if suffix and options.get("model"):
            raise UsageError("--vendor NAME:MODEL already names the model; drop --model")
        model, effort, url = suffix or options.get("model"), options.get("effort"), options.get("url")
        follow_up = id_of(options.get("follow_up") or "") or None
        home = self._home if options.get("profile") is None else self._home.on(options["profile"])
        parent, earlier = _parent(home, follow_up, options, named.lower()) if follow_up else (None, None)
        asked = cast(Options, {name: value for name, value in options.items() if name not in _NOT_FOR_ROUTES})
        asked |= {"vendor": parent.vendor if parent else named.lower(), "model": model}
        asked["notify"] = listed(options.get("notify"))
        modes = modes_of(options, parent)
        asked |= cast(Options, {name: name in modes for name in MODES})
        route = route_for(home, asked, (parent.url or earlier.url) if parent and earlier else None)
        if self._confinement:
            self._confinement.check_address(route.url)
        contents, about_files = self._files(listed(options.get("files")), route)
        message = compose(prompt, contents, route.limits)
        profile = parent.profile if parent else home.profile_name
        digests = {file: hashlib.sha256(content).hexdigest() for file, content in message.uploads.items()}
        # Release 0.1.0 stored fingerprints of this list, so a newer option is added only where it is used.
        same = [route.vendor, url, model, effort, follow_up, message.text, digests]
        same += [f"profile {profile}"] if profile else []
        same += [name for name in modes if options.get(name)]
        timeout = options.get("timeout")
        job = Job(
            url=route.url,
            timeout=route.timeout if timeout is None else seconds(timeout),
            fingerprint=hashlib.sha256(json.dumps(same).encode()).hexdigest(),
            uploads=list(message.uploads),
            notify=route.notify,
            directory=os.getcwd(),
            browser=same_browser(earlier.browser) if earlier else browser_choice(home),
        )
        return Plan(
            route=route,
            message=message,
            job=job,
            model=model,
            effort=effort,
            modes=modes,
            key=options.get("key"),
            parent=parent.id if parent else None,
            profile=profile,
            notices=[*notices, *about_files, *_about_secrets(prompt, message), *_about(home.on(profile))],
        )

    def _files(self, patterns: list[str], route: Route) -> tuple[dict[str, bytes], list[str]]:
        if not patterns:
            return {}, []
        from .files import gather  # Slow to import.

        if not self._gathered or self._gathered[0] != patterns:
            self._gathered = patterns, gather(patterns, route.limits, self._confinement)
        return self._gathered[1].contents, self._gathered[1].notices


def browser_choice(home: Home | None = None) -> BrowserChoice:
    choice = BrowserChoice.from_environment()
    if choice.endpoint and not re.match(r"(http|ws)s?://[^/\s]", choice.endpoint):
        raise UsageError(f"LASTWORD_CDP_URL is {choice.endpoint!r}; write it like http://127.0.0.1:9222")
    if choice.endpoint and (home or Home.locate()).profile_name:
        raise UsageError(
            "the browser at LASTWORD_CDP_URL has its own sign-ins; unset it, or drop the profile"
        )
    return choice


def same_browser(earlier: BrowserChoice) -> BrowserChoice:
    """The conversation is behind that browser's sign-in. Only the display may have changed since."""
    now = BrowserChoice.from_environment()
    return replace(earlier, headless=earlier.headless or now.headless, desktop=now.desktop or earlier.desktop)


def check_names(options: Mapping[str, object], kind: type) -> None:
    for name, value in options.items():
        if name not in kind.__annotations__:
            from ..schema.base import suggestion  # Slow to import.

            raise UsageError(f"unknown option {name!r}; {suggestion(name, list(kind.__annotations__))}")
        if isinstance(value, str) and not (value.strip() and value.isprintable()):
            raise UsageError(f"the {name.replace('_', '-')} {value!r} is empty or holds control characters")


def _about_secrets(prompt: str, message: Message) -> list[str]:
    found = [f"a diff of {name}" for name in dict.fromkeys(secrets_in_diff(message.whole))]
    found += ["a private key"] * holds_private_key(prompt.encode())
    return [f"the message holds {each}, which looks like a secret and is not left out" for each in found]


def _about(home: Home) -> list[str]:
    if home in (known := home.profiles()):
        return []
    names = ", ".join(each.profile_name or "default" for each in known)
    return [f"the profile {home.profile_name} is new, and signed in nowhere; the others are: {names}"]


def _parent(home: Home, name: str, options: Options, vendor: str) -> tuple[Session, Job]:
    with Store(home) as store:
        parent = store.brief(name)
        job, usable = store.job(parent.id), can_continue(store, parent)
    if options.get("url") or vendor not in ("", parent.vendor):
        raise UsageError(
            f"a follow-up goes to {parent.id}'s conversation on {parent.vendor}; drop --url and --vendor"
        )
    if options.get("profile") and home.profile_name != parent.profile:
        raise UsageError(
            f"{parent.id}'s conversation is in the profile {parent.profile or 'default'}; drop --profile"
        )
    if not usable:
        raise UsageError(f"{parent.id} has no conversation to continue; ask without --continue")
    return parent, job


def can_continue(store: Store, session: Session) -> bool:
    """On an app with one address, a conversation lasts as long as its tab."""
    in_a_tab = session.state == "complete" and store.tabs(session.id)
    return bool(not session.done or session.url or in_a_tab)
