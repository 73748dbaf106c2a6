"""A question, checked and turned into all that the runner needs. Nothing is stored or sent here."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ..core.identity import host_of
from ..errors import UsageError
from ..home import BrowserChoice, Home
from ..schema.base import suggestion, web_address
from ..schema.catalog import load_vendor, vendor_files, vendor_for
from ..schema.settings import Settings, load_settings, notify_target
from ..schema.vendor import Vendor
from ..session import Session, id_of
from ..store import Store
from ..store.job import Job
from .confinement import Confinement
from .message import Message, compose
from .options import Options, seconds
from .sensitive import holds_private_key, secrets_in_diff


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    vendor: str
    message: Message
    job: Job
    model: str | None
    effort: str | None
    key: str | None
    parent: str | None
    conversation: str | None
    notices: Sequence[str]


def make_plans(
    home: Home,
    prompt: str,
    questions: Sequence[Options],
    notices: Sequence[str] = (),
    confinement: Confinement | None = None,
) -> list[Plan]:
    """The questions share their prompt and files, which are read once."""
    for name, value in (pair for options in questions for pair in options.items()):
        if name not in Options.__annotations__:
            raise UsageError(f"unknown option {name!r}; {suggestion(name, list(Options.__annotations__))}")
        if isinstance(value, str) and not (value.strip() and value.isprintable()):
            raise UsageError(f"the {name.replace('_', '-')} {value!r} is empty or holds control characters")
    settings = load_settings(home)
    contents = {}
    if patterns := _listed(questions[0].get("files")):
        from .files import gather  # Slow to import.

        gathered = gather(patterns, settings.limits, confinement)
        contents, notices = gathered.contents, [*notices, *gathered.notices]
    message = compose(prompt, contents, settings.limits)
    notices = [*notices, *_about_secrets(prompt, message)]
    plans = [_plan(home, settings, message, notices, options) for options in questions]
    if confinement:
        for plan in plans:
            confinement.check_address(plan.job.url)
    return plans


def checked_address(url: str) -> str:
    if "\\" in urlsplit(url := _checked(web_address, url)).netloc:
        raise UsageError(f"{url!r} has a backslash, which makes a browser open another host; write /")
    return url


def _about_secrets(prompt: str, message: Message) -> list[str]:
    found = [f"a diff of {name}" for name in dict.fromkeys(secrets_in_diff(message.whole))]
    found += ["a private key"] * holds_private_key(prompt.encode())
    return [f"the message holds {each}, which looks like a secret and is not left out" for each in found]


def site_address(home: Home, name: str, vendor: Vendor, settings: Settings, given: str | None) -> str:
    known = sorted(vendor_files(home))
    for stray in settings.vendors.keys() - known:
        raise UsageError(f"{home.settings}: vendors.{stray} is no vendor; {suggestion(stray, known)}")
    url = (
        checked_address(given)
        if given
        else settings.vendors[name].url
        if name in settings.vendors
        else vendor.url
    )
    if url is None:
        raise UsageError(f"{name} has no address; give --url, or set vendors.{name}.url in config.yaml")
    if not vendor.accepts(url):
        raise UsageError(
            f"{host_of(url)} is not {name}'s site ({', '.join(vendor.hosts)}); check --vendor and --url"
        )
    if vendor.is_provisional(url):
        raise UsageError(f"{url} is a passing address that cannot be opened again; use the chat's final one")
    return url


def _plan(home: Home, settings: Settings, message: Message, notices: list[str], options: Options) -> Plan:
    named, _, suffix = (options.get("vendor") or "").partition(":")
    if suffix and options.get("model"):
        raise UsageError("--vendor NAME:MODEL already names the model; drop --model")
    model, effort, url = suffix or options.get("model"), options.get("effort"), options.get("url")
    follow_up = id_of(options.get("follow_up") or "") or None
    parent, earlier = _parent(home, follow_up, url, named.lower()) if follow_up else (None, None)
    name = (
        parent.vendor
        if parent
        else named.lower() or vendor_for(home, url and checked_address(url)) or settings.vendor
    )
    vendor = load_vendor(home, name)
    start = (
        (parent.url or earlier.url) if parent and earlier else site_address(home, name, vendor, settings, url)
    )
    timeout = options.get("timeout")
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in message.uploads.items()}
    same = [name, url, model, effort, follow_up, message.text, digests]
    job = Job(
        url=start,
        timeout=vendor.timeout_for(model, effort) or settings.timeout
        if timeout is None
        else seconds(timeout),
        fingerprint=hashlib.sha256(json.dumps(same).encode()).hexdigest(),
        uploads=list(message.uploads),
        notify=[_checked(notify_target, each) for each in _listed(options.get("notify")) or settings.notify],
        directory=os.getcwd(),
        browser=_same_browser(earlier.browser) if earlier else browser_choice(),
    )
    return Plan(
        vendor=name,
        message=message,
        job=job,
        model=model,
        effort=effort,
        key=options.get("key"),
        parent=parent.id if parent else None,
        conversation=vendor.conversation_id(start),
        notices=notices,
    )


def browser_choice() -> BrowserChoice:
    choice = BrowserChoice.from_environment()
    if choice.endpoint and not re.match(r"(http|ws)s?://[^/\s]", choice.endpoint):
        raise UsageError(f"LASTWORD_CDP_URL is {choice.endpoint!r}; write it like http://127.0.0.1:9222")
    return choice


def _same_browser(earlier: BrowserChoice) -> BrowserChoice:
    """The conversation is behind that browser's sign-in. Only the display may have changed since."""
    now = BrowserChoice.from_environment()
    return replace(earlier, headless=earlier.headless or now.headless, desktop=now.desktop or earlier.desktop)


def _parent(home: Home, name: str, url: str | None, vendor: str) -> tuple[Session, Job]:
    with Store(home) as store:
        parent = store.brief(name)
        job = store.job(parent.id)
    if url or vendor not in ("", parent.vendor):
        raise UsageError(
            f"a follow-up goes to {parent.id}'s conversation on {parent.vendor}; drop --url and --vendor"
        )
    if parent.done and not parent.url:
        raise UsageError(f"{parent.id} has no conversation to continue; ask without --continue")
    return parent, job


def _listed(value: Any) -> list[str]:
    return [os.fspath(each) for each in ([value] if isinstance(value, str | os.PathLike) else value or ())]


def _checked(check: Callable[[str], str], text: str) -> str:
    try:
        return check(text)
    except ValueError as error:
        raise UsageError(str(error)) from error
