"""What installing and running any of the real apps needs."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from filelock import FileLock

CHECKOUT = Path(__file__).resolve().parents[2]
APPS = (CHECKOUT / ".apps").resolve()  # Checkouts may share one through a link.


class Unavailable(Exception):
    """This machine lacks something that the app needs. The message says what."""


def tool(name: str) -> str:
    """Find a program, in this virtual environment first."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    found = shutil.which(name, path=path)
    if found is None:
        raise Unavailable(f"{name} is not on PATH")
    return found


def run(*command: str | Path) -> str:
    """Return a command's output, or raise with it."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        line = " ".join(map(str, command))
        raise RuntimeError(f"`{line}` exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def installed(name: str, build: Callable[[Path], None]) -> Path:
    """Return `.apps/NAME`, built once. What an interrupted build left behind is replaced."""
    APPS.mkdir(exist_ok=True)
    folder = APPS / name
    stamp = folder / ".installed"
    with FileLock(APPS / f"{name}.lock"):
        # Environments hold their own absolute path, so a moved checkout needs new ones.
        if not stamp.exists() or stamp.read_bytes() != os.fsencode(folder):
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            stamp.write_bytes(os.fsencode(folder))
    return folder


def make_venv(folder: Path) -> None:
    # The apps' dependencies have wheels for 3.11, and Open WebUI refuses 3.13 and newer.
    run(tool("uv"), "venv", "--no-project", "--python", ">=3.11,<3.13", folder)


def pip_install(venv: Path, *arguments: str) -> None:
    run(tool("uv"), "pip", "install", "--python", venv, *arguments)


def venv_program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    command: Sequence[str | Path],
    port: int,
    folder: Path,
    env: Mapping[str, str] | None = None,
    timeout: float = 300,
    health: str = "/health",
) -> Iterator[str]:
    """Run a server in `folder`, yield its URL once the path `health` answers, and stop it.

    Its output goes to `folder/server.log`.
    """
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + timeout
        while not _healthy(port, health):
            if process.poll() is not None or time.monotonic() > deadline:
                code = process.returncode
                what = f"was not ready in {timeout:g} s" if code is None else f"exited {code}"
                tail = log.read_text("utf-8", "replace")[-4000:]
                raise RuntimeError(f"{Path(command[0]).name} {what}. {log} ends:\n{tail}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()


def _healthy(port: int, path: str) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
