"""A question, checked and turned into all that the runner needs. Nothing is stored or sent here."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.identity import host_of
from ..errors import UsageError
from ..home import BrowserChoice, Home
from ..schema.base import suggestion, web_address
from ..schema.catalog import load_vendor, vendor_files, vendor_for
from ..schema.settings import Settings, load_settings, notify_target
from ..schema.vendor import Vendor
from ..session import Session
from ..store import Store
from ..store.job import Job
from .message import Message, compose
from .options import Options, seconds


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


def make_plans(home: Home, prompt: str, questions: Sequence[Options]) -> list[Plan]:
    """The questions share their prompt and files, which are read once."""
    for name, value in (pair for options in questions for pair in options.items()):
        if name not in Options.__annotations__:
            raise UsageError(f"unknown option {name!r}; {suggestion(name, list(Options.__annotations__))}")
        if isinstance(value, str) and not (value.strip() and value.isprintable()):
            raise UsageError(f"the {name.replace('_', '-')} {value!r} is empty or holds control characters")
    settings = load_settings(home)
    contents, notices = {}, []
    if patterns := _listed(questions[0].get("files")):
        from .files import gather  # Slow to import.

        gathered = gather(patterns, settings.limits)
        contents, notices = gathered.contents, gathered.notices
    message = compose(prompt, contents, settings.limits)
    return [_plan(home, settings, message, notices, options) for options in questions]


def site_address(home: Home, name: str, vendor: Vendor, settings: Settings, given: str | None) -> str:
    known = sorted(vendor_files(home))
    for stray in settings.vendors.keys() - known:
        raise UsageError(f"{home.settings}: vendors.{stray} is no vendor; {suggestion(stray, known)}")
    url = (
        _checked(web_address, given)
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
    parent, parent_url = _parent(home, options, named.lower())
    name = (
        parent.vendor
        if parent
        else named.lower() or vendor_for(home, url and _checked(web_address, url)) or settings.vendor
    )
    vendor = load_vendor(home, name)
    start = parent_url or site_address(home, name, vendor, settings, url)
    timeout = options.get("timeout")
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in message.uploads.items()}
    same = [name, url, model, effort, options.get("follow_up"), message.text, digests]
    job = Job(
        url=start,
        timeout=vendor.timeout_for(model, effort) or settings.timeout
        if timeout is None
        else seconds(timeout),
        fingerprint=hashlib.sha256(json.dumps(same).encode()).hexdigest(),
        uploads=list(message.uploads),
        notify=[_checked(notify_target, each) for each in _listed(options.get("notify")) or settings.notify],
        directory=os.getcwd(),
        browser=browser_choice(),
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


def _parent(home: Home, options: Options, vendor: str) -> tuple[Session | None, str | None]:
    if not (name := options.get("follow_up")):
        return None, None
    with Store(home) as store:
        parent = store.brief(name)
        url = parent.url or store.job(parent.id).url
    if options.get("url") or vendor not in ("", parent.vendor):
        raise UsageError(
            f"a follow-up goes to {parent.id}'s conversation on {parent.vendor}; drop --url and --vendor"
        )
    if parent.done and not parent.url:
        raise UsageError(f"{parent.id} has no conversation to continue; ask without --continue")
    return parent, url


def _listed(value: Any) -> list[str]:
    return [os.fspath(each) for each in ([value] if isinstance(value, str | os.PathLike) else value or ())]


def _checked(check: Callable[[str], str], text: str) -> str:
    try:
        return check(text)
    except ValueError as error:
        raise UsageError(str(error)) from error
