"""The --output file: checked before anything is sent, and then written whole or left as it was."""

import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from ..errors import UsageError
from .streams import stdout_is_open


def check_writable(path: Path | None, json: bool = False) -> None:
    """Touches nothing. With `json`, stdout is needed even beside a file."""
    if (json or path is None or is_stdout(path)) and not stdout_is_open():
        raise UsageError(
            "stdout is closed or full, so the result has nowhere to go; open it, or use --output alone"
        )
    if path is None or is_stdout(path):
        return
    try:
        found = _status(path)
    except OSError as error:
        raise UsageError(f"--output {path} cannot be used: {error.strerror}") from error
    folder = path.resolve().parent
    if found and (stat.S_ISDIR(found.st_mode) or stat.S_ISSOCK(found.st_mode)):
        raise UsageError(f"--output {path} is a {'folder' if path.is_dir() else 'socket'}; name a file")
    if not found and not folder.is_dir():
        raise UsageError(f"--output {path} is in a folder that does not exist; create it first")
    if not os.access(path if found else folder, os.W_OK) or (not found and _names_descriptor(path)):
        raise UsageError(f"--output {path} is not writable; choose another file")


def is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False


def write_whole(path: Path, data: bytes) -> None:
    try:
        found = _status(path)
        if found and (not stat.S_ISREG(found.st_mode) or _names_descriptor(path)):
            with path.open("ab") as stream:
                stream.write(data)
        elif (found and found.st_nlink > 1) or not _replace(path.resolve(), data, found):
            _overwrite(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _status(path: Path) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        return path.stat()
    return None


def _names_descriptor(path: Path) -> bool:
    return bool(re.fullmatch(r"/dev/std\w+|/(dev|proc/\w+)/fd/\d+", os.path.abspath(path)))


def _replace(target: Path, data: bytes, old: os.stat_result | None) -> bool:
    """False if the old file cannot be swapped: its folder or its owner is not ours, or it is a mount."""
    draft = target.with_name(f".lastword-{os.urandom(6).hex()}")
    try:
        with open(
            draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)
        ) as file:
            if old:
                if hasattr(os, "chown"):
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if old and error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS, errno.EINVAL):
            return False
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def _overwrite(path: Path, data: bytes) -> None:
    """Grows the file first, so that a full disk shows before any old byte is lost."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        file.write(data[:size])
        file.truncate(len(data))
