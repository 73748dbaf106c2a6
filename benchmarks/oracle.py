"""The peer: installing it, and its command lines."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from .report import note

VERSION = "0.21.2"
_NODE = 24
_FOLDER = Path(__file__).parent.parent / ".bench"
_PACKAGE = _FOLDER / "node_modules" / "@steipete" / "oracle"


@dataclass(frozen=True, slots=True)
class Oracle:
    node: str
    node_version: str
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        """None of the user's keys, proxies, settings or browser profiles."""
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        return kept | dict.fromkeys(("HOME", "USERPROFILE", "ORACLE_HOME_DIR"), str(self.home))

    def command(self, *arguments: str) -> list[str]:
        offline = Path(__file__).with_name("offline.cjs")
        return [self.node, "--require", str(offline), str(_PACKAGE / "dist/bin/oracle-cli.js"), *arguments]

    def ask(self, prompt: str, browser: str, output: Path) -> list[str]:
        return self.command(
            *("--engine", "browser", "--remote-chrome", browser, "--browser-model-strategy", "ignore"),
            *("--browser-archive", "never", "--no-notify", "--wait", "--write-output", str(output)),
            *("-p", prompt),
        )


def obtain(home: Path) -> Oracle | None:
    """None, with a notice, where it cannot be had."""
    if not (node := _find_node()):
        note(f"oracle is skipped: it needs Node {_NODE} or newer")
    elif problem := None if _installed() else _install():
        note(f"oracle is skipped: {problem}")
    else:
        home.mkdir()
        return Oracle(*node, home)
    return None


def _find_node() -> tuple[str, str] | None:
    for place in ("node", str(files("playwright") / "driver" / "node")):
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            if node := shutil.which(place):
                version = subprocess.check_output([node, "--version"], text=True).strip().removeprefix("v")
                if int(version.partition(".")[0]) >= _NODE:
                    return node, version
    return None


def _installed() -> bool:
    with suppress(OSError, ValueError, KeyError):
        return bool(json.loads((_PACKAGE / "package.json").read_bytes())["version"] == VERSION)
    return False


def _install() -> str | None:
    if not (npm := shutil.which("npm")):
        return "installing it needs npm"
    note(f"installing oracle {VERSION} into {_FOLDER.name}/")
    _FOLDER.mkdir(exist_ok=True)
    quiet = ["--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
    command = [npm, "install", "--prefix", str(_FOLDER), *quiet, f"@steipete/oracle@{VERSION}"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    except subprocess.TimeoutExpired:
        return "npm did not finish in ten minutes"
    return None if _installed() else f"npm failed: {' '.join(done.stderr.split())[:300]}"
