"""Where state lives, and which browser the environment asks for."""

import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from .errors import LastwordError

DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE")
BUS = "DBUS_SESSION_BUS_ADDRESS"
_DESKTOP = (*DISPLAY, BUS, "XDG_CURRENT_DESKTOP", "KDE_SESSION_VERSION")


@dataclass(frozen=True, slots=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> Self:
        if chosen := os.environ.get("LASTWORD_HOME"):
            return cls(Path(chosen).expanduser().absolute())
        from platformdirs import user_data_path

        return cls(user_data_path("lastword", appauthor=False))

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self.unwritable(error.strerror) from error
        if not os.access(self.path, os.W_OK):
            raise self.unwritable("permission denied")
        if self.is_exposed():
            with suppress(OSError):  # `doctor` reports a folder that stays open.
                self._make_private()

    def is_exposed(self) -> bool:
        return sys.platform != "win32" and bool(self.path.stat().st_mode & 0o077)

    def _make_private(self) -> None:
        """A folder that others depend on, such as /tmp or the user's own home, is not ours to close."""
        (self.path / "sessions").mkdir(mode=0o700, exist_ok=True)
        (self.path / "sessions").chmod(0o700)
        about, user = self.path.stat(), Path(os.path.expanduser("~")).resolve()
        shared = about.st_mode & stat.S_ISVTX or user.is_relative_to(self.path.resolve())
        if not shared and about.st_uid == (self.path / "sessions").stat().st_uid:
            self.path.chmod(stat.S_IMODE(about.st_mode) & ~0o077)

    def unwritable(self, cause: object) -> LastwordError:
        return LastwordError(f"cannot write to {self.path}: {cause}; set LASTWORD_HOME to a writable folder")

    @property
    def store(self) -> Path:
        return self.path / "store.sqlite"

    @property
    def profile(self) -> Path:
        return self.path / "profile"

    @property
    def sign_in(self) -> Path:
        return self.path / "sign-in.json"

    @property
    def settings(self) -> Path:
        return self.path / "config.yaml"

    @property
    def vendors(self) -> Path:
        return self.path / "vendors"

    @property
    def runner_lock(self) -> Path:
        return self.path / "runner.lock"

    @property
    def runner_pid(self) -> Path:
        """Its time of change is the runner's heartbeat."""
        return self.path / "runner.pid"

    @property
    def runner_log(self) -> Path:
        return self.path / "runner.log"

    @property
    def runner_crashes(self) -> Path:
        return self.path / "runner.crashes"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    def folder(self, session: str) -> Path:
        """Holds a session's uploads, its generated files and its saved page."""
        return self.path / "sessions" / session

    def uploads(self, session: str) -> Path:
        return self.folder(session) / "uploads"

    def environment(self, session: str) -> Path:
        return self.folder(session) / "environment.json"

    def saved_page(self, session: str) -> Path:
        return self.folder(session) / "page.html"


@dataclass(frozen=True, slots=True)
class BrowserChoice:
    """Stored with each session, because the runner may have been started from another shell."""

    endpoint: str | None = None
    executable: str | None = None
    headless: bool = False
    desktop: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_environment(cls) -> Self:
        executable = os.environ.get("LASTWORD_BROWSER") or None
        if executable and os.path.dirname(executable):
            executable = os.path.abspath(os.path.expanduser(executable))
        return cls(
            endpoint=os.environ.get("LASTWORD_CDP_URL") or None,
            executable=executable,
            headless=os.environ.get("LASTWORD_HEADLESS", "").lower() in ("1", "true", "yes"),
            desktop={name: os.environ[name] for name in _DESKTOP if os.environ.get(name)},
        )
