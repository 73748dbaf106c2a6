"""The settings: config/defaults.yaml, which explains each one, under the user's config.yaml."""

import os
import shlex
import sys
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator, NonNegativeInt, PositiveInt

from ..core.rules import Pace as ReadingPace
from ..core.rules import Rules
from ..home import Home
from .base import Address, Duration, Model, Pause, Several, Version, validate, web_address
from .document import Document, merge, read


def command_in(target: str) -> list[str]:
    try:
        words = shlex.split(target.removeprefix("command:"), posix=sys.platform != "win32")
    except ValueError as error:
        raise ValueError(f"cannot read {target!r}: {str(error).lower()}") from None
    return [os.path.expanduser(word.strip('"') if sys.platform == "win32" else word) for word in words]


def notify_target(text: str) -> str:
    if text == "desktop" or (text.startswith("command:") and command_in(text)):
        return text
    with suppress(ValueError):
        return web_address(text)
    from apprise import Apprise  # Slow to import.

    if "://" in text and not text.startswith("http") and Apprise.instantiate(text):
        return text
    shown = text.partition("://")[0] + "://…" if "://" in text else text  # The rest may be a token.
    raise ValueError(f"{shown!r} is not desktop, command:PROGRAM, a webhook's address or an Apprise URL")


class Site(Model):
    url: Address


class Browser(Model):
    args: Several[str] = ()


class Windows(Model):
    confirmed: Duration
    marker: Duration
    no_marker: Duration


class Patience(Model):
    read_gap: Duration
    unreadable: Duration
    layout: Duration
    load: Duration
    commit: Duration
    ready: Duration
    reopen_tries: PositiveInt
    contradiction: Duration
    silence: Duration
    sleep: Duration
    last_look: Duration
    sign_in: Duration
    challenge: Duration
    challenge_headless: Duration
    recheck: Duration


class Pace(Model):
    fastest: Duration
    streaming: Duration
    slowest: Duration


class Limits(Model):
    call: Duration
    upload: Duration
    notify: Duration
    cool_down: Pause
    idle: Pause
    kept_tabs: NonNegativeInt
    prompt_chars: PositiveInt
    inline_chars: NonNegativeInt
    file_bytes: PositiveInt
    total_bytes: PositiveInt
    files: PositiveInt
    uploads: PositiveInt


class Settings(Model):
    version: Version
    vendor: Annotated[str, AfterValidator(str.lower)]
    timeout: Duration
    vendors: dict[Annotated[str, AfterValidator(str.lower)], Site] = {}
    notify: Several[Annotated[str, AfterValidator(notify_target)]] = ()
    browser: Browser
    windows: Windows
    patience: Patience
    pace: Pace
    limits: Limits

    def rules(self, *, continues: bool) -> Rules:
        return Rules.from_json({**self.model_dump(), "continues": continues})

    def reading_pace(self) -> ReadingPace:
        return ReadingPace(**self.pace.model_dump())


def load_settings(home: Home) -> Settings:
    if not home.settings.exists():
        return default_settings()
    document = read(home.settings)
    return validate(Settings, merge(_defaults().data, document.data), document)


def default_settings() -> Settings:
    return validate(Settings, _defaults().data, _defaults())


@cache
def _defaults() -> Document:
    return read(files("lastword.config") / "defaults.yaml", shipped=True)
